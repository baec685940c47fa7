// One invocation fences its write, which needs no other to take part. The barrier that follows must
// then order the buffer, and the function is not inlined in vain.
//@ warns a fence is dropped
//@ has storageBarrier();
//@ has fn publish
//@ run
//@ input 0 1 2 3 4 5
//@ expect 1 77 77 77 77 77
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0, std430) buffer Data { uint w[]; };
void publish() { w[1] = 77u; memoryBarrierBuffer(); atomicAdd(w[0], 1u); }
void main() {
    if (gl_LocalInvocationIndex == 0u) publish();
    barrier();
    w[2u + gl_LocalInvocationIndex] = w[1];
}
