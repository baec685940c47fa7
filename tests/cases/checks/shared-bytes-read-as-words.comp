// Sets workgroup memory byte by byte through one block, and reads it through another.
// workgroups: 1
// Finds: nothing
#version 450
#extension GL_EXT_shared_memory_block : require
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
shared Bytes { uint8_t bytes[64]; };
shared Words { uint words[16]; };
void main() {
    uint t = gl_LocalInvocationID.x;
    bytes[t] = uint8_t(t);
    barrier();
    data[t] = words[t % 16];
}
