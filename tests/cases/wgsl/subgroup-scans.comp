// Scans, clusters and rotations, for each type. The first six rows skip some lanes.
//@ naga-refuses `subgroups` enable-extension
//@ run
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_rotate : require
layout(local_size_x = 24) in;
layout(binding = 0, std430) buffer Out { uvec4 o[24][7]; };
void main() {
    uint id = gl_LocalInvocationIndex, u = (id * 2654435761u) ^ 0x9e37u;
    int i = int(u);
    float f = float(i >> 20);
    bool odd = (u & 64u) != 0u;
    if (id % 3u != 0u && id != 10u) {
        o[id][0] = uvec4(subgroupInclusiveMin(u), subgroupExclusiveMin(u), subgroupInclusiveMax(u), subgroupExclusiveAnd(u));
        o[id][1] = uvec4(subgroupExclusiveMin(ivec2(i, -i)), subgroupExclusiveMax(i), subgroupInclusiveXor(i));
        o[id][2] = floatBitsToUint(vec4(subgroupExclusiveMax(vec2(f, -f)), subgroupExclusiveMin(f), subgroupInclusiveMin(f)));
        o[id][3] = uvec4(subgroupExclusiveAnd(odd), subgroupInclusiveOr(odd), subgroupExclusiveXor(bvec2(odd, true)));
        o[id][4] = uvec4(subgroupClusteredAdd(u, 4u), subgroupClusteredMul(u, 2u), subgroupClusteredMin(i, 4u), subgroupClusteredOr(u, 1u));
        o[id][5] = uvec4(int(subgroupClusteredAdd(f, 2u)), subgroupClusteredAnd(odd, 2u), subgroupExclusiveOr(u), subgroupClusteredMax(u, 4u));
    }
    o[id][6] = uvec4(subgroupRotate(u, 3u), subgroupClusteredRotate(u, 5u, 4u), subgroupClusteredRotate(odd, 1u, 2u), 0u);
}
