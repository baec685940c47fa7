// The sign of a NaN is 1, -1 or a zero, and so no NaN.
//@ run
//@ input 0x7fc00000
//@ expect 0
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { uint w[]; };
void main() { w[0] = uint(isnan(sign(uintBitsToFloat(w[0])))); }
