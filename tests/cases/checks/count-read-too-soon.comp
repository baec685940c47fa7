// Reads a count in the buffer while others may still add to it. The barrier comes before the atomics.
// workgroups: 1
// Finds: data-race
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) coherent buffer Data { uint count; uint total; uint items[]; };
void main() {
    uint t = gl_LocalInvocationID.x;
    if (t == 0) count = 0;
    memoryBarrierBuffer();
    barrier();
    items[atomicAdd(count, 1)] = t; // here
    if (t == 63) total = count; // here
}
