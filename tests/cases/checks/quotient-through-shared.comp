// A quotient by zero passes through workgroup memory to another invocation.
// workgroups: 1
// Finds: undefined-result
// Says: division by zero
// Says: invocation [63, 0, 0]
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
shared uint means[64];
void main() {
    uint t = gl_LocalInvocationID.x;
    means[t] = 1000 / data[t]; // here
    barrier();
    data[t] = means[63 - t]; // here
}
