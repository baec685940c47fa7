// Stores in a row to one word become one, in which the last to write a byte wins.
//@ run
//@ input 0x3c80ff01 0x7f0242fe 2 2
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer Given { uint given[]; };
layout(binding = 1) buffer Members { uint8_t first; uint8_t second; uint16_t count; uint8_t chosen[4]; };
layout(binding = 2) buffer Bytes { uint8_t bytes[]; };
layout(binding = 2) buffer Shorts { uint16_t shorts[]; };
layout(binding = 2) buffer Words { uint words[]; };
void main() {
    uint x = given[0], y = given[1], i = given[2] & 3u, j = given[3] & 3u | i;
    first = uint8_t(x);
    second = uint8_t(x);
    first = uint8_t(y);
    count = 1us;
    count = 2us;
    chosen[i] = uint8_t(0x0f);
    chosen[j] = uint8_t(0xf0);
    bytes[1] = uint8_t(0xff);
    words[0] = y;
    shorts[2] = 0xffffus;
    bytes[5] = uint8_t(1);
}
