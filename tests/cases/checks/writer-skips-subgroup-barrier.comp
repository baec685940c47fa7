// A subgroup barrier in a branch does not order an invocation that stays outside.
// workgroups: 1
// Finds: data-race
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
shared uint tile[64];
void main() {
    uint t = gl_LocalInvocationID.x;
    tile[t] = data[t]; // here
    if (t % 4 < 2) {
        subgroupBarrier();
        data[t] = tile[t ^ 2]; // here
    }
}
