enable f16;

struct Struct {
    member_0: f16,
    member_1: u32,
}

@group(0) @binding(0) var<storage, read_write> buffer: Struct;

fn half_place_f32(a: f32) -> i32 {
    return max(i32(extractBits(bitcast<u32>(a), 23, 8)), i32(113)) - 137;
}

fn is_inf_f32(a: f32) -> bool {
    return (bitcast<u32>(f32(a)) & u32(0x7fffffff)) == u32(0x7f800000);
}

fn half_toward_zero_f32(a: f32) -> f16 {
    let b = ldexp(trunc(ldexp(a, -half_place_f32(a))), half_place_f32(a));
    return f16(select(b, sign(a) * 65504, (abs(a) > f32(65504)) & !is_inf_f32(a)));
}

@compute @workgroup_size(1)
fn main() {
    buffer.member_0 = half_toward_zero_f32(f32(buffer.member_1 + 2050u));
}
