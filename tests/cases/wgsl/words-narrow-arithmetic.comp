// Arithmetic wraps at its own width, and bitcasts change shapes. A constant can still be set.
//@ has override step
//@ run
//@ input 0x3c80ff01 0x7f0242fe 0xc5813800 0x47ff4680 0x12345678 0x9abcdef0 0x80007fff 0x01fe8003
//@ run 0=-77
//@ input 0x3c80ff01 0x7f0242fe 0xc5813800 0x47ff4680 0x12345678 0x9abcdef0 0x80007fff 0x01fe8003
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 8) in;
layout(constant_id = 0) const int16_t step = int16_t(-300);
const int16_t far = step * int16_t(1000);
layout(binding = 0) readonly buffer Words { uint words[]; };
layout(binding = 1) writeonly buffer Results { ivec4 results[][8]; };
void main() {
    uint i = gl_LocalInvocationIndex, word = words[i];
    i8vec4 a = unpack8(int(word)), b = unpack8(int(words[7u - i])) | int8_t(1);
    u16vec2 c = unpack16(word);
    i16vec2 d = i16vec2(c);
    results[0][i] = ivec4(a * b + a);
    results[1][i] = ivec4(abs(a) / max(b, int8_t(3)));
    results[2][i] = ivec4(u8vec4(a) % u8vec4(b));
    results[3][i] = ivec4(lessThan(a, b)) + 2 * ivec4(lessThan(u8vec4(a), u8vec4(b)));
    results[4][i] = ivec4(c << uint16_t(i), d >> int16_t(i));
    results[5][i] = ivec4(pack32(a.wzyx), pack16(b.xy), pack32(-d), d.x + far);
    f16vec2 halves = uint16BitsToFloat16(c & uint16_t(0xbbff) | uint16_t(0x2000));
    results[6][i] = ivec4(float16BitsToInt16(halves * 2.0hf), i16vec2(halves * 64.0hf));
    switch (int(a.x)) {
    case -1: results[7][i] = ivec4(clamp(d, step, -step), sign(d)); break;
    default: results[7][i] = ivec4(vec4(a) + vec4(u8vec4(b)));
    }
}
