// report: plain_sampler is at @group(0) @binding(501): the sampler of @group(0) @binding(1)
// report: layers_sampler is at @group(0) @binding(502): the sampler of @group(0) @binding(2)
// report: volume_sampler is at @group(0) @binding(503): the sampler of @group(0) @binding(3)
// report: sky_sampler is at @group(0) @binding(504): the sampler of @group(0) @binding(4)
struct Data {
    at: vec2f,
    one: i32,
    two: i32,
    o: array<vec4f>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
@group(0) @binding(1) var plain: texture_2d<f32>;
@group(0) @binding(501) var plain_sampler: sampler;
@group(0) @binding(2) var layers: texture_2d_array<f32>;
@group(0) @binding(502) var layers_sampler: sampler;
@group(0) @binding(3) var volume: texture_3d<f32>;
@group(0) @binding(503) var volume_sampler: sampler;
@group(0) @binding(4) var sky: texture_cube<f32>;
@group(0) @binding(504) var sky_sampler: sampler;
@group(0) @binding(5) var ids: texture_2d<u32>;

@compute @workgroup_size(1)
fn main() {
    data.o[0] = textureSampleLevel(plain, plain_sampler, data.at, 0.0);
    data.o[1] = textureSampleLevel(plain, plain_sampler, data.at, 1.0);
    data.o[2] = textureSampleLevel(plain, plain_sampler, data.at, 0.0, vec2i(1, -2));
    let tmp1 = vec3f(data.at, 2.0);
    data.o[3] = textureSampleLevel(plain, plain_sampler, tmp1.xy / vec2f(tmp1.z), 0.0);
    data.o[4] = textureSampleGrad(plain, plain_sampler, data.at, vec2f(0.25, 0.0), vec2f(0.0, 0.25));
    let tmp2 = vec3f(data.at, 2.6);
    data.o[5] = textureSampleLevel(layers, layers_sampler, tmp2.xy, i32(round(tmp2.z)), 0.0);
    let tmp3 = vec3f(data.at, 2.4);
    data.o[6] = textureSampleLevel(layers, layers_sampler, tmp3.xy, i32(round(tmp3.z)), 0.0);
    let tmp4 = vec3f(data.at, -3.0);
    data.o[7] = textureSampleLevel(layers, layers_sampler, tmp4.xy, i32(round(tmp4.z)), 0.0);
    data.o[8] = textureSampleLevel(volume, volume_sampler, data.at.xyy, 0.0);
    data.o[9] = textureSampleLevel(sky, sky_sampler, vec3f(-0.1, -0.1, -1.0), 0.0);
    data.o[10] = textureLoad(plain, vec2i(data.two), data.one);
    data.o[11] = textureLoad(plain, vec2i(data.two) + vec2i(1, -1), 0);
    let tmp5 = vec3i(data.one, data.two, 5);
    data.o[12] = textureLoad(layers, tmp5.xy, tmp5.z, 0);
    data.o[13] = textureGather(0, plain, plain_sampler, data.at + vec2f(0.03));
    data.o[14] = textureGather(
        0,
        plain,
        plain_sampler,
        data.at + vec2f(0.03) + vec2f(vec2i(data.one, data.two)) / vec2f(textureDimensions(plain, 0))
    );
    let tmp6 = data.at + vec2f(0.03);
    data.o[15] = vec4f(
        textureGather(0, plain, plain_sampler, tmp6, vec2i(1, 0)).w,
        textureGather(0, plain, plain_sampler, tmp6, vec2i(-1, 0)).w,
        textureGather(0, plain, plain_sampler, tmp6, vec2i(2, 1)).w,
        textureGather(0, plain, plain_sampler, tmp6, vec2i(0)).w
    );
    let tmp7 = data.one;
    data.o[16] = vec4f(
        vec3f(vec3i(vec3u(textureDimensions(layers, tmp7), textureNumLayers(layers)))),
        f32(i32(textureNumLevels(plain)))
    );
    data.o[17] = vec4f(
        vec2f(textureLoad(ids, vec2i(data.one, data.two), 0).xy),
        f32(vec2i(textureDimensions(ids, 0)).x / 8),
        f32(textureLoad(ids, vec2i(0), 0).w)
    );
}
