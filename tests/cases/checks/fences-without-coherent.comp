// The ticket has its fences, but the buffer is not coherent.
// workgroups: 8
// Finds: data-race
// Says: `coherent`
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint finished; uint total; uint partial[]; };
void main() {
    uint group = gl_WorkGroupID.x;
    partial[group] = 1000 + group; // here
    memoryBarrierBuffer();
    if (atomicAdd(finished, 1) != gl_NumWorkGroups.x - 1) return;
    memoryBarrierBuffer();
    total = partial[0]; // here
}
