// The only narrow integer is inside an expression of specialization constants.
//@ run
//@ expect 44
//@ run 0=511
//@ expect 255
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { uint w[]; };
layout(constant_id = 0) const uint COUNT = 300;
const uint LOW_BYTE = uint(uint8_t(COUNT));
void main() { w[0] = LOW_BYTE; }
