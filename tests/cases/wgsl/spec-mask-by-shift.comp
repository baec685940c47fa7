// WGSL takes the bits that a shift of an override loses for an overflow.
//@ run
//@ input 63
//@ expect 48 0xffffffd0
//@ run 0=0
//@ input 63
//@ expect 63 -3
//@ run 0=31
//@ input 63
//@ expect 0 0x80000000
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { uint w[]; };
layout(constant_id = 0) const uint LOW_BITS = 4u;
void main() { w[0] &= ~0u << LOW_BITS; w[1] = uint(-3 << LOW_BITS); }
