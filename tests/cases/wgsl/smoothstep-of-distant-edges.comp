// A WGSL compiler rejects constant edges whose difference overflows, even in code that never runs.
//@ has runtime_
//@ run
//@ input 0 0
//@ expect 0 7
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { uint never; uint w[]; };
void main() {
    w[0] = 7u;
    if (never != 0u) w[1] = uint(smoothstep(-3e38, 3e38, float(never)));
}
