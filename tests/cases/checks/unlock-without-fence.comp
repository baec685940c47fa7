// A lock is given back with no fence, so the next holder need not see the total.
// workgroups: 4
// Finds: data-race
#version 450
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) coherent buffer Data { uint lock; uint total; };
void main() {
    bool isDone = false;
    while (!isDone) {
        if (atomicCompSwap(lock, 0, 1) == 0) {
            memoryBarrierBuffer();
            total += gl_GlobalInvocationID.x; // here
            atomicExchange(lock, 0);
            isDone = true;
        }
    }
}
