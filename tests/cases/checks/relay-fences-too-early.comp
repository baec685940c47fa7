// The middle workgroup of three has its releasing fence before it acquires, so it passes nothing on.
// workgroups: 3
// Finds: data-race
#version 450
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) coherent buffer Data { uint flags[3]; uint result; uint copy; };
const int BUFFER = gl_StorageSemanticsBuffer;
void main() {
    uint group = gl_WorkGroupID.x;
    if (group == 0) result = 7; // here
    memoryBarrier(gl_ScopeDevice, BUFFER, gl_SemanticsRelease);
    while (group > 0 && atomicLoad(flags[group - 1], gl_ScopeDevice, BUFFER, gl_SemanticsAcquire) != 999) {}
    atomicStore(flags[group], 999u, gl_ScopeDevice, 0, 0);
    if (group == 2) copy = result; // here
}
