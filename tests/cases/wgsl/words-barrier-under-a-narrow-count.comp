// The count shares its word with bytes that are stored, so its load is atomic. It still decides a barrier.
//@ has broadcast = atomicLoad(
//@ has workgroupUniformLoad(&broadcast)
//@ run
//@ input 0x3c80ff03
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Row { uint8_t rounds; uint8_t sums[]; };
shared uint tile[64];
void main() {
    uint i = gl_LocalInvocationIndex, sum = 0u;
    for (uint k = 0u; k <= (rounds & 7u); k++) {
        tile[i] = i + k;
        barrier();
        sum += tile[63u - i];
        barrier();
    }
    sums[i] = uint8_t(sum);
}
