// report: the views ["Bytes", "Shorts"] of @group(0) @binding(0) are now one buffer
enable f16;

struct Bytes {
    words: array<u32>,
}

struct Results {
    results: array<vec4f>,
}

@group(0) @binding(0) var<storage, read> bytes: Bytes;
@group(0) @binding(1) var<storage, read_write> results: Results;
var<workgroup> levels: array<i32, 16>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) gl_LocalInvocationIndex: u32) {
    let block = gl_LocalInvocationIndex / 4u;
    levels[gl_LocalInvocationIndex] = extractBits(i32(gl_LocalInvocationIndex * 37u), 0u, 8u);
    levels[gl_LocalInvocationIndex + 8u] = extractBits(-i32(gl_LocalInvocationIndex * 19u), 0u, 8u);
    workgroupBarrier();
    let tmp1 = block * 18u + gl_LocalInvocationIndex + 2u;
    let quant = (bytes.words[tmp1 >> 2u] >> ((tmp1 & 3u) * 8u)) & 255u;
    let tmp2 = block * 9u + gl_LocalInvocationIndex + 1u;
    let pair = (vec2u(bytes.words[tmp2 >> 1u] >> ((tmp2 & 1u) * 16u)) >> vec2u(0u, 8u)) & vec2u(255u);
    let tmp3 = block * 9u;
    results.results[gl_LocalInvocationIndex] = vec4f(f32(levels[quant & 15u]), f32(levels[quant >> 4u]), vec2f(pair))
        * f32(bitcast<vec2h>(bytes.words[tmp3 >> 1u] >> ((tmp3 & 1u) * 16u)).x);
}
