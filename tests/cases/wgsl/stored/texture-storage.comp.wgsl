// warning: a barrier orders buffers and textures only within a workgroup (OpMemoryBarrier in function "main")
struct Data {
    at: vec2i,
    texel: vec4f,
    o: vec4u,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
@group(0) @binding(2) var volume: texture_storage_3d<rgba32float, read>;
@group(0) @binding(1) var picture: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(3) var counts: texture_storage_2d_array<r32uint, read_write>;

@compute @workgroup_size(1)
fn main() {
    data.texel = textureLoad(volume, vec3i(data.at, 3));
    textureStore(picture, data.at, data.texel);
    let tmp1 = vec3i(data.at, 4);
    let before = textureLoad(counts, tmp1.xy, tmp1.z).x;
    let tmp2 = vec3i(data.at, 4);
    textureStore(counts, tmp2.xy, tmp2.z, vec4u(41u));
    textureBarrier();
    let tmp3 = vec3i(data.at, 4);
    data.o = vec4u(
        textureLoad(counts, tmp3.xy, tmp3.z).x,
        before,
        vec2u(vec3i(vec3u(textureDimensions(counts), textureNumLayers(counts))).yz)
    );
}
