// Every invocation writes, one takes the ticket for all, and the last workgroup reads everything and resets the ticket.
// workgroups: 6
// Finds: nothing
#version 450
layout(local_size_x = 40) in;
layout(set = 0, binding = 0) coherent buffer Data { uint finished; uint total; uint partial[]; };
shared bool isLast;
void main() {
    uint t = gl_LocalInvocationID.x;
    partial[gl_GlobalInvocationID.x] = t * 3;
    memoryBarrierBuffer();
    barrier();
    if (t == 0) isLast = atomicAdd(finished, 1) == gl_NumWorkGroups.x - 1;
    barrier();
    if (!isLast) return;
    memoryBarrierBuffer();
    for (uint i = t; i < 40 * gl_NumWorkGroups.x; i += 40) atomicAdd(total, partial[i]);
    if (t == 1) finished = 0;
}
