// Fills three bytes of a word that starts unset, and stores all four.
// workgroups: 1
// Finds: uninitialized
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint t = gl_LocalInvocationID.x;
    uint word;
    for (int i = 0; i < 3; i++) word = bitfieldInsert(word, t + i, 8 * i, 8);
    data[t] = word; // here
}
