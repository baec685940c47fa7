//@ refused derivatives outside a fragment shader
#version 450
#extension GL_NV_compute_shader_derivatives : require
layout(local_size_x = 2, local_size_y = 2) in;
layout(derivative_group_quadsNV) in;
layout(binding = 0, std430) buffer Data { uint w[]; };
void main() { w[gl_LocalInvocationIndex] = uint(dFdx(3.0 * float(gl_LocalInvocationID.x))); }
