// Coordinates, layers, levels and offsets reach the right texel: (x, y, z + 100 * level, binding).
//@ run
//@ input 0.3125 0.5625 1 2
//@ expect 0.3125 0.5625 1 2
//@ expect 2.0 4.0 0.0 1.0   1.0 2.0 100.0 1.0   3.0 2.0 0.0 1.0   1.0 2.0 0.0 1.0   1.0 2.0 100.0 1.0
//@ expect 2.0 4.0 3.0 2.0   2.0 4.0 2.0 2.0   2.0 4.0 0.0 2.0   2.0 4.0 4.0 3.0   4.0 4.0 5.0 4.0
//@ expect 2.0 2.0 100.0 1.0   3.0 1.0 0.0 1.0   1.0 2.0 5.0 2.0   2.0 3.0 3.0 2.0   3.0 4.0 4.0 3.0
//@ expect 3.0 1.0 4.0 2.0   4.0 4.0 12.0 2.0   1.0 2.0 1.0 5.0
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { vec2 at; int one; int two; vec4 o[]; };
layout(binding = 1) uniform sampler2D plain;
layout(binding = 2) uniform sampler2DArray layers;
layout(binding = 3) uniform sampler3D volume;
layout(binding = 4) uniform samplerCube sky;
layout(binding = 5) uniform usampler2D ids;
void main() {
    o[0] = textureLod(plain, at, 0.0);
    o[1] = textureLod(plain, at, 1.0);
    o[2] = textureLodOffset(plain, at, 0.0, ivec2(1, -2));
    o[3] = textureProjLod(plain, vec3(at, 2.0), 0.0);
    o[4] = textureGrad(plain, at, vec2(0.25, 0.0), vec2(0.0, 0.25));
    o[5] = textureLod(layers, vec3(at, 2.6), 0.0);
    o[6] = textureLod(layers, vec3(at, 2.4), 0.0);
    o[7] = textureLod(layers, vec3(at, -3.0), 0.0);
    o[8] = textureLod(volume, at.xyy, 0.0);
    o[9] = textureLod(sky, vec3(-0.1, -0.1, -1.0), 0.0);
    o[10] = texelFetch(plain, ivec2(two), one);
    o[11] = texelFetchOffset(plain, ivec2(two), 0, ivec2(1, -1));
    o[12] = texelFetch(layers, ivec3(one, two, 5), 0);
    o[13] = textureGather(plain, at + 0.03, 0);
    o[14] = textureGatherOffset(plain, at + 0.03, ivec2(one, two), 0);
    o[15] = textureGatherOffsets(plain, at + 0.03, ivec2[](ivec2(1, 0), ivec2(-1, 0), ivec2(2, 1), ivec2(0, 0)), 0);
    o[16] = vec4(textureSize(layers, one), textureQueryLevels(plain));
    o[17] = vec4(texelFetch(ids, ivec2(one, two), 0).xy, textureSize(ids, 0).x / 8, texelFetch(ids, ivec2(0), 0).w);
}
