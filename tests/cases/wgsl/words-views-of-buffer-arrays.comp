// Two arrays of buffers at one binding are one array, whose elements are then taken apart.
//@ reports are now one buffer
//@ has atomicOr(
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 2) in;
layout(binding = 0) buffer Bytes { uint8_t bytes[]; } narrow[2];
layout(binding = 0) buffer Words { uint words[]; } wide[2];
layout(push_constant) uniform Push { uint8_t which; int8_t values[6]; };
void main() {
    uint i = gl_LocalInvocationIndex;
    narrow[which % 2u].bytes[i] = uint8_t(wide[1].words[i + 1u] + values[i + 3u]);
}
