// All store one texel, and differ only in components that the image does not have.
// workgroups: 1
// Finds: nothing
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(set = 0, binding = 1, r32ui) uniform uimage2D picture;
void main() {
    imageStore(picture, ivec2(1), uvec4(5, gl_LocalInvocationID.x, 0, 0));
}
