// Push constants have std430's strides, which they keep as a uniform buffer.
//@ reports the push constants
//@ run
//@ input 2
//@ expect 2 999004.0 999007.0 999011.0 999012.0
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Out { int i; float o[4]; };
layout(push_constant) uniform Draw { layout(offset = 16) float first; float list[3]; mat2 turn; float last; };
void main() { o = float[](first, list[i], turn[1][1], last); }
