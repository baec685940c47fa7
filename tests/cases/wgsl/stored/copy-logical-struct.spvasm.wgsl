struct Struct {
    member_0: u32,
    member_1: u32,
}

struct Struct_1 {
    member_0: Struct,
    member_1: u32,
}

struct Struct_2 {
    member_0: u32,
    member_1: u32,
}

@group(0) @binding(0) var<storage, read_write> buffer: Struct_1;

@compute @workgroup_size(1)
fn main() {
    let tmp1 = buffer.member_0;
    let tmp2 = Struct_2(tmp1.member_0, tmp1.member_1);
    buffer.member_1 = tmp2.member_0 + tmp2.member_1;
}
