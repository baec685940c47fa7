// One workgroup reads a word before a barrier, and then two store one value in it.
// workgroups: 2
// Finds: data-race
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    if (gl_WorkGroupID.x == 0) data[1] = data[0]; // here
    memoryBarrierBuffer();
    barrier();
    data[0] = 9; // here
}
