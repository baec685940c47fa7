// Only workgroup memory can have an override as its length, so COUNT keeps its default.
//@ reports specialization constant 0 has no override
//@ has @id(1)
//@ run
//@ run 1=3
#version 450
layout(local_size_x = 1) in;
layout(constant_id = 0) const int COUNT = 3;
layout(constant_id = 1) const int SCALE = 2;
layout(binding = 0, std430) buffer Out { float o[]; };
layout(binding = 1, std140) uniform In { vec4 lights[COUNT]; };
void main() {
    float kept[COUNT + 1];
    for (int k = 0; k < COUNT; k++) kept[k + 1] = lights[k].y * float(SCALE);
    for (int k = 1; k < kept.length(); k++) o[k] = kept[k];
}
