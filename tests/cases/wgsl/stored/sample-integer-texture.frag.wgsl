// warning: an integer texture's sampler counts only at level 0: other levels are clamped to their edge, and chosen without the sampler's limits (OpImageSampleImplicitLod in function "main")
// warning: an integer cube is sampled only at level 0 (OpImageSampleImplicitLod in function "main")
// report: ids_sampler is at @group(0) @binding(501): the sampler of @group(0) @binding(1)
// report: sky_sampler is at @group(0) @binding(502): the sampler of @group(0) @binding(2)
struct Data {
    o: array<vec4u>,
}

@group(0) @binding(1) var ids: texture_2d<u32>;
@group(0) @binding(501) var ids_sampler: sampler;
@group(0) @binding(2) var sky: texture_cube<u32>;
@group(0) @binding(502) var sky_sampler: sampler;
@group(0) @binding(0) var<storage, read_write> data: Data;

fn sample_nearest(image: texture_2d<u32>, addressing: sampler, place: vec2f, dx: vec2f, dy: vec2f, bias: f32) -> vec4u {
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

fn sample_nearest_1(image: texture_cube<u32>, addressing: sampler, place: vec3f) -> vec4u {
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
    return vec4u(
        textureGather(0, image, addressing, inside).w,
        textureGather(1, image, addressing, inside).w,
        textureGather(2, image, addressing, inside).w,
        textureGather(3, image, addressing, inside).w
    );
}

@fragment
fn main(@builtin(position) gl_FragCoord: vec4f) {
    let uv = vec2f(gl_FragCoord.x / 8.0, 0.55);
    let plain = sample_nearest(ids, ids_sampler, uv, dpdx(uv), dpdy(uv), 0.0);
    let biased = sample_nearest(ids, ids_sampler, uv, dpdx(uv), dpdy(uv), 1.0);
    let tmp1 = uv * vec2f(2.0, 1.0);
    let fast = sample_nearest(ids, ids_sampler, tmp1, dpdx(tmp1), dpdy(tmp1), 0.0);
    let face = sample_nearest_1(sky, sky_sampler, vec3f(1.0, -0.1, -0.3));
    if u32(gl_FragCoord.x) == 3u {
        data.o[0] = plain;
        data.o[1] = biased;
        data.o[2] = fast;
        data.o[3] = face;
    }
}
