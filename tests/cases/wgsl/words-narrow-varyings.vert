// Inputs and outputs of 16 bits take 32.
//@ has @location(0) cell: vec2u
//@ has @interpolate(flat)
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
layout(location = 0) in u16vec2 cell;
layout(location = 1) in int16_t depth;
layout(location = 0) flat out i16vec2 next;
layout(binding = 0) uniform texture2D heights;
layout(binding = 1) uniform sampler nearest;
void main() {
    next = i16vec2(cell) * depth;
    gl_Position = texelFetch(sampler2D(heights, nearest), cell + uint16_t(1), 0);
}
