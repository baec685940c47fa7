struct ResType {
    member_0: vec4u,
    member_1: vec4u,
}

struct Data {
    a: vec4u,
    b: vec4u,
    o: array<vec4u, 8>,
    s: array<vec4i, 4>,
}

struct ResType_1 {
    member_0: vec4i,
    member_1: vec4i,
}

struct ResType_2 {
    member_0: i32,
    member_1: i32,
}

struct ResType_3 {
    member_0: u32,
    member_1: u32,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

fn add_carry_vec4u(a: vec4u, b: vec4u) -> ResType {
    return ResType(a + b, vec4u(vec4u(a + b) < vec4u(a)));
}

fn sub_borrow_vec4u(a: vec4u, b: vec4u) -> ResType {
    return ResType(a - b, vec4u(vec4u(a) < vec4u(b)));
}

fn mul_high_vec4u(left: vec4u, right: vec4u) -> vec4u {
    let mask = vec4u(0xffff);
    let half = vec4u(16);
    let a = vec4u(left);
    let b = vec4u(right);
    let low = (a >> half) * (b & mask) + (((a & mask) * (b & mask)) >> half);
    let middle = (a & mask) * (b >> half) + (low & mask);
    return (a >> half) * (b >> half) + (low >> half) + (middle >> half);
}

fn mul_wide_vec4u(a: vec4u, b: vec4u) -> ResType {
    return ResType(a * b, vec4u(mul_high_vec4u(a, b)));
}

fn mul_high_vec4i(left: vec4i, right: vec4i) -> vec4u {
    let mask = vec4u(0xffff);
    let half = vec4u(16);
    let a = vec4u(left);
    let b = vec4u(right);
    let low = (a >> half) * (b & mask) + (((a & mask) * (b & mask)) >> half);
    let middle = (a & mask) * (b >> half) + (low & mask);
    return (a >> half) * (b >> half) + (low >> half) + (middle >> half);
}

fn mul_wide_signed_vec4i(a: vec4i, b: vec4i) -> ResType_1 {
    let s = select(vec4i(0), b, vec4i(a) < vec4i(0)) + select(vec4i(0), a, vec4i(b) < vec4i(0));
    return ResType_1(a * b, vec4i(mul_high_vec4i(a, b)) - s);
}

fn mul_high_i32(left: i32, right: i32) -> u32 {
    let mask = u32(0xffff);
    let half = u32(16);
    let a = u32(left);
    let b = u32(right);
    let low = (a >> half) * (b & mask) + (((a & mask) * (b & mask)) >> half);
    let middle = (a & mask) * (b >> half) + (low & mask);
    return (a >> half) * (b >> half) + (low >> half) + (middle >> half);
}

fn mul_wide_signed_i32(a: i32, b: i32) -> ResType_2 {
    let s = select(i32(0), b, i32(a) < i32(0)) + select(i32(0), a, i32(b) < i32(0));
    return ResType_2(a * b, i32(mul_high_i32(a, b)) - s);
}

fn add_carry_u32(a: u32, b: u32) -> ResType_3 {
    return ResType_3(a + b, u32(u32(a + b) < u32(a)));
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

fn mul_wide_u32(a: u32, b: u32) -> ResType_3 {
    return ResType_3(a * b, u32(mul_high_u32(a, b)));
}

@compute @workgroup_size(1)
fn main() {
    let tmp1 = add_carry_vec4u(data.a, data.b);
    data.o[1] = tmp1.member_1;
    data.o[0] = tmp1.member_0;
    let tmp2 = sub_borrow_vec4u(data.a, data.b);
    data.o[3] = tmp2.member_1;
    data.o[2] = tmp2.member_0;
    let tmp3 = mul_wide_vec4u(data.a, data.b);
    data.o[5] = tmp3.member_0;
    data.o[4] = tmp3.member_1;
    let tmp4 = mul_wide_signed_vec4i(vec4i(data.a), vec4i(data.b.yzwx));
    data.s[1] = tmp4.member_0;
    data.s[0] = tmp4.member_1;
    let tmp5 = mul_wide_signed_i32(i32(data.a.x), -3);
    data.s[2].y = tmp5.member_0;
    data.s[2].x = tmp5.member_1;
    let tmp6 = add_carry_u32(4294967295u, 2u);
    data.o[6].y = tmp6.member_1;
    data.o[6].x = tmp6.member_0;
    let tmp7 = mul_wide_u32(4294967295u, 4294967295u);
    data.o[7].y = tmp7.member_0;
    data.o[7].x = tmp7.member_1;
    let tmp8 = add_carry_u32(data.a.x, data.a.x);
    data.a.y = tmp8.member_1;
    data.a.x = tmp8.member_0;
}
