// One invocation takes the ticket for its workgroup, without waiting for the others to have written.
// workgroups: 4
// Finds: data-race
// Says: `partial[5]` (binding 0:0), at bytes 28..32
#version 450
layout(local_size_x = 32) in;
layout(set = 0, binding = 0) coherent buffer Data { uint finished; uint total; uint partial[]; };
void main() {
    uint t = gl_LocalInvocationID.x;
    partial[gl_GlobalInvocationID.x] = t * 3; // here
    memoryBarrierBuffer();
    if (t != 0 || atomicAdd(finished, 1) != gl_NumWorkGroups.x - 1) return;
    memoryBarrierBuffer();
    total = partial[5]; // here
}
