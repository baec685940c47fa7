struct Struct {
    member_0: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> buffer: Struct;
var<private> global: u32 = 8u;

fn mod_i32(a: i32, b: i32) -> i32 {
    let rest = i32(u32(abs(a)) % u32(abs(b)));
    let size = select(rest, abs(b) - rest, ((a ^ b) < i32(0)) & (rest != i32(0)));
    return select(size, -size, b < i32(0));
}

fn mod_f32(a: f32, b: f32) -> f32 {
    return a - b * floor(a / b);
}

fn is_nan_f32(a: f32) -> bool {
    return (bitcast<u32>(f32(a)) & u32(0x7fffffff)) > u32(0x7f800000);
}

fn min_number_f32(a: f32, b: f32) -> f32 {
    return select(select(min(a, b), a, is_nan_f32(b)), b, is_nan_f32(a));
}

fn max_number_f32(a: f32, b: f32) -> f32 {
    return select(select(max(a, b), a, is_nan_f32(b)), b, is_nan_f32(a));
}

fn less_or_greater_f32(a: f32, b: f32) -> bool {
    return (a < b) | (a > b);
}

fn func(tmp1: u32) {
    let tmp2 = global;
    global = tmp2 + 1u;
    buffer.member_0[tmp2] = tmp1;
}

fn func_1(tmp1: i32) {
    func(u32(tmp1));
}

fn func_2(tmp1: bool) {
    func(select(0u, 1u, tmp1));
}

fn func_3(tmp1: f32) {
    func(bitcast<u32>(tmp1));
}

@compute @workgroup_size(1)
fn main() {
    let tmp1 = buffer.member_0[0];
    let tmp2 = buffer.member_0[1];
    let tmp3 = i32(tmp1);
    let tmp4 = i32(tmp2);
    let tmp5 = bitcast<f32>(buffer.member_0[2]);
    let tmp6 = bitcast<f32>(buffer.member_0[3]);
    let tmp7 = bitcast<f32>(buffer.member_0[4]);
    func(u32(i32(tmp1) / i32(tmp2)));
    func_1(i32(tmp1) / -2);
    func(u32(i32(tmp1) % tmp4));
    func(u32(mod_i32(i32(tmp1), i32(tmp2))));
    func_1(mod_i32(tmp4, -2));
    func_1(mod_i32(tmp3, -2));
    func(u32(tmp3) + tmp2);
    func_1(i32(tmp1) - i32(tmp2));
    func(u32(tmp3) * 4294967294u);
    func(u32(-i32(tmp1)));
    func_1(-i32(tmp2));
    func(~u32(tmp3));
    func_1(i32(u32(tmp3) >> u32(tmp4)));
    func(u32(i32(tmp1) >> u32(tmp4)));
    func(u32(tmp3) << u32(tmp4));
    func_1(2147483647);
    func_1(i32(tmp1) & tmp4);
    func_1(countOneBits(i32(tmp1)));
    func(u32(extractBits(i32(tmp1), 1u, u32(tmp4))));
    func_1(i32(extractBits(u32(tmp3), u32(tmp4), 4u)));
    func_2(i32(tmp1) < i32(tmp2));
    func_2(u32(tmp3) < u32(tmp4));
    func_2(i32(tmp1) >= -2);
    func_2(4294967294u > u32(tmp4));
    func_2(tmp1 == u32(tmp3));
    func_3(f32(i32(tmp1)));
    func_3(f32(u32(tmp3)));
    func_3(f32(-2));
    func(u32(i32(tmp6)));
    func(u32(abs(i32(tmp1))));
    func(u32(sign(i32(tmp1))));
    func(u32(min(i32(tmp1), i32(tmp2))));
    func_1(i32(min(u32(tmp3), u32(tmp4))));
    func_1(i32(max(u32(tmp3), tmp2)));
    func(u32(clamp(i32(tmp1), -2, i32(tmp2))));
    func_1(i32(clamp(u32(tmp3), u32(tmp4), 4294967294u)));
    func(u32(firstLeadingBit(i32(tmp1))));
    func_1(i32(firstLeadingBit(u32(tmp3))));
    func(u32(firstTrailingBit(tmp3)));
    func_3(tmp6 % tmp7);
    func_3(mod_f32(tmp6, tmp7));
    func_3(mod_f32(tmp7, tmp6));
    func_3(min_number_f32(tmp5, tmp7));
    func_3(max_number_f32(tmp6, tmp5));
    func_3(min_number_f32(max_number_f32(tmp5, tmp6), tmp7));
    func_3(quantizeToF16(tmp6));
    func_2(less_or_greater_f32(tmp5, tmp6));
    func_2(!(tmp5 == tmp6));
    func_2(!less_or_greater_f32(tmp5, tmp6));
    func_2(!less_or_greater_f32(tmp7, tmp6));
    func_2(!(tmp5 >= tmp6));
    func_2(!(tmp7 >= tmp6));
    func_2(!(tmp6 < tmp5));
    func_2(!(tmp6 > tmp6));
    func_2(!(tmp6 <= tmp6));
    func_2(tmp5 < tmp6);
}
