// Stores through one view are seen through the others, with atomics, lengths and matrices.
//@ has @group(0) @binding(0) var<storage, read_write>
//@ lacks @binding(3)
//@ has data: array<f16>
//@ reports the views ["Quads", "Words", "Frame"] of @group(0) @binding(0) are now one buffer
//@ run
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Words { uint words[]; };
layout(binding = 0) buffer Quads { vec4 quads[]; };
layout(binding = 0, row_major) buffer Frame { int count; f16vec2 pair; mat3x2 basis; ivec3 rest[]; };
layout(binding = 1) uniform Scalars { float scalars[4]; };
layout(binding = 1) uniform Columns { mat4 columns; };
layout(binding = 2) buffer Halves { float16_t data[]; };
layout(binding = 2) buffer HalfQuads { f16vec4 fours[]; };
void main() {
    quads[1] = columns[2] + scalars[3];
    words[0] = 7u;
    words[20] = uint(atomicMin(count, -5));
    words[21] = atomicAdd(words[0], 9u);
    pair.y = 1.5hf;
    words[22] = words[1] >> 16;
    basis[2] = basis[0] + basis[1].yx;
    rest[3] = ivec3(words.length(), quads.length(), rest.length());
    fours[1] = f16vec4(1.0, 2.0, 3.0, 4.0);
    data[1] = data[6];
}
