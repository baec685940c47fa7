// The first and the last of many workgroups store other values in one word.
// workgroups: 40
// Finds: data-race
// Says: workgroup [39, 0, 0]
#version 450
layout(local_size_x = 128) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    if (gl_GlobalInvocationID.x % 5000 == 0) data[7] = gl_WorkGroupID.x; // here
}
