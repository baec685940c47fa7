// warning: coherent or volatile memory is now so only within a workgroup (OpLoad in function "main")
struct Flags {
    data: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> flags: Flags;

@compute @workgroup_size(1)
fn main() {
    while flags.data[1] == 0u {
    }
    flags.data[0] = 1u;
}
