// Reads a word that another invocation sets later, which is one fault and not two.
// workgroups: 1
// Finds: data-race
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
shared uint level;
void main() {
    uint t = gl_LocalInvocationID.x;
    if (t != 9) data[t] = level; // here
    if (t == 9) level = 2; // here
}
