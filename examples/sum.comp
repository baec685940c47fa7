#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require

// Each workgroup adds up 64 of the first `count` terms.
layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer Terms { uint terms[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };
layout(push_constant) uniform Push { uint count; };

shared uint partial[64];

void main() {
    uint index = gl_GlobalInvocationID.x;
    uint sum = subgroupAdd(index < count ? terms[index] : 0);
    if (subgroupElect()) {
        partial[gl_SubgroupID] = sum;
    }
    barrier();
    if (gl_LocalInvocationIndex == 0) {
        uint total = 0;
        for (uint at = 0; at < gl_NumSubgroups; at++) {
            total += partial[at];
        }
        sums[gl_WorkGroupID.x] = total;
    }
}
