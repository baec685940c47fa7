// Reads what another subgroup wrote, with only a subgroup barrier between.
// workgroups: 1
// Finds: data-race
// Says: `tile[32]` (workgroup memory)
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
shared uint tile[64];
void main() {
    uint t = gl_LocalInvocationID.x;
    tile[t] = data[t]; // here
    subgroupBarrier();
    data[t] = tile[t ^ 1] + tile[t ^ 32]; // here
}
