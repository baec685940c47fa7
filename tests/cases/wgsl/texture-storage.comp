// A storage texture's access follows its use, and a store is seen by a later load.
//@ has texture_storage_2d<rgba8unorm, write>
//@ has texture_storage_3d<rgba32float, read>
//@ run
//@ input 1 2 0 0
//@ expect 1 2 0 0   1.0 2.0 3.0 2.0   41 1 8 12
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { ivec2 at; vec4 texel; uvec4 o; };
layout(binding = 1, rgba8) uniform image2D picture;
layout(binding = 2, rgba32f) uniform image3D volume;
layout(binding = 3, r32ui) uniform uimage2DArray counts;
void main() {
    texel = imageLoad(volume, ivec3(at, 3));
    imageStore(picture, at, texel);
    uint before = imageLoad(counts, ivec3(at, 4)).x;
    imageStore(counts, ivec3(at, 4), uvec4(41));
    memoryBarrierImage();
    o = uvec4(imageLoad(counts, ivec3(at, 4)).x, before, imageSize(counts).yz);
}
