// The last vector starts in the buffer and ends outside it.
// workgroups: 1
// Finds: out-of-bounds
// Says: `vectors[63]` (binding 0:0) is at bytes 1012..1028, outside its buffer of 1024 bytes
#version 450
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, scalar) buffer Data { uint count; uvec4 vectors[]; };
void main() {
    vectors[gl_LocalInvocationID.x] = uvec4(1); // here
}
