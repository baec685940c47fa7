// A subgroup barrier in a branch orders the invocations that take the branch.
// workgroups: 1
// Finds: nothing
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
shared uint tile[64];
void main() {
    uint t = gl_LocalInvocationID.x;
    if (t % 4 < 2) {
        tile[t] = data[t];
        subgroupBarrier();
        data[t] = tile[t ^ 1];
    }
}
