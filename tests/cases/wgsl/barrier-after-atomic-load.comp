// One invocation loads for all, once all have stored.
//@ has broadcast = atomicLoad(&pending)
//@ run
#version 450
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Words { uint words[]; };
shared uint pending, tile[64];
void main() {
    uint i = gl_LocalInvocationIndex;
    if (i == 63u) pending = 3u;
    words[i] = i;
    barrier();
    while (atomicLoad(pending, gl_ScopeWorkgroup, 0, 0) > 0u) {
        tile[i] = words[i] * 3u;
        barrier();
        words[i] += tile[(i + 1u) % 64u];
        if (i == 63u) atomicAdd(pending, ~0u);
        barrier();
    }
}
