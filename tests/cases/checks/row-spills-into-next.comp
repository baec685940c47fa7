// An index passes its own row, and stays inside the whole array.
// workgroups: 1
// Finds: out-of-bounds
// Says: index 16 is outside `tile[0]` (workgroup memory), whose length is 16
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
shared uint tile[4][16];
void main() {
    uint t = gl_LocalInvocationID.x;
    tile[t / 16][t % 16] = t;
    barrier();
    data[t] = tile[t / 32][t % 17]; // here
}
