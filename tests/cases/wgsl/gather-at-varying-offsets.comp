// The Offsets operand: four gathers, one at each offset. A texel's red is its x.
//@ run
//@ input 0 0 0 0  0 0  1 0  3 0  -1 0
//@ expect 1.0 2.0 4.0 0.0
#version 450
#extension GL_NV_gpu_shader5 : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { vec4 texels; ivec2 offsets[4]; };
layout(binding = 1) uniform sampler2D picture;
void main() { texels = textureGatherOffsets(picture, vec2(0.25), offsets); }
