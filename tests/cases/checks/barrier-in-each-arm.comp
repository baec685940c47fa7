// Each half of the workgroup has a barrier of its own, and the race that follows is no second fault.
// workgroups: 1
// Finds: divergent-barrier
// Says: only 32 of a workgroup's 64 invocations
// Says: invocation [32, 0, 0] of workgroup [0, 0, 0] does not
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
shared uint tile[64];
void main() {
    uint t = gl_LocalInvocationID.x;
    if (t < 32) {
        tile[t] = 1;
        barrier(); // here
        data[t] = tile[t + 32];
    } else {
        tile[t] = 2;
        barrier();
    }
}
