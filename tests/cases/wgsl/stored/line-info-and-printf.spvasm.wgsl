struct Struct {
    member_0: u32,
}

@group(0) @binding(0) var<storage, read_write> buffer: Struct;

@compute @workgroup_size(1)
fn main() {
    buffer.member_0 = 42u;
}
