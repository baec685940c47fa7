// A word is not private, but only a barrier for workgroup memory makes anything available.
// workgroups: 2
// Finds: data-race
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) nonprivate buffer Data { uint flag; uint result; uint copy; };
const int BUFFER = gl_StorageSemanticsBuffer;
void main() {
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared,
                   gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible);
    if (gl_WorkGroupID.x == 0) {
        result = 7; // here
        atomicStore(flag, 999u, gl_ScopeQueueFamily, BUFFER, gl_SemanticsRelease);
    } else {
        while (atomicLoad(flag, gl_ScopeQueueFamily, BUFFER, gl_SemanticsAcquire) != 999) {}
        copy = result; // here
    }
}
