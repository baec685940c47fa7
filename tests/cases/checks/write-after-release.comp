// Raises its flag first, and writes what the flag stands for afterwards.
// workgroups: 4
// Finds: data-race
#version 450
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) coherent buffer Data { uint flags[4]; uint results[4]; uint sums[]; };
void main() {
    uint group = gl_WorkGroupID.x;
    atomicStore(flags[group], 999u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
    results[group] = 1000 + group; // here
    if (group > 0 && atomicLoad(flags[group - 1], gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire) == 999) {
        sums[group] = results[group - 1]; // here
    }
}
