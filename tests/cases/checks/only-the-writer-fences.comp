// Only the invocation that writes has a fence before the barrier, which is enough.
// workgroups: 1
// Finds: nothing
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) coherent buffer Data { uint data[]; };
void main() {
    uint t = gl_LocalInvocationID.x;
    if (t == 5) {
        data[0] = 77;
        memoryBarrierBuffer();
    }
    barrier();
    data[1 + t] = data[0];
}
