// Workgroup memory with an initializer needs no clearing.
// workgroups: 2
// Finds: nothing
#version 450
#extension GL_EXT_null_initializer : require
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
shared uint total = {};
void main() {
    atomicAdd(total, 1);
    barrier();
    data[gl_GlobalInvocationID.x] = total;
}
