// An array of buffers is unrolled, and an index that is not a constant chooses among them.
//@ reports element 2 of @group(0) @binding(1)
//@ run
//@ input 2 1
//@ expect 2 1 1001.0 634002.0 633005.0 1024 9.0
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Out { int i; int j; float a; float b; float c; int count; float d; };
layout(binding = 1, std430) buffer Part { float values[]; } parts[3];
void main() {
    a = parts[0].values[1];
    b = parts[i].values[i];
    c = parts[j].values[5];
    count = parts[j].values.length();
    parts[i].values[7] = 9.0;
    d = parts[2].values[7];
}
