// Each result is used only where it is defined, and WebGPU works all of them out.
//@ run
//@ input 0 0 0 0
//@ expect 99 0 0 0
//@ run 1=4 3=-4
//@ expect 16 0 536870912 4
//@ run 1=40 3=-1
//@ input 0 0 0 0
//@ expect 1 24 0 0
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { uint w[]; };
layout(constant_id = 0) const uint TOTAL = 64u;
layout(constant_id = 1) const uint PARTS = 0u;
layout(constant_id = 2) const int LEAST = -2147483647 - 1;
layout(constant_id = 3) const int STEP = 0;
void main() {
    if (PARTS != 0u) { w[0] = TOTAL / PARTS; w[1] = TOTAL % PARTS; } else w[0] = 99u;
    if (STEP < -1) { w[2] = uint(LEAST / STEP); w[3] = uint(LEAST % STEP) + (TOTAL >> PARTS); }
}
