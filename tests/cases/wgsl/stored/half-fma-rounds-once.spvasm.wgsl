enable f16;

struct Struct {
    member_0: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> buffer: Struct;

fn half_place_f32(a: f32) -> i32 {
    return max(i32(extractBits(bitcast<u32>(a), 23, 8)), i32(113)) - 137;
}

fn half_nearest_f32(a: f32) -> f16 {
    return f16(ldexp(round(ldexp(a, -half_place_f32(a))), half_place_f32(a)));
}

fn precise_f32(a: f32) -> f32 {
    return f32(bitcast<f32>(min(bitcast<u32>(f32(a)), u32(0xfffffffe))));
}

fn fused_half_f32(a: f16, b: f16, c: f16) -> f32 {
    let product = precise_f32(f32(a) * f32(b));
    let sum = precise_f32(product + f32(c));
    let part = precise_f32(sum - product);
    let lost = precise_f32(product - precise_f32(sum - part)) + precise_f32(f32(c) - part);
    let bits = bitcast<u32>(sum) - u32((lost < f32(0)) != (sum < f32(0)));
    return select(sum, bitcast<f32>(bits | u32(1)), abs(lost) > f32(0));
}

@compute @workgroup_size(1)
fn main() {
    let tmp1 = bitcast<vec2h>(buffer.member_0[0] + 1007696928u);
    buffer.member_0[0] =
        bitcast<u32>(vec2h(half_nearest_f32(fused_half_f32(tmp1.x, tmp1.y, 5.960464477539063e-8h)), 0.0h));
}
