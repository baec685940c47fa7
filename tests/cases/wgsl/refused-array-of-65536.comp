//@ refused the length of an array outside a storage buffer is more than 65535
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { uint w[]; };
void main() { uint a[65536]; a[w[0]] = 1u; w[1] = a[w[2]]; }
