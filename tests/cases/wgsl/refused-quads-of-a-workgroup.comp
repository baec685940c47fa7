// The mode makes quads of 2 by 2 invocations, and WGSL does not say which ones make a quad.
//@ refused DerivativeGroupQuadsKHR
#version 450
#extension GL_NV_compute_shader_derivatives : require
#extension GL_KHR_shader_subgroup_quad : require
layout(local_size_x = 4, local_size_y = 2) in;
layout(derivative_group_quadsNV) in;
layout(binding = 0, std430) buffer Data { uint w[]; };
void main() { w[gl_LocalInvocationIndex] = subgroupQuadSwapVertical(gl_LocalInvocationIndex); }
