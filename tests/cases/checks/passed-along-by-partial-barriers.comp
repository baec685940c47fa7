// A value goes from one invocation to a third, through two subgroup barriers that the middle one shares.
// workgroups: 1
// Finds: nothing
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
shared uint value;
void main() {
    uint t = gl_LocalInvocationID.x;
    if (t == 0) value = 7;
    if (t < 2) subgroupBarrier();
    if (t == 1 || t == 2) subgroupBarrier();
    if (t == 2) data[0] = value;
}
