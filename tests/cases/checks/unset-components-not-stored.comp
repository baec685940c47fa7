// Leaves unset the components that the image does not have.
// workgroups: 1
// Finds: nothing
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(set = 0, binding = 1, r32ui) uniform uimage2D picture;
void main() {
    uint t = gl_LocalInvocationID.x;
    uvec4 texel;
    texel.x = t;
    imageStore(picture, ivec2(t % 8, t / 8), texel);
}
