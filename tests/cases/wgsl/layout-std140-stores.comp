// Stores to a std140 storage buffer land at their strides, and leave the padding as it is.
//@ run
//@ input 1 2
#version 450
layout(local_size_x = 1) in;
struct Item { float a; vec2 pair[2]; mat2 turn; vec3 three; };
layout(binding = 0, std430) buffer Index { int i; int j; int count; };
layout(binding = 1, std140) buffer Data { float scalars[3]; mat3x2 wide; Item one; Item items[]; };
void main() {
    scalars = float[](-1.0, -2.0, -3.0);
    scalars[j] += 0.5;
    wide = mat3x2(-4, -5, -6, -7, -8, -9);
    wide[j] = wide[i].yx;
    wide[i][i] = -10.0;
    items[j] = one;
    items[i].turn[i].x = -11.0;
    items[0].pair = vec2[](vec2(-12), vec2(-13));
    one.three.zx = vec2(-14, -15);
    count = items.length();
}
