// One workgroup tests a flag and raises it, and a far one raises it with the same value.
// workgroups: 40
// Finds: data-race
#version 450
layout(local_size_x = 128) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i == 0 && data[0] == 0) data[0] = 1; // here
    if (i == 5000) data[0] = 1; // here
}
