// Each invocation owns bytes of words that others read and write. A whole word is one store.
//@ has atomicAnd(
//@ has atomicStore(
//@ run
//@ input 0x3c80ff01 0x7f0242fe 0xc5813800 0x47ff4680 0x12345678 0x9abcdef0 0x80007fff 0x01fe8003
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 64) in;
struct Cell { int8_t low; uint8_t high; float16_t weight; int16_t count; };
layout(binding = 0) buffer Bytes { uint8_t bytes[]; };
layout(binding = 1) buffer Cells { Cell cells[]; };
layout(binding = 2) buffer Pixels { i8vec4 pixels[]; };
void main() {
    uint i = gl_LocalInvocationIndex;
    uint8_t old = bytes[i];
    bytes[i] = old * uint8_t(3) + uint8_t(i);
    cells[i].low -= int8_t(old);
    cells[i].weight = float16_t(i) * 0.25hf;
    cells[i].count = cells[i].count / int16_t(-3) + int16_t(cells[i].low);
    pixels[i] = pixels[i].wzyx - int8_t(old);
    pixels[64u + i / 4u][i % 4u] = int8_t(i * 5u);
}
