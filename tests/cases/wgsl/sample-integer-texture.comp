// The nearest texel, which is (x, y, z + 100 * level, binding). The sampler of `tiled` repeats.
//@ warns an integer texture's sampler counts only at level 0
//@ warns a 1D or 3D integer texture is clamped
//@ run
//@ input 0.3125 0.5625 1.0 0.0
//@ expect 0.3125 0.5625 1.0 0.0
//@ expect 2 4 0 1   2 4 0 1   7 0 0 1   3 2 0 1   1 2 0 1   1 2 100 1   1 2 100 1   2 4 0 1
//@ expect 2 4 0 2   7 3 0 2   2 4 3 3   1 2 111 3   2 4 4 4   1 3 102 4   2 0 0 5   7 0 0 5
//@ expect 5 4 0 6   2 4 1 6   3 2 2 6   3 5 3 6   6 3 4 6   0 7 5 6   2 4 0 7
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { vec2 at; float one; float zero; ivec4 o[]; };
layout(binding = 1) uniform usampler2D ids;
layout(binding = 2) uniform isampler2D tiled;
layout(binding = 3) uniform isampler2DArray layers;
layout(binding = 4) uniform isampler3D volume;
layout(binding = 5) uniform isampler1D row;
layout(binding = 6) uniform isamplerCube sky;
layout(binding = 7) uniform itexture2D apart;
layout(binding = 8) uniform sampler nearest;
void main() {
    o[0] = ivec4(textureLod(ids, at, 0.0));
    o[1] = ivec4(textureLod(ids, at + vec2(-0.0625, 0.0624), zero));
    o[2] = ivec4(textureLod(ids, at + vec2(1.0, -1.0), 0.0));
    o[3] = ivec4(textureLodOffset(ids, at, 0.0, ivec2(1, -2)));
    o[4] = ivec4(textureProjLod(ids, vec3(at, 2.0), 0.0));
    o[5] = ivec4(textureLod(ids, at, 5.0 * one));
    o[6] = ivec4(textureGrad(ids, at, vec2(0.25, 0.0), vec2(0.0, 0.1)));
    o[7] = ivec4(textureGrad(ids, at, vec2(zero), vec2(zero)));
    o[8] = textureLod(tiled, at + vec2(1.0, -2.0), 0.0);
    o[9] = textureLodOffset(tiled, at, 0.0, ivec2(-3, 7));
    o[10] = textureLod(layers, vec3(at, 2.6), 0.0);
    o[11] = textureLod(layers, vec3(at, 40.0), one);
    o[12] = textureLod(volume, at.xyy, 0.0);
    o[13] = textureLod(volume, vec3(at.x, 1.5, at.y), one);
    o[14] = textureLod(row, at.x, 0.0);
    o[15] = textureLod(row, 3.0 * one, zero);
    o[16] = textureLod(sky, vec3(one, -0.1, -0.3), 0.0);
    o[17] = textureLod(sky, vec3(-one, -0.1, -0.3), 0.0);
    o[18] = textureLod(sky, vec3(-0.1, one, -0.3), 0.0);
    o[19] = textureLod(sky, vec3(-0.1, -one, -0.3), 0.0);
    o[20] = textureLod(sky, vec3(1.1, 0.1, 2.0 * one), 0.0);
    o[21] = textureLod(sky, vec3(0.99, -0.99, -one), 0.0);
    o[22] = textureLod(isampler2D(apart, nearest), at, 0.0);
}
