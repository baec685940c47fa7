// A scalar layout puts a member right after a struct's last byte, before WGSL's struct would end.
//@ run
//@ input 1.5 0x42004000 0 0 2.5 0x45004400 1
//@ expect 2.5 0x42004400 1.5 0x00004000 2.5 0x45004400 1 13.5
#version 450
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 1) in;
struct S { float a; float16_t b; };
layout(scalar, binding = 0) buffer Data { S one; float16_t next; S two[2]; float16_t after; int i; float sum; };
void main() {
    sum = one.a + float(next) + float(two[i].b) + float(after);
    two[i - 1] = one;
    one = two[1];
}
