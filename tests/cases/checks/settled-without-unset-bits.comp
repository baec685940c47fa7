// A sum, a comparison and a vote are each settled by what is set.
// workgroups: 1
// Finds: nothing
#version 450
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint t = gl_LocalInvocationID.x;
    uint word;
    bool vote;
    if (t % 32 == 3) vote = true;
    if ((word | 1) != 0 && subgroupAny(vote)) data[t] = ((word << 8) + t) & 255;
}
