// naga gives the exponent of a half another type, so it is taken of an f32.
//@ run
//@ input 12.0
//@ expect 12.0 0.75 4
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { float x; float fraction; int exponent; };
void main() { int e; fraction = float(frexp(float16_t(x), e)); exponent = e; }
