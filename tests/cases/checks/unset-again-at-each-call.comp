// A local of a function that is called in a loop keeps nothing from the call before.
// workgroups: 1
// Finds: uninitialized
// Says: `kept[1]` (in `remembered`)
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
uint remembered(uint round) {
    uint kept[2];
    if (round == 0) kept[1] = 5;
    kept[0] = round;
    return kept[min(round + 1, 1)];
}
void main() {
    uint t = gl_LocalInvocationID.x;
    for (uint round = 0; round < 2; round++) data[t] += remembered(round); // here
}
