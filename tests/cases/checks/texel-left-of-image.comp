// Reads the texel to the left, also in the first column.
// workgroups: 1
// Finds: out-of-bounds
// Says: texel [-1, 0] is outside `picture` (binding 0:1), whose size is 8x8
// Says: 8 times
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(set = 0, binding = 1, r32ui) uniform uimage2D picture;
void main() {
    uint t = gl_LocalInvocationID.x;
    data[t] = imageLoad(picture, ivec2(t % 8, t / 8) - ivec2(1, 0)).x; // here
}
