// Arithmetic on a float override overflows, in branches that are not taken.
//@ run
//@ expect 7
//@ run 0=3
//@ expect 9
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { uint w[]; };
layout(constant_id = 0) const float FAR = 1e30;
void main() {
    w[0] = 7u;
    if (FAR < 1e10) w[0] = uint(FAR * FAR);
    if (FAR < 0.0) w[1] = 5u / uint(FAR < 1.0 && -FAR > 2.0);
}
