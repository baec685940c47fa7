// Overrides of every type, and the expressions that glslang makes of them.
//@ run
//@ run 0=false 1=-9 2=4000000000 3=0.25
#version 450
layout(local_size_x = 2, local_size_x_id = 4) in;
layout(constant_id = 0) const bool FANCY = true;
layout(constant_id = 1) const int BIAS = 5;
layout(constant_id = 2) const uint MASK = 6u;
layout(constant_id = 3) const float GAIN = 1.5;
const int MIXED = FANCY ? BIAS / 2 : -BIAS >> 1;
const uint WRAPPED = MASK * 3u - 20u + uint(BIAS);
// With a comparison on the right of `||`, glslang writes a branch and an invalid module.
const bool WIDE = MASK > 7u, BIASED = BIAS != 0;
const bool STRONG = WIDE && BIASED;
const bool BOTH = !FANCY || STRONG;
const ivec3 TRIPLE = ivec3(BIAS, 2, MIXED) * ivec3(3);
const ivec2 SWAPPED = TRIPLE.zx;
const uint SHIFTED = MASK << 4 | gl_WorkGroupSize.x;
layout(binding = 0, std430) buffer Out { ivec4 a; ivec4 b; vec2 c; };
void main() {
    a = ivec4(MIXED, WRAPPED, BOTH, SHIFTED);
    b = ivec4(SWAPPED, TRIPLE.y, 100 / BIAS + int(MASK + MASK));
    c = vec2(GAIN, GAIN * float(BIAS));
}
