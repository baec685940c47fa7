// Many workgroups store the same value in one word of the buffer, again and again.
// workgroups: 9
// Finds: nothing
#version 450
layout(local_size_x = 256) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    for (uint i = 1; i < 4; i++) {
        if (data[i] > 0) data[0] = 1;
    }
}
