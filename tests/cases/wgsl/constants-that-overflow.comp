// A WGSL compiler rejects each of these if it can work it out, and `let` does not hide them all.
//@ naga-refuses Division by zero
//@ run
//@ input 0 1.5
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { int never; float x; uint o[]; };
const float table[3] = float[](1.0, 1.0 / 0.0, -1.0 / 0.0);
void main() {
    int big = 2147483647, zero = 0, wide = 40, far = 5;
    uint all = 0xffffffffu;
    float huge = 3e38, none = 0.0, minus = -1.0;
    o[0] = uint(big + 1); o[1] = all * all; o[2] = uint(big << 4); o[3] = 0u - all; o[4] = uint(-(-big - 1));
    o[5] = floatBitsToUint(huge * huge); o[6] = floatBitsToUint(table[never + 2]); o[7] = uint(isnan(uintBitsToFloat(all)));
    o[8] = floatBitsToUint(-none); o[9] = floatBitsToUint(3.4028235e38); o[10] = floatBitsToUint(1.1754944e-38);
    o[11] = uint(int(all)); o[12] = uint(x < 1.0 / 0.0); o[13] = floatBitsToUint(-0.0); o[14] = floatBitsToUint(16777217.0 + x);
    if (never != 0) {
        vec3 v = vec3(x);
        o[0] = uint(never / zero + never % zero + (never << wide) + bitfieldExtract(never, 30, far) + clamp(never, far, zero));
        x = sqrt(minus) + log(none) + pow(minus, 0.5) + acos(huge) + x / none + inversesqrt(none) + exp(huge) + atanh(minus);
        x += normalize(vec3(none)).x + v[far] + table[far] + smoothstep(none, none, x) + clamp(x, huge, none) + ldexp(x, big);
        o[1] = packHalf2x16(vec2(huge)) + uint(minus) + uint(int(huge)) + o[zero - 1];
    }
}
