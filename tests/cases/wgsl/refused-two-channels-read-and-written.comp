// WGSL can declare this texture, but no device makes a pipeline with it.
//@ refused a storage texture of rg32float that is both read and written
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, rg32f) uniform image2D field;
void main() { imageStore(field, ivec2(0), imageLoad(field, ivec2(1)).yxzw); }
