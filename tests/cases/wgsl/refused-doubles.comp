// The refusal names the feature and the function.
//@ refused 64-bit floats
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { double x; };
void main() { x *= 2.0; }
