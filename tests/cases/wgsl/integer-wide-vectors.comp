// Carries, borrows and wide multiplies of vectors, signed too.
//@ run
//@ input -1 0x80000000 0x12345678 0 -1 0x80000000 0xfedcba98 5
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { uvec4 a; uvec4 b; uvec4 o[8]; ivec4 s[4]; };
void main() {
    o[0] = uaddCarry(a, b, o[1]);
    o[2] = usubBorrow(a, b, o[3]);
    umulExtended(a, b, o[4], o[5]);
    imulExtended(ivec4(a), ivec4(b.yzwx), s[0], s[1]);
    imulExtended(int(a.x), -3, s[2].x, s[2].y);
    o[6].x = uaddCarry(0xffffffffu, 2u, o[6].y);
    umulExtended(0xffffffffu, 0xffffffffu, o[7].x, o[7].y);
    a.x = uaddCarry(a.x, a.x, a.y);
}
