// The refusal names what the shader does, and not the pointer that it takes on the way.
//@ refused atomic operations on images
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, r32ui) uniform uimage2D depth;
void main() { imageAtomicMax(depth, ivec2(0), 7u); }
