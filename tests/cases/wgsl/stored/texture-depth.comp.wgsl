// warning: a sampler that is used with and without comparison is now two, so files converted apart may disagree: place all that compare with `--bind @comparison=+N` ("taps_comparison")
// report: taps_comparison is at @group(0) @binding(552): the comparison sampler of @group(0) @binding(2)
// report: shadow_sampler is at @group(0) @binding(503): the sampler of @group(0) @binding(3)
// report: cascades_sampler is at @group(0) @binding(504): the sampler of @group(0) @binding(4)
struct Data {
    at: vec2f,
    near: f32,
    far: f32,
    o: array<vec4f>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
@group(0) @binding(1) var depth: texture_depth_2d;
@group(0) @binding(2) var taps: sampler;
@group(0) @binding(552) var taps_comparison: sampler_comparison;
@group(0) @binding(3) var shadow: texture_depth_2d;
@group(0) @binding(503) var shadow_sampler: sampler_comparison;
@group(0) @binding(4) var cascades: texture_depth_2d_array;
@group(0) @binding(504) var cascades_sampler: sampler_comparison;

fn lit(map: texture_depth_2d, map_sampler: sampler_comparison, p: vec4f) -> f32 {
    var tmp1 = p;
    tmp1.z = p.w;
    return textureSampleCompareLevel(map, map_sampler, tmp1.xy / vec2f(tmp1.z), p.z / tmp1.z);
}

@compute @workgroup_size(1)
fn main() {
    let tmp1 = vec3f(data.at, data.near);
    data.o[0].x = textureSampleCompareLevel(depth, taps_comparison, tmp1.xy, tmp1.z);
    let tmp2 = vec3f(data.at, data.far);
    data.o[0].y = textureSampleCompareLevel(depth, taps_comparison, tmp2.xy, tmp2.z);
    data.o[0].z = vec4f(textureSampleLevel(depth, taps, data.at, i32(round(0.0))), 0.0, 0.0, 1.0).x;
    data.o[0].w = vec4f(textureLoad(depth, vec2i(3, 0), 0), 0.0, 0.0, 1.0).x;
    data.o[1] = textureGatherCompare(shadow, shadow_sampler, data.at + vec2f(0.03), data.far);
    data.o[2].x = lit(shadow, shadow_sampler, vec4f(data.at, data.near, 1.0) * 4.0);
    let tmp3 = vec3f(data.at, data.far);
    data.o[2].y = textureSampleCompareLevel(shadow, shadow_sampler, tmp3.xy, tmp3.z, vec2i(1, 0));
    let tmp4 = vec4f(data.at, 3.0, data.far);
    data.o[2].z = textureSampleCompareLevel(cascades, cascades_sampler, tmp4.xy, i32(round(tmp4.z)), tmp4.w);
    let tmp5 = vec4f(data.at, 3.0, data.near);
    data.o[2].w = textureSampleCompareLevel(cascades, cascades_sampler, tmp5.xy, i32(round(tmp5.z)), tmp5.w);
}
