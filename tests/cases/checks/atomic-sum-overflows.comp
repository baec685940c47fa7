// Finite terms add up to an infinity in the buffer.
// workgroups: 1
// Finds: nan
#version 450
#extension GL_EXT_shader_atomic_float : require
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { float total; };
void main() {
    atomicAdd(total, 3e38); // here
}
