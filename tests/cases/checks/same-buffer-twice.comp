// Two blocks name one buffer, and the shader reads through one what a neighbour writes through the other.
// workgroups: 1
// Finds: data-race
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(set = 0, binding = 0) readonly buffer Pairs { uvec2 pairs[]; };
void main() {
    uint t = gl_LocalInvocationID.x;
    uint sum = pairs[t / 2].x; // here
    data[t] = sum + 1; // here
}
