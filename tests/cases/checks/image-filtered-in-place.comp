// Reads the texel that a neighbour writes.
// workgroups: 1
// Finds: data-race
// Says: texel [0, 0] of `picture`
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(set = 0, binding = 1, r32ui) uniform uimage2D picture;
void main() {
    ivec2 at = ivec2(gl_LocalInvocationID.x % 8, gl_LocalInvocationID.x / 8);
    uint left = imageLoad(picture, ivec2(max(at.x - 1, 0), at.y)).x; // here
    imageStore(picture, at, uvec4(left + 1)); // here
}
