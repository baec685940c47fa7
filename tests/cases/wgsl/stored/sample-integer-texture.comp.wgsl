// warning: an integer texture's sampler counts only at level 0: other levels are clamped to their edge, and chosen without the sampler's limits (OpImageSampleExplicitLod in function "main")
// warning: a 1D or 3D integer texture is clamped to its edge, whatever its sampler says (OpImageSampleExplicitLod in function "main")
// report: ids_sampler is at @group(0) @binding(501): the sampler of @group(0) @binding(1)
// report: tiled_sampler is at @group(0) @binding(502): the sampler of @group(0) @binding(2)
// report: layers_sampler is at @group(0) @binding(503): the sampler of @group(0) @binding(3)
// report: sky_sampler is at @group(0) @binding(506): the sampler of @group(0) @binding(6)
struct Data {
    at: vec2f,
    one: f32,
    zero: f32,
    o: array<vec4i>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
@group(0) @binding(1) var ids: texture_2d<u32>;
@group(0) @binding(501) var ids_sampler: sampler;
@group(0) @binding(2) var tiled: texture_2d<i32>;
@group(0) @binding(502) var tiled_sampler: sampler;
@group(0) @binding(3) var layers: texture_2d_array<i32>;
@group(0) @binding(503) var layers_sampler: sampler;
@group(0) @binding(4) var volume: texture_3d<i32>;
@group(0) @binding(5) var row: texture_1d<i32>;
@group(0) @binding(6) var sky: texture_cube<i32>;
@group(0) @binding(506) var sky_sampler: sampler;
@group(0) @binding(7) var apart: texture_2d<i32>;
@group(0) @binding(8) var nearest: sampler;

fn sample_nearest(image: texture_2d<u32>, addressing: sampler, place: vec2f) -> vec4u {
    let size = vec2f(textureDimensions(image, 0));
    let inside = (floor(place * size) + vec2f(0.75)) / size;
    return vec4u(
        textureGather(0, image, addressing, inside).w,
        textureGather(1, image, addressing, inside).w,
        textureGather(2, image, addressing, inside).w,
        textureGather(3, image, addressing, inside).w
    );
}

fn sample_nearest_1(image: texture_2d<u32>, addressing: sampler, place: vec2f, detail: f32) -> vec4u {
    let level = i32(clamp(ceil(detail - 0.5), 0.0, f32(textureNumLevels(image)) - 1.0));
    if level > 0 {
        let size = vec2f(textureDimensions(image, level));
        return textureLoad(image, vec2i(clamp(floor(place * size), vec2f(), size - vec2f(1.0))), level);
    }
    let size_1 = vec2f(textureDimensions(image, 0));
    let inside = (floor(place * size_1) + vec2f(0.75)) / size_1;
    return vec4u(
        textureGather(0, image, addressing, inside).w,
        textureGather(1, image, addressing, inside).w,
        textureGather(2, image, addressing, inside).w,
        textureGather(3, image, addressing, inside).w
    );
}

fn sample_nearest_2(image: texture_2d<u32>, addressing: sampler, place: vec2f, offset: vec2f) -> vec4u {
    let size = vec2f(textureDimensions(image, 0));
    let inside = (floor(place * size) + offset + vec2f(0.75)) / size;
    return vec4u(
        textureGather(0, image, addressing, inside).w,
        textureGather(1, image, addressing, inside).w,
        textureGather(2, image, addressing, inside).w,
        textureGather(3, image, addressing, inside).w
    );
}

fn sample_nearest_3(
    image: texture_2d<u32>, addressing: sampler, place: vec2f, dx: vec2f, dy: vec2f, bias: f32
) -> vec4u {
    let size = vec2f(textureDimensions(image, 0));
    let detail = log2(max(max(length(dx * size), length(dy * size)), 1e-10)) + bias;
    let level = i32(clamp(ceil(detail - 0.5), 0.0, f32(textureNumLevels(image)) - 1.0));
    if level > 0 {
        let size_1 = vec2f(textureDimensions(image, level));
        return textureLoad(image, vec2i(clamp(floor(place * size_1), vec2f(), size_1 - vec2f(1.0))), level);
    }
    let size_2 = vec2f(textureDimensions(image, 0));
    let inside = (floor(place * size_2) + vec2f(0.75)) / size_2;
    return vec4u(
        textureGather(0, image, addressing, inside).w,
        textureGather(1, image, addressing, inside).w,
        textureGather(2, image, addressing, inside).w,
        textureGather(3, image, addressing, inside).w
    );
}

fn sample_nearest_4(image: texture_2d<i32>, addressing: sampler, place: vec2f) -> vec4i {
    let size = vec2f(textureDimensions(image, 0));
    let inside = (floor(place * size) + vec2f(0.75)) / size;
    return vec4i(
        textureGather(0, image, addressing, inside).w,
        textureGather(1, image, addressing, inside).w,
        textureGather(2, image, addressing, inside).w,
        textureGather(3, image, addressing, inside).w
    );
}

fn sample_nearest_5(image: texture_2d<i32>, addressing: sampler, place: vec2f, offset: vec2f) -> vec4i {
    let size = vec2f(textureDimensions(image, 0));
    let inside = (floor(place * size) + offset + vec2f(0.75)) / size;
    return vec4i(
        textureGather(0, image, addressing, inside).w,
        textureGather(1, image, addressing, inside).w,
        textureGather(2, image, addressing, inside).w,
        textureGather(3, image, addressing, inside).w
    );
}

fn sample_nearest_6(image: texture_2d_array<i32>, addressing: sampler, place: vec2f, layer: f32) -> vec4i {
    let size = vec3f(vec3u(textureDimensions(image, 0), textureNumLayers(image))).xy;
    let inside = vec3f((floor(place * size) + vec2f(0.75)) / size, layer);
    return vec4i(
        textureGather(0, image, addressing, inside.xy, i32(round(inside.z))).w,
        textureGather(1, image, addressing, inside.xy, i32(round(inside.z))).w,
        textureGather(2, image, addressing, inside.xy, i32(round(inside.z))).w,
        textureGather(3, image, addressing, inside.xy, i32(round(inside.z))).w
    );
}

fn sample_nearest_7(image: texture_2d_array<i32>, addressing: sampler, place: vec2f, layer: f32, detail: f32) -> vec4i {
    let level = i32(clamp(ceil(detail - 0.5), 0.0, f32(textureNumLevels(image)) - 1.0));
    if level > 0 {
        let tmp1 = vec3f(vec3u(textureDimensions(image, level), textureNumLayers(image)));
        let size = tmp1.xy;
        let tmp2 = vec3i(vec3f(
            clamp(floor(place * size), vec2f(), size - vec2f(1.0)), clamp(round(layer), 0.0, tmp1.z - 1.0)
        ));
        return textureLoad(image, tmp2.xy, tmp2.z, level);
    }
    let size_1 = vec3f(vec3u(textureDimensions(image, 0), textureNumLayers(image))).xy;
    let inside = vec3f((floor(place * size_1) + vec2f(0.75)) / size_1, layer);
    return vec4i(
        textureGather(0, image, addressing, inside.xy, i32(round(inside.z))).w,
        textureGather(1, image, addressing, inside.xy, i32(round(inside.z))).w,
        textureGather(2, image, addressing, inside.xy, i32(round(inside.z))).w,
        textureGather(3, image, addressing, inside.xy, i32(round(inside.z))).w
    );
}

fn sample_nearest_8(image: texture_3d<i32>, place: vec3f) -> vec4i {
    let size = vec3f(textureDimensions(image, 0));
    return textureLoad(image, vec3i(clamp(floor(place * size), vec3f(), size - vec3f(1.0))), 0);
}

fn sample_nearest_9(image: texture_3d<i32>, place: vec3f, detail: f32) -> vec4i {
    let level = i32(clamp(ceil(detail - 0.5), 0.0, f32(textureNumLevels(image)) - 1.0));
    let size = vec3f(textureDimensions(image, level));
    return textureLoad(image, vec3i(clamp(floor(place * size), vec3f(), size - vec3f(1.0))), level);
}

fn sample_nearest_10(image: texture_1d<i32>, place: f32) -> vec4i {
    let size = f32(textureDimensions(image, 0));
    return textureLoad(image, i32(clamp(floor(place * size), 0.0, size - 1.0)), 0);
}

fn sample_nearest_11(image: texture_1d<i32>, place: f32, detail: f32) -> vec4i {
    let level = i32(clamp(ceil(detail - 0.5), 0.0, f32(textureNumLevels(image)) - 1.0));
    let size = f32(textureDimensions(image, level));
    return textureLoad(image, i32(clamp(floor(place * size), 0.0, size - 1.0)), level);
}

fn sample_nearest_12(image: texture_cube<i32>, addressing: sampler, place: vec3f) -> vec4i {
    let size = vec2f(textureDimensions(image, 0));
    let tmp1 = abs(place);
    let tmp2 = max(tmp1.x, tmp1.y);
    let on_face = place / vec3f(max(tmp2, tmp1.z));
    let tmp3 = sign(place);
    let axes = select(
        select(vec3f(0.0, -1.0, -tmp3.x), vec3f(1.0, 0.0, tmp3.y), vec3<bool>(tmp1.y >= tmp1.x)),
        vec3f(tmp3.z, -1.0, 0.0),
        vec3<bool>(tmp1.z >= tmp2)
    );
    let tmp4 = size.x * 0.5;
    let tmp5 = on_face * axes + vec3f(1.0);
    let inside = on_face
        + ((clamp(floor(tmp5 * vec3f(tmp4)), vec3f(), vec3f(size.x) - vec3f(1.0)) + vec3f(0.75)) / vec3f(tmp4) - tmp5)
            * axes;
    return vec4i(
        textureGather(0, image, addressing, inside).w,
        textureGather(1, image, addressing, inside).w,
        textureGather(2, image, addressing, inside).w,
        textureGather(3, image, addressing, inside).w
    );
}

@compute @workgroup_size(1)
fn main() {
    data.o[0] = vec4i(sample_nearest(ids, ids_sampler, data.at));
    data.o[1] = vec4i(sample_nearest_1(ids, ids_sampler, data.at + vec2f(-0.0625, 0.0624), data.zero));
    data.o[2] = vec4i(sample_nearest(ids, ids_sampler, data.at + vec2f(1.0, -1.0)));
    data.o[3] = vec4i(sample_nearest_2(ids, ids_sampler, data.at, vec2f(vec2i(1, -2))));
    let tmp1 = vec3f(data.at, 2.0);
    data.o[4] = vec4i(sample_nearest(ids, ids_sampler, tmp1.xy / vec2f(tmp1.z)));
    data.o[5] = vec4i(sample_nearest_1(ids, ids_sampler, data.at, 5.0 * data.one));
    data.o[6] = vec4i(sample_nearest_3(ids, ids_sampler, data.at, vec2f(0.25, 0.0), vec2f(0.0, 0.1), 0.0));
    data.o[7] = vec4i(sample_nearest_3(ids, ids_sampler, data.at, vec2f(data.zero), vec2f(data.zero), 0.0));
    data.o[8] = sample_nearest_4(tiled, tiled_sampler, data.at + vec2f(1.0, -2.0));
    data.o[9] = sample_nearest_5(tiled, tiled_sampler, data.at, vec2f(vec2i(-3, 7)));
    let tmp2 = vec3f(data.at, 2.6);
    data.o[10] = sample_nearest_6(layers, layers_sampler, tmp2.xy, tmp2.z);
    let tmp3 = vec3f(data.at, 40.0);
    data.o[11] = sample_nearest_7(layers, layers_sampler, tmp3.xy, tmp3.z, data.one);
    data.o[12] = sample_nearest_8(volume, data.at.xyy);
    data.o[13] = sample_nearest_9(volume, vec3f(data.at.x, 1.5, data.at.y), data.one);
    data.o[14] = sample_nearest_10(row, data.at.x);
    data.o[15] = sample_nearest_11(row, 3.0 * data.one, data.zero);
    data.o[16] = sample_nearest_12(sky, sky_sampler, vec3f(data.one, -0.1, -0.3));
    data.o[17] = sample_nearest_12(sky, sky_sampler, vec3f(-data.one, -0.1, -0.3));
    data.o[18] = sample_nearest_12(sky, sky_sampler, vec3f(-0.1, data.one, -0.3));
    data.o[19] = sample_nearest_12(sky, sky_sampler, vec3f(-0.1, -data.one, -0.3));
    data.o[20] = sample_nearest_12(sky, sky_sampler, vec3f(1.1, 0.1, 2.0 * data.one));
    data.o[21] = sample_nearest_12(sky, sky_sampler, vec3f(0.99, -0.99, -data.one));
    data.o[22] = sample_nearest_4(apart, nearest, data.at);
}
