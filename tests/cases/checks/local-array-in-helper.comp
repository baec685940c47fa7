// A helper that is called from two places indexes past a local array.
// workgroups: 1
// Finds: out-of-bounds
// Says: index 3 is outside `weights`, whose length is 3
// Says: in `pick`
// Says: called from local-array-in-helper.comp:15 in `twice`
// Says: 48 times
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
uint pick(uint index) {
    uint weights[3] = uint[](index, 2, 3);
    return weights[index]; // here
}
uint twice(uint index) { return pick(index) + pick(index + 1); }
void main() {
    uint t = gl_LocalInvocationID.x;
    data[t] = twice(t % 4);
}
