struct Struct {
    member_0: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> buffer: Struct;

@compute @workgroup_size(1)
fn main() {
    let tmp1 = buffer.member_0[0];
    buffer.member_0[1] = u32(i32(tmp1) / 2);
    buffer.member_0[2] = u32(i32(tmp1) >> 2u);
    buffer.member_0[3] = u32(max(i32(tmp1), 2));
}
