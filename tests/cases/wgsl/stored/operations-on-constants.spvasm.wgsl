struct Struct {
    member_0: array<u32>,
}

const constant = array<u32, 2>(3u, 4u);

@group(0) @binding(0) var<storage, read_write> buffer: Struct;

@compute @workgroup_size(1)
fn main() {
    buffer.member_0[0] = 2147483648u;
    buffer.member_0[1] = 1266679808u;
    buffer.member_0[2] = (vec2u(buffer.member_0[2]) >> vec2u(4u)).y;
    buffer.member_0[3] = 5u;
}
