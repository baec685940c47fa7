// 16-bit floats in buffers, in arithmetic and in conversions.
//@ has enable f16;
//@ run
//@ input 0x40003c00 0x44004200 0xc5003800 0x47004600
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { f16vec4 a; f16vec3 b; float16_t c; f16mat2 m; float16_t list[4]; float f; uint bits; };
void main() {
    m = f16mat2(a.xy, b.xy) * c;
    list = float16_t[](dot(a.xyz, b), mod(b.y, a.z), max(c, 65504.0hf), float16_t(f));
    f = float(m[1].y);
    bits = packFloat2x16(a.wz * 0.5hf);
}
