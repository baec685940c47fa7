// Neither immediate data nor naga's uniform buffers can hold these arrays.
//@ lacks requires
//@ has weight_3: f32
#version 450
layout(local_size_x = 1) in;
struct Tap { vec2 at; uint kind; };
layout(push_constant) uniform Push { float weight[4]; Tap taps[2]; layout(row_major) mat2 turn; } p;
layout(binding = 0) buffer Out { float o[]; };
void main() {
    int i = int(o[0]);
    o[1] = p.weight[1] + p.weight[i];
    o[2] = p.taps[i].at.y + (p.turn * p.taps[1].at)[i];
}
