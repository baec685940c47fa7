enable f16;

@id(0) override step_: i32 = -300;
override far: i32 = derived_1 >> 16u;
override derived: i32 = derived_2 >> 16u;
override derived_1: i32 = i32((u32(derived_3) & (4294967295u >> 16u)) << 16u);
override derived_2: i32 = i32((u32(derived_4) & (4294967295u >> 16u)) << 16u);
override derived_3: i32 = step_ * 1000;
override derived_4: i32 = -step_;

struct Words {
    words: array<u32>,
}

struct Results {
    results: array<array<vec4i, 8>>,
}

@group(0) @binding(0) var<storage, read> words: Words;
@group(0) @binding(1) var<storage, read_write> results: Results;

fn runtime_vec2i(a: vec2i) -> vec2i {
    return a;
}

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) gl_LocalInvocationIndex: u32) {
    let word = words.words[gl_LocalInvocationIndex];
    let a = extractBits(vec4i(vec4u(word) >> vec4u(0u, 8u, 16u, 24u)), 0u, 8u);
    let b = extractBits(
        vec4i(vec4u(words.words[7u - gl_LocalInvocationIndex]) >> vec4u(0u, 8u, 16u, 24u)) | vec4i(1), 0u, 8u
    );
    let c = (vec2u(word) >> vec2u(0u, 16u)) & vec2u(65535u);
    let d = extractBits(vec2i(c), 0u, 16u);
    results.results[0][gl_LocalInvocationIndex] = extractBits(a * b + a, 0u, 8u);
    results.results[1][gl_LocalInvocationIndex] = extractBits(extractBits(abs(a), 0u, 8u) / max(b, vec4i(3)), 0u, 8u);
    results.results[2][gl_LocalInvocationIndex] = vec4i((vec4u(a) & vec4u(255u)) % (vec4u(b) & vec4u(255u)));
    results.results[3][gl_LocalInvocationIndex] = select(vec4i(0), vec4i(1), a < b)
        + vec4i(2) * select(vec4i(0), vec4i(1), (vec4u(a) & vec4u(255u)) < (vec4u(b) & vec4u(255u)));
    results.results[4][gl_LocalInvocationIndex] = vec4i(
        vec2i((c << (vec2u(gl_LocalInvocationIndex) & vec2u(65535u))) & vec2u(65535u)),
        d >> vec2u(extractBits(vec2i(i32(gl_LocalInvocationIndex)), 0u, 16u))
    );
    let tmp1 = vec4u(a.wzyx);
    let tmp2 = vec2u(b.xy);
    let tmp3 = vec2u(-d);
    results.results[5][gl_LocalInvocationIndex] = vec4i(
        i32(insertBits(insertBits(insertBits(tmp1.x, tmp1.y, 8u, 8u), tmp1.z, 16u, 8u), tmp1.w, 24u, 8u)),
        extractBits(i32(insertBits(tmp2.x, tmp2.y, 8u, 8u)), 0u, 16u),
        i32(insertBits(tmp3.x, tmp3.y, 16u, 16u)),
        extractBits(d.x + far, 0u, 16u)
    );
    let tmp4 = (c & vec2u(48127u)) | vec2u(8192u);
    let halves = bitcast<vec2h>(insertBits(tmp4.x, tmp4.y, 16u, 16u));
    results.results[6][gl_LocalInvocationIndex] = vec4i(
        extractBits(vec2i(vec2u(bitcast<u32>(halves * 2.0h)) >> vec2u(0u, 16u)), 0u, 16u),
        extractBits(vec2i(halves * 64.0h), 0u, 16u)
    );
    switch a.x {
        case -1: {
            results.results[7][gl_LocalInvocationIndex] =
                vec4i(clamp(d, extractBits(runtime_vec2i(vec2i(step_)), 0u, 16u), vec2i(derived)), sign(d));
        }
        default: {
            results.results[7][gl_LocalInvocationIndex] = vec4i(vec4f(a) + vec4f(vec4u(b) & vec4u(255u)));
        }
    }
}
