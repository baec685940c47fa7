// A barrier releases workgroup memory, and nothing acquires it.
// workgroups: 1
// Finds: data-race
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
shared uint tile[64];
void main() {
    uint t = gl_LocalInvocationID.x;
    tile[t] = t; // here
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsRelease);
    data[t] = tile[63 - t]; // here
}
