// The operations on ballots that WGSL lacks, and those that it has.
//@ naga-refuses `subgroups` enable-extension
//@ run
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_quad : require
layout(local_size_x = 16) in;
layout(binding = 0, std430) buffer Out { uvec4 o[16][7]; };
void main() {
    uint id = gl_LocalInvocationIndex, lane = gl_SubgroupInvocationID;
    uvec4 odd = subgroupBallot(id % 3u == 1u);
    o[id][0] = uvec4(subgroupBallotBitCount(odd), subgroupBallotInclusiveBitCount(odd), subgroupBallotExclusiveBitCount(odd), odd.x);
    o[id][1] = uvec4(subgroupBallotFindLSB(odd), subgroupBallotFindMSB(odd), subgroupInverseBallot(odd), subgroupBallotBitExtract(odd, 2u));
    o[id][2] = uvec4(subgroupAllEqual(id / 8u), subgroupAllEqual(vec2(1, id)), subgroupAllEqual(id < 99u), subgroupElect());
    o[id][3] = uvec4(subgroupInclusiveAdd(id), subgroupExclusiveMul(id + 1u), subgroupMin(3 - int(id)), subgroupXor(id > 2u));
    o[id][4] = uvec4(subgroupShuffleXor(id, 1u), subgroupBroadcast(id, 2u), subgroupQuadSwapVertical(id), subgroupBroadcastFirst(id > 3u));
    o[id][5] = uvec4(gl_SubgroupEqMask.x, gl_SubgroupLtMask.x, gl_SubgroupGeMask.x, gl_SubgroupGtMask.x ^ gl_SubgroupLeMask.y);
    if (lane > 1u) o[id][6].x = subgroupAdd(id);
}
