// The loop's update is a barrier, and another follows the store. Neither may stand for the other.
//@ has continuing {
//@ run
//@ expect 64 63 62 61
#version 450
layout(local_size_x = 64) in;
layout(binding = 0, std430) buffer Data { uint w[]; };
shared uint s[64];
void main() {
    uint i = gl_LocalInvocationIndex, next = i + 1u;
    for (uint k = 0u; k < 2u; barrier()) k++;
    s[i] = next;
    barrier();
    w[i] = s[63u - i];
}
