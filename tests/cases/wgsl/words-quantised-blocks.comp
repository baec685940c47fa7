// Blocks of 18 bytes, seen as bytes and as shorts, which become one array of words.
//@ has words: array<u32>
//@ lacks atomic
//@ reports are now one buffer
//@ run
//@ input 0x3c80ff01 0x7f0242fe 0xc5813800 0x47ff4680 0x12345678 0x9abcdef0 0x80007fff 0x01fe8003 0x38001234 0x0f1e2d3c
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 8) in;
struct Block { float16_t scale; uint8_t quants[16]; };
struct Packed { float16_t scale; uint16_t quants[8]; };
layout(binding = 0) readonly buffer Bytes { Block data[]; };
layout(binding = 0) readonly buffer Shorts { Packed packed[]; };
layout(binding = 1) writeonly buffer Results { vec4 results[]; };
shared int8_t levels[16];
void main() {
    uint i = gl_LocalInvocationIndex, block = i / 4u;
    levels[i] = int8_t(i * 37u);
    levels[i + 8u] = -int8_t(i * 19u);
    barrier();
    uint8_t quant = data[block].quants[i];
    u8vec2 pair = unpack8(packed[block].quants[i]);
    results[i] = float(data[block].scale) * vec4(levels[quant & 15u], levels[quant >> 4], pair);
}
