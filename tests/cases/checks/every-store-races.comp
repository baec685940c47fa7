// All invocations store their own numbers in one word, more often than is counted.
// workgroups: 1000
// Finds: data-race
// Says: at least 100
#version 450
layout(local_size_x = 256) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    data[0] = gl_GlobalInvocationID.x; // here
}
