// Blocks of 70 bytes are copied whole, by loops, and every other one starts inside a word.
//@ run
//@ input 0x3c80ff01 0x7f0242fe 0xc5813800 0x47ff4680 0x12345678 0x9abcdef0 0x80007fff 0x01fe8003
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 4) in;
struct Block { uint8_t low[48]; i8vec2 scales[9]; u8vec2 pair; uint16_t sum; };
layout(binding = 0) readonly buffer Sources { Block sources[]; };
layout(binding = 1) buffer Targets { Block targets[]; };
Block summed(Block block, inout uint8_t seed) {
    for (uint8_t i = uint8_t(0); i < uint8_t(48); i++) {
        block.sum += block.low[i];
        seed ^= block.low[i] << 1;
    }
    block.scales[seed % uint8_t(9)] = i8vec2(-3, seed);
    return block;
}
void main() {
    uint i = gl_LocalInvocationIndex;
    uint8_t seed = uint8_t(250u + 2u * i);
    targets[3u - i] = summed(sources[i], seed);
}
