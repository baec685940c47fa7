// A shift by 32 is made, and a mask of zero then clears all of it.
// workgroups: 1
// Finds: nothing
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint t = gl_LocalInvocationID.x, amount = t % 32;
    data[t] = (t << amount) | ((t >> (32 - amount)) & (amount == 0 ? 0u : ~0u));
}
