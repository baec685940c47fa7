@id(0) override FANCY: bool = true;
@id(1) override BIAS: i32 = 5;
@id(2) override MASK: u32 = 6u;
@id(4) override spec: u32 = 2u;
@id(3) override GAIN: f32 = 1.5;
override MIXED: i32 = select(derived_7, derived_8, FANCY);
override derived: i32 = i32(WRAPPED) + 0;
override derived_1: i32 = select(0, 1, BOTH);
override derived_2: i32 = i32(SHIFTED) + 0;
override derived_3: i32 = (vec3i(BIAS, 2, MIXED) * vec3i(3)).zx.x;
override derived_4: i32 = (vec3i(BIAS, 2, MIXED) * vec3i(3)).zx.y;
override derived_5: i32 = (vec3i(BIAS, 2, MIXED) * vec3i(3)).y;
override derived_6: i32 = derived_9 + derived_10;
override derived_7: i32 = derived_11 >> 1u;
override derived_8: i32 = BIAS / 2;
override WRAPPED: u32 = derived_12 + derived_13;
override BOTH: bool = derived_14 || STRONG;
override SHIFTED: u32 = derived_15 | derived_16;
override derived_9: i32 = 100 / select(BIAS, 1, (BIAS == 0) | ((100 == -2147483648) & (BIAS == -1)));
override derived_10: i32 = i32(derived_17) + 0;
override derived_11: i32 = -BIAS;
override derived_12: u32 = derived_18 - 20u;
override derived_13: u32 = u32(BIAS) + 0u;
override derived_14: bool = !FANCY;
override STRONG: bool = WIDE && BIASED;
override derived_15: u32 = (MASK & (4294967295u >> 4u)) << 4u;
override derived_16: u32 = vec3u(spec, 1u, 1u).x;
override derived_17: u32 = MASK + MASK;
override derived_18: u32 = MASK * 3u;
override WIDE: bool = MASK > 7u;
override BIASED: bool = BIAS != 0;

struct Out {
    a: vec4i,
    b: vec4i,
    c: vec2f,
}

@group(0) @binding(0) var<storage, read_write> out: Out;

fn runtime_f32(a: f32) -> f32 {
    return a;
}

@compute @workgroup_size(spec)
fn main() {
    out.a = vec4i(MIXED, derived, derived_1, derived_2);
    out.b = vec4i(derived_3, derived_4, derived_5, derived_6);
    out.c = vec2f(GAIN, runtime_f32(GAIN) * f32(BIAS));
}
