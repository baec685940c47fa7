// Each workgroup waits for the one before it, and then reads what all earlier ones have written.
// workgroups: 20
// Finds: nothing
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) coherent buffer Data { uint flags[20]; uint results[]; };
const int BUFFER = gl_StorageSemanticsBuffer;
void main() {
    uint group = gl_WorkGroupID.x, t = gl_LocalInvocationID.x;
    if (t == 0 && group > 0) {
        while (atomicLoad(flags[group - 1], gl_ScopeQueueFamily, BUFFER, gl_SemanticsAcquire) != 999) {}
    }
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, BUFFER, gl_SemanticsAcquireRelease);
    uint sum = 0;
    for (uint i = 0; i < group; i++) sum += results[8 * i + 7 - t];
    results[8 * group + t] = sum + 1;
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, BUFFER, gl_SemanticsAcquireRelease);
    if (t == 3) atomicStore(flags[group], 999u, gl_ScopeQueueFamily, BUFFER, gl_SemanticsRelease);
}
