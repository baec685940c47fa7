// Infinities are made on purpose, and none reaches the buffer.
// workgroups: 1
// Finds: nothing
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint counts[64]; float results[]; };
void main() {
    uint t = gl_LocalInvocationID.x;
    float inverse = 1.0 / float(counts[t]);
    results[t] = exp(-inverse) + min(inverse, 1.0) + (isinf(inverse) ? 0.0 : inverse);
}
