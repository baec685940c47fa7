struct Padded {
    @size(16) value: u32,
}

struct Padded_1 {
    others: array<Padded, 2>,
    last: u32,
}

struct Struct {
    member_0: Padded_1,
    member_1: u32,
    member_2: u32,
}

@group(0) @binding(0) var<storage, read_write> buffer: Struct;

@compute @workgroup_size(1)
fn main() {
    let tmp1 = buffer.member_1;
    let tmp2 = buffer.member_2;
    let tmp3 = select(buffer.member_0.last, buffer.member_0.others[tmp2].value, tmp2 < 2u);
    let tmp4 = tmp3 + tmp1;
    let tmp5 = tmp1 < 2u;
    if tmp5 {
        buffer.member_0.others[tmp1].value = tmp4;
    }
    if !tmp5 {
        buffer.member_0.last = tmp4;
    }
    let tmp6 = select(buffer.member_0.last, buffer.member_0.others[tmp1].value, tmp1 < 2u) + tmp3;
    let tmp7 = tmp2 < 2u;
    if tmp7 {
        buffer.member_0.others[tmp2].value = tmp6;
    }
    if !tmp7 {
        buffer.member_0.last = tmp6;
    }
}
