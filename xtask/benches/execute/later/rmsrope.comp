// Residual add, RMS normalisation and rotary position embedding, one token per workgroup.
#version 450
#extension GL_EXT_control_flow_attributes : require

const uint THREADS = 256;
const uint COLS = 4096;
const uint HEAD = 128;
const uint CONTEXT = 256;
const float EPS = 1e-5;
const float FREQ_BASE = 10000.0;

layout(local_size_x = THREADS) in;

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) readonly buffer Residual { float residual[]; };
layout(binding = 2) readonly buffer Gain { float gain[]; };
layout(binding = 3) readonly buffer Positions { uint positions[]; };
layout(binding = 4) writeonly buffer D { float dst[]; };

shared float sums[THREADS];

void main() {
    const uint tid = gl_LocalInvocationID.x;
    const uint token = gl_WorkGroupID.x;
    const uint base = token * COLS;

    float sum = 0.0;
    for (uint col = tid; col < COLS; col += THREADS) {
        const float value = x[base + col] + residual[base + col];
        sum += value * value;
    }
    sums[tid] = sum;
    barrier();

    [[unroll]] for (uint s = THREADS / 2; s > 0; s >>= 1) {
        if (tid < s) {
            sums[tid] += sums[tid + s];
        }
        barrier();
    }
    const float scale = inversesqrt(sums[0] / float(COLS) + EPS);
    const float position = float(positions[token] % CONTEXT);

    // Element i of a head turns with element i + HEAD / 2.
    for (uint pair = tid; pair < COLS / 2; pair += THREADS) {
        const uint i = pair % (HEAD / 2);
        const uint c0 = pair / (HEAD / 2) * HEAD + i;
        const uint c1 = c0 + HEAD / 2;
        const float x0 = (x[base + c0] + residual[base + c0]) * scale * gain[c0];
        const float x1 = (x[base + c1] + residual[base + c1]) * scale * gain[c1];

        const float theta = position * pow(FREQ_BASE, -2.0 * float(i) / float(HEAD));
        const float c = cos(theta);
        const float s = sin(theta);
        dst[base + c0] = x0 * c - x1 * s;
        dst[base + c1] = x0 * s + x1 * c;
    }
}
