// A global that only some invocations set ends a loop.
// workgroups: 1
// Finds: uninitialized
// Says: `rounds` has not been set, and decides a branch
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
uint rounds;
void main() {
    uint t = gl_LocalInvocationID.x;
    if (t > 0) rounds = 2;
    for (uint i = 0; i < rounds; i++) data[t]++; // here
}
