// All invocations add to one total under a lock, with a fence at each end.
// workgroups: 4
// Finds: nothing
#version 450
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) coherent buffer Data { uint lock; uint total; };
void main() {
    bool isDone = false;
    while (!isDone) {
        if (atomicCompSwap(lock, 0, 1) == 0) {
            memoryBarrierBuffer();
            total += gl_GlobalInvocationID.x;
            memoryBarrierBuffer();
            atomicExchange(lock, 0);
            isDone = true;
        }
    }
}
