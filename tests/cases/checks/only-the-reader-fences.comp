// The fence comes after the barrier, so it releases nothing.
// workgroups: 1
// Finds: data-race
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) coherent buffer Data { uint data[]; };
void main() {
    uint t = gl_LocalInvocationID.x;
    if (t == 5) data[0] = 77; // here
    barrier();
    memoryBarrierBuffer();
    data[1 + t] = data[0]; // here
}
