// Counts in workgroup memory, and then adds the counts to those in the buffer, all with atomics.
// workgroups: 7
// Finds: nothing
#version 450
layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
shared uint bins[8];
void main() {
    uint t = gl_LocalInvocationID.x;
    if (t < 8) bins[t] = 0;
    barrier();
    atomicAdd(bins[data[8 + gl_GlobalInvocationID.x] % 8], 1);
    barrier();
    if (t < 8) atomicAdd(data[t], bins[t]);
}
