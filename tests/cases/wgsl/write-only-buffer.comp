// One storage buffer is readonly and one is writeonly, a mode WGSL lacks.
// Right: access modes read and read_write; doubled[i] = 2 * source[i].
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0, std430) readonly buffer In { int source[]; };
layout(set = 0, binding = 1, std430) writeonly buffer Out { int doubled[]; };
void main() { doubled[gl_GlobalInvocationID.x] = 2 * source[gl_GlobalInvocationID.x]; }
//@ has @binding(0) var<storage, read>
//@ has @binding(1) var<storage, read_write>
