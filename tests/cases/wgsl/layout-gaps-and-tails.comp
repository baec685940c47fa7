// Offsets with gaps, a scalar in a vec3's tail, and structs whose size is not WGSL's.
//@ run
//@ input 1
#version 450
layout(local_size_x = 1) in;
struct Small { float x; };
struct Three { vec3 v; };
layout(binding = 0, std430) buffer Out {
    int i; layout(offset = 20) float a; layout(offset = 48) vec3 v; float w; layout(offset = 100) Small s;
    layout(align = 64) vec2 far; float o[];
};
layout(binding = 1, std140) uniform In {
    layout(offset = 12) float lead; Small one; float next; Small many[2]; Three three; float after;
    layout(offset = 256) ivec2 late;
};
void main() {
    a = lead; v = three.v; w = next; s = many[i]; far = intBitsToFloat(late);
    o[0] = one.x; o[1] = after; o[2] = float(o.length());
}
