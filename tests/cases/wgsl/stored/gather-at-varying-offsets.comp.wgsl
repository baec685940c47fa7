// report: picture_sampler is at @group(0) @binding(501): the sampler of @group(0) @binding(1)
struct Data {
    texels: vec4f,
    offsets: array<vec2i, 4>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(501) var picture_sampler: sampler;

@compute @workgroup_size(1)
fn main() {
    let tmp1 = data.offsets;
    data.texels = vec4f(
        textureGather(
            0, picture, picture_sampler, vec2f(0.25) + vec2f(tmp1[0]) / vec2f(textureDimensions(picture, 0))
        ).w,
        textureGather(
            0, picture, picture_sampler, vec2f(0.25) + vec2f(tmp1[1]) / vec2f(textureDimensions(picture, 0))
        ).w,
        textureGather(
            0, picture, picture_sampler, vec2f(0.25) + vec2f(tmp1[2]) / vec2f(textureDimensions(picture, 0))
        ).w,
        textureGather(
            0, picture, picture_sampler, vec2f(0.25) + vec2f(tmp1[3]) / vec2f(textureDimensions(picture, 0))
        ).w
    );
}
