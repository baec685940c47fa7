struct Data {
    never: i32,
    x: f32,
    o: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

fn from_bits_f32(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

fn constant() -> array<f32, 3> {
    return array<f32, 3>(1.0, from_bits_f32(0x7f800000u), from_bits_f32(0xff800000u));
}

fn is_nan_f32(a: f32) -> bool {
    return (bitcast<u32>(f32(a)) & u32(0x7fffffff)) > u32(0x7f800000);
}

fn mod_i32(a: i32, b: i32) -> i32 {
    let rest = i32(u32(abs(a)) % u32(abs(b)));
    let size = select(rest, abs(b) - rest, ((a ^ b) < i32(0)) & (rest != i32(0)));
    return select(size, -size, b < i32(0));
}

@compute @workgroup_size(1)
fn main() {
    let big = 2147483647;
    let zero = 0;
    let wide = 40;
    let far = 5;
    let all_ = 4294967295u;
    let huge = 3.0000000054977558e+38;
    let none = 0.0;
    let minus = -1.0;
    data.o[0] = u32(big + 1);
    data.o[1] = all_ * all_;
    data.o[2] = u32(big << 4u);
    data.o[3] = 0u - all_;
    data.o[4] = u32(-(-big - 1));
    data.o[5] = bitcast<u32>(huge * huge);
    let indexable = constant();
    data.o[6] = bitcast<u32>(indexable[data.never + 2]);
    data.o[7] = select(0u, 1u, is_nan_f32(bitcast<f32>(all_)));
    data.o[8] = bitcast<u32>(-none);
    data.o[9] = 2139095039u;
    data.o[10] = 8388608u;
    data.o[11] = all_;
    data.o[12] = select(0u, 1u, data.x < from_bits_f32(0x7f800000u));
    data.o[13] = 2147483648u;
    data.o[14] = bitcast<u32>(16777216.0 + data.x);
    if data.never != 0 {
        let v = vec3f(data.x);
        data.o[0] = u32(data.never / zero + mod_i32(data.never, zero) + (data.never << u32(wide))
            + extractBits(data.never, 30u, u32(far)) + clamp(data.never, far, zero));
        data.x = sqrt(minus) + log(none) + pow(minus, 0.5) + acos(huge) + data.x / none + inverseSqrt(none) + exp(huge)
            + atanh(minus);
        let indexable_1 = constant();
        data.x = data.x
            + (normalize(vec3f(none)).x + v[far] + indexable_1[far] + smoothstep(none, none, data.x)
                + clamp(data.x, huge, none) + ldexp(data.x, big));
        data.o[1] = pack2x16float(vec2f(huge)) + u32(minus) + u32(i32(huge)) + data.o[zero - 1];
    }
}
