// Only the first subgroup finishes a sum. Its barriers move out of the branches, to where all can wait.
//@ naga-refuses `subgroups` enable-extension
//@ has workgroupBarrier();
//@ lacks textureBarrier
//@ run
//@ input 0 1 2 3
//@ expect 6 1 2 3 7 7 9 9
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, std430) buffer Data { uint w[]; };
shared uint cell[4];
void main() {
    uint lane = gl_SubgroupInvocationID;
    if (gl_SubgroupID != 0u) {
        w[8u + gl_LocalInvocationIndex] = 0u;
    } else if (lane < 4u) {
        uint own = w[lane];
        cell[lane] = own;
        subgroupBarrier();
        uint sum = cell[0] + cell[1] + cell[2] + cell[3];
        subgroupBarrier();
        cell[lane] = sum + own;
        subgroupBarrier();
        w[4u + lane] = cell[lane | 1u];
        if (lane == 0u) w[0] = sum;
    }
}
