// Two workgroups count in one word, with atomics whose scope is the workgroup.
// workgroups: 2
// Finds: data-race
// Says: the scope of each atomic
#version 450
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    atomicAdd(data[0], 1u, gl_ScopeWorkgroup, 0, 0); // here
}
