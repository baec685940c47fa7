// The float functions that WGSL lacks, or spells in another way.
//@ tolerance 1e-5
//@ run
//@ input -5.5 2.0 0.3 2.5 inf -inf nan 0.0
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { vec4 v; vec4 odd; vec4 o[]; };
int n = 0;
void put(vec4 x) { o[n++] = x; }
void put(mat4 m) { for (int k = 0; k < 4; k++) put(m[k]); }
void main() {
    put(mod(v, v.y)); put(mod(v, -v.wzyx)); put(vec4(isnan(odd))); put(vec4(isinf(odd))); put(vec4(isnan(v.x), isinf(odd.y), 0, 0));
    vec4 whole; ivec4 exponent;
    put(modf(v, whole)); put(whole); put(frexp(v, exponent)); put(vec4(exponent)); put(ldexp(v, exponent));
    put(vec4(modf(v.x, whole.y), whole.y, frexp(v.w, exponent.z), exponent.z));
    put(mat4(inverse(mat2(v)))); put(mat4(inverse(mat3(v.xyz, v.wxy, v.zwx))));
    put(inverse(mat4(v, v.yxwz, v.zwyx * 2.0, v.wzxy + 1.0))); put(mat4(outerProduct(v.xyz, v.zw)));
    put(mat4(matrixCompMult(mat2(v), mat2(v.wzyx)) / v.y - mat2(v.x))); put(mat4(-mat2(v) / mat2(v.yzwx)));
    put(roundEven(v)); put(sign(v)); put(fract(v)); put(step(0.3, v)); put(smoothstep(0.0, 3.0, v)); put(mix(v, v.wzyx, 0.25));
    put(smoothstep(3.0, 0.0, v)); put(clamp(v, -1.0, v.y)); put(atan(v, v.yzwx) * 0.01); put(fma(v, v, v));
    put(vec4(normalize(v.x), reflect(v.y, 1.0), refract(0.5, -1.0, v.z), faceforward(v.x, v.y, v.z)));
    put(vec4(length(v.x), distance(v.x, v.y), dot(v.x, v.y), determinant(mat2(v))));
    put(vec4(unpackHalf2x16(packHalf2x16(v.xy)), unpackSnorm2x16(packSnorm2x16(v.xz)))); put(unpackUnorm4x8(packUnorm4x8(v)));
    put(vec4(v.x - (v.y - v.z), v.x / (v.y / v.w), -(-v.x), -(v.x + v.y)));
}
