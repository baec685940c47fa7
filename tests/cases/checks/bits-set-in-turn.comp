// Fills a word that starts unset one byte at a time, in a variable and in workgroup memory.
// workgroups: 1
// Finds: nothing
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
shared uint words[16];
void main() {
    uint t = gl_LocalInvocationID.x, shift = t % 4 * 8;
    uint word;
    for (int i = 0; i < 3; i++) word = bitfieldInsert(word, t + i, 8 * i, 8);
    atomicAnd(words[t / 4], ~(255 << shift));
    atomicOr(words[t / 4], t << shift);
    barrier();
    data[t] = (word << 8) + words[t % 16];
}
