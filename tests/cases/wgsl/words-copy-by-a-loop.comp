// An array too long to copy part by part, in a buffer that has a second view.
//@ run
//@ input 5 6 7
//@ expect 5 9 7
#version 450
layout(local_size_x = 1) in;
struct Row { uint v[40]; };
layout(binding = 0, std430) buffer Rows { Row rows[]; };
layout(binding = 0, std430) buffer Words { uint words[]; };
void main() {
    rows[1] = rows[0];
    words[41] = 9u;
    rows[0] = rows[1];
}
