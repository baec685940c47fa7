// An exclusive scan of maxima, which shuffles can make.
//@ naga-refuses `subgroups` enable-extension
//@ run
//@ input 0 1 2 3
//@ expect 0 9 9 9
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 4) in;
layout(set = 0, binding = 0, std430) buffer Data { uint w[]; };
void main() { uint me = gl_LocalInvocationIndex; w[me] = subgroupExclusiveMax(9u - w[me]); }
