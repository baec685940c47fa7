// The ticket has fences whose scope is only the workgroup.
// workgroups: 8
// Finds: data-race
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) coherent buffer Data { uint finished; uint total; uint partial[]; };
void main() {
    uint group = gl_WorkGroupID.x;
    partial[group] = 1000 + group; // here
    groupMemoryBarrier();
    if (atomicAdd(finished, 1) != gl_NumWorkGroups.x - 1) return;
    groupMemoryBarrier();
    total = partial[0]; // here
}
