struct ResType {
    member_0: u32,
    member_1: u32,
}

struct Data {
    a: u32,
    b: u32,
    result: array<u32, 6>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

fn add_carry_u32(a: u32, b: u32) -> ResType {
    return ResType(a + b, u32(u32(a + b) < u32(a)));
}

fn sub_borrow_u32(a: u32, b: u32) -> ResType {
    return ResType(a - b, u32(u32(a) < u32(b)));
}

fn mul_high_u32(left: u32, right: u32) -> u32 {
    let mask = u32(0xffff);
    let half = u32(16);
    let a = u32(left);
    let b = u32(right);
    let low = (a >> half) * (b & mask) + (((a & mask) * (b & mask)) >> half);
    let middle = (a & mask) * (b >> half) + (low & mask);
    return (a >> half) * (b >> half) + (low >> half) + (middle >> half);
}

fn mul_wide_u32(a: u32, b: u32) -> ResType {
    return ResType(a * b, u32(mul_high_u32(a, b)));
}

@compute @workgroup_size(1)
fn main() {
    let tmp1 = add_carry_u32(data.a, data.b);
    let carry = tmp1.member_1;
    data.result[0] = tmp1.member_0;
    data.result[1] = carry;
    let tmp2 = sub_borrow_u32(data.b, data.a);
    let borrow = tmp2.member_1;
    data.result[2] = tmp2.member_0;
    data.result[3] = borrow;
    let tmp3 = mul_wide_u32(data.a, data.b);
    let low = tmp3.member_0;
    let high = tmp3.member_1;
    data.result[4] = high;
    data.result[5] = low;
}
