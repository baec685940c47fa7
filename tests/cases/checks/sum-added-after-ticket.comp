// Each workgroup takes its ticket first and adds to the sum afterwards, so the last may read too soon.
// workgroups: 4
// Finds: data-race
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) coherent buffer Data { uint finished; uint total; uint partial[]; };
void main() {
    memoryBarrierBuffer();
    uint ticket = atomicAdd(finished, 1);
    atomicAdd(total, 5); // here
    memoryBarrierBuffer();
    if (ticket == gl_NumWorkGroups.x - 1) partial[0] = total; // here
}
