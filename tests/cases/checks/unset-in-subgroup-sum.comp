// One invocation brings an unset value to a sum that another stores.
// workgroups: 1
// Finds: uninitialized
// Says: invocation [32, 0, 0]
// Says: 1 time
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint t = gl_LocalInvocationID.x;
    uint value;
    if (t != 40) value = t;
    uint sum = subgroupAdd(value);
    if (subgroupElect()) data[t] = sum; // here
}
