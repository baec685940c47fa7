// Padded 3x3 convolution with bias and hard swish, on channels packed in fours.
#version 450

const int W = 56;
const int H = 56;
const int IN_PACKS = 8;
const int OUT_PACKS = 16;

layout(local_size_x = 8, local_size_y = 4, local_size_z = 2) in;

layout(binding = 0) readonly buffer Bottom { vec4 bottom[]; };
layout(binding = 1) readonly buffer Weights { mat4 weights[]; };
layout(binding = 2) readonly buffer Bias { vec4 bias[]; };
layout(binding = 3) writeonly buffer Top { vec4 top[]; };

vec4 load_padded(int x, int y, int pack) {
    if (x < 0 || x >= W || y < 0 || y >= H) {
        return vec4(0.0);
    }
    // Maps the input from [0, 1] to [-1, 1].
    return bottom[(pack * H + y) * W + x] * 2.0 - 1.0;
}

vec4 hard_swish(vec4 x) {
    return x * clamp(x * (1.0 / 6.0) + 0.5, 0.0, 1.0);
}

void main() {
    // Each invocation makes two pixels of two output packs.
    const int gx = int(gl_GlobalInvocationID.x) * 2;
    const int gy = int(gl_GlobalInvocationID.y);
    const int gz = int(gl_GlobalInvocationID.z) * 2;
    if (gx >= W || gy >= H || gz >= OUT_PACKS) {
        return;
    }

    vec4 sum0 = bias[gz];
    vec4 sum1 = sum0;
    vec4 sum2 = bias[gz + 1];
    vec4 sum3 = sum2;

    int w0 = gz * IN_PACKS * 9;
    int w1 = w0 + IN_PACKS * 9;
    for (int z = 0; z < IN_PACKS; z++) {
        for (int y = 0; y < 3; y++) {
            for (int x = 0; x < 3; x++) {
                const vec4 v0 = load_padded(gx + x - 1, gy + y - 1, z);
                const vec4 v1 = load_padded(gx + x, gy + y - 1, z);
                const mat4 k0 = weights[w0 + x];
                const mat4 k1 = weights[w1 + x];
                sum0 += v0 * k0;
                sum1 += v1 * k0;
                sum2 += v0 * k1;
                sum3 += v1 * k1;
            }
            w0 += 3;
            w1 += 3;
        }
    }

    const int at = (gz * H + gy) * W + gx;
    top[at] = hard_swish(sum0);
    top[at + 1] = hard_swish(sum1);
    top[at + W * H] = hard_swish(sum2);
    top[at + W * H + 1] = hard_swish(sum3);
}
