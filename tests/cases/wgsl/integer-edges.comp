// Division, remainders, shifts and bit fields, on negative and extreme operands.
//@ run
//@ input -7 3 0x80000000 31 32 0 -1 0x12345678
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { int a; int b; int low; int last; int all; int zero; int ones; uint bits; int o[]; };
int n = 0;
void put(int x) { o[n++] = x; }
void put(uint x) { put(int(x)); }
void put(ivec2 v) { put(v.x); put(v.y); }
void put(uvec2 v) { put(ivec2(v)); }
void main() {
    put(a / b); put(-a % b); put(uint(a) / uint(b)); put(uint(a) % uint(b)); put(-low); put(abs(low)); put(- -a);
    put(a - (b - last)); put(a / (b * 2)); put(a * -1); put(a - -3); put(low - 1); put(a + (-2147483647 - 1));
    put(a >> b); put(uint(a) >> b); put(b << last); put(ivec2(a, b) << 1u); put(uvec2(bits) >> ivec2(b, last));
    put((a & b) | (last ^ ones) & ~a); put(a << b + 1); put((a << b) + 1); put(1 << last); put(-1 >> b);
    put(sign(a)); put(findMSB(a)); put(findMSB(uint(a))); put(findMSB(ivec2(zero, ones))); put(findLSB(uvec2(zero, low)));
    put(bitCount(a)); put(bitfieldReverse(bits)); put(bitfieldExtract(a, 1, b)); put(bitfieldExtract(bits, zero, all));
    put(bitfieldExtract(a, all, zero)); put(bitfieldInsert(ivec2(a), ivec2(b), 4, 8)); put(bitfieldInsert(bits, 0u, zero, all));
    put(min(a, b)); put(min(uint(a), bits)); put(clamp(ivec2(a, last), -2, b)); put(mix(ivec2(a), ivec2(b), bvec2(a < b, a > b)));
    put(int(uint(a) < bits)); put(ivec2(bvec2(a, zero))); put(int(float(a) / 2.0)); put(uint(float(bits >> 8)));
}
