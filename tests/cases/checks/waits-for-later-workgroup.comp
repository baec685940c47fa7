// Each workgroup waits for the one after it, so all are under way at once.
// workgroups: 5
// Finds: nothing
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) coherent buffer Data { uint flags[5]; uint results[]; };
void main() {
    uint group = gl_WorkGroupID.x;
    uint later = 0;
    if (group + 1 < gl_NumWorkGroups.x) {
        while (atomicOr(flags[group + 1], 0) != 999) {}
        memoryBarrierBuffer();
        later = results[group + 1];
    }
    results[group] = later + 1;
    memoryBarrierBuffer();
    atomicExchange(flags[group], 999);
}
