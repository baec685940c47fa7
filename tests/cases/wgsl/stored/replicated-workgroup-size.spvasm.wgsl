struct Struct {
    member_0: atomic<u32>,
}

@group(0) @binding(0) var<storage, read_write> buffer: Struct;

@compute @workgroup_size(2, 2, 2)
fn main() {
    atomicAdd(&buffer.member_0, 1u);
}
