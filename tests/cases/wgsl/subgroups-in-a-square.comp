// For wgpu the workgroup becomes one row, and each invocation keeps its ids and the size that it reads.
//@ naga-refuses `subgroups` enable-extension
//@ run
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 4, local_size_y = 3, local_size_z = 2) in;
layout(binding = 0, std430) buffer Out { uvec4 o[24][2]; };
uvec3 place() { return gl_GlobalInvocationID + gl_WorkGroupSize; }
void main() {
    o[gl_LocalInvocationIndex][0] = uvec4(gl_LocalInvocationID, gl_SubgroupInvocationID);
    o[gl_LocalInvocationIndex][1] = uvec4(place(), subgroupElect());
}
