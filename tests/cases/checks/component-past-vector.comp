// Chooses the fourth component of three.
// workgroups: 1
// Finds: out-of-bounds
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint t = gl_LocalInvocationID.x;
    data[t] = (uvec3(t) + uvec3(1, 2, 3))[t % 4]; // here
}
