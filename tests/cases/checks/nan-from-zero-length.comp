// Normalises a vector of no length, and the NaN goes on through other arithmetic.
// workgroups: 1
// Finds: nan
// Says: a NaN or an infinity reaches the buffer `Data`
// Says: 1 time
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint counts[64]; float results[]; };
shared float shades[64];
void main() {
    uint t = gl_LocalInvocationID.x;
    vec2 direction = normalize(vec2(counts[t], 0)); // here
    shades[t] = direction.x * 0.5 + 0.5;
    barrier();
    results[t] = shades[63 - t] * 2.0; // here
}
