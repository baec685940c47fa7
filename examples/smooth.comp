#version 450
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Data { float values[]; };
shared float tile[8];

// Replaces each value with the mean of itself and its left neighbour.
void main() {
    uint i = gl_LocalInvocationID.x;
    tile[i] = values[i];
    barrier();
    float left = tile[max(i, 1) - 1];
    values[i] = (left + tile[i]) / 2.0;
}
