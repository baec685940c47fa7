// All read one word, and the first of them then overwrites it.
// workgroups: 1
// Finds: data-race
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
shared uint level;
void main() {
    uint t = gl_LocalInvocationID.x;
    if (t == 0) level = 1;
    barrier();
    data[t] = level; // here
    subgroupBarrier();
    if (t == 0) level = 2; // here
}
