// Constant 0 sets the workgroup's size and WIDTH. Unless it is set, they are 1 and 8.
//@ run
//@ input 0 0 0 0 0
//@ expect 8 0
//@ run 0=4
//@ input 0 0 0 0 0
//@ expect 4 4 4 4 0
//@ run 0=1
//@ input 0 0
//@ expect 1 0
#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint WIDTH = 8;
layout(binding = 0, std430) buffer Data { uint w[]; };
void main() { w[gl_LocalInvocationIndex] = WIDTH; }
