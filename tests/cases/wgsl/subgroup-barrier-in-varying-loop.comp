// Each subgroup makes its own number of trips, so the workgroup has nowhere to wait.
//@ naga-refuses `subgroups` enable-extension
//@ warns a subgroup barrier is dropped
//@ lacks Barrier
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, std430) buffer Data { uint w[]; };
void main() {
    for (uint trip = 0u; trip <= gl_SubgroupID; trip++) {
        w[gl_LocalInvocationIndex] += 1u;
        subgroupBarrier();
    }
}
