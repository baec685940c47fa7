// Causal grouped-query attention with an online softmax, eight query rows per workgroup.
#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_arithmetic : require

const uint SEQ = 256;
const uint D4 = 16; // head size in vec4s
const uint GQA = 4; // query heads per key head
const uint BR = 8;  // query rows per tile
const uint BC = 64; // keys per tile
const uint ROW_STEP = BC / D4;
const uint ROWS_PER_THREAD = BR / ROW_STEP;
const float SCALE = 0.125;
const float MASKED = -1e30;

layout(local_size_x = BC) in;

layout(binding = 0) readonly buffer Q { vec4 q[]; };
layout(binding = 1) readonly buffer K { vec4 k[]; };
layout(binding = 2) readonly buffer V { vec4 v[]; };
layout(binding = 3) writeonly buffer O { vec4 o[]; };

shared vec4 q_tile[BR][D4];
shared float p_tile[BR][BC];
shared float partial[BR][BC];
shared float rescale[BR];
shared float row_max[BR];

void main() {
    const uint tid = gl_LocalInvocationID.x;
    const uint row0 = gl_WorkGroupID.x * BR;
    const uint head = gl_WorkGroupID.y;
    const uint q_base = (head * SEQ + row0) * D4;
    const uint kv_base = (head / GQA) * SEQ * D4;
    const uint out_col = tid % D4;
    const uint out_row = tid / D4;

    for (uint i = tid; i < BR * D4; i += BC) {
        q_tile[i / D4][i % D4] = q[q_base + i] * SCALE;
    }
    if (tid < BR) {
        row_max[tid] = MASKED;
    }
    barrier();

    vec4 acc[ROWS_PER_THREAD];
    float denom[ROWS_PER_THREAD];
    [[unroll]] for (uint r = 0; r < ROWS_PER_THREAD; ++r) {
        acc[r] = vec4(0.0);
        denom[r] = 0.0;
    }

    for (uint key0 = 0; key0 < row0 + BR; key0 += BC) {
        const uint key = key0 + tid;

        float s[BR];
        [[unroll]] for (uint r = 0; r < BR; ++r) {
            s[r] = 0.0;
        }
        for (uint d = 0; d < D4; ++d) {
            const vec4 kd = k[kv_base + key * D4 + d];
            [[unroll]] for (uint r = 0; r < BR; ++r) {
                s[r] += dot(q_tile[r][d], kd);
            }
        }
        [[unroll]] for (uint r = 0; r < BR; ++r) {
            if (key > row0 + r) {
                s[r] = MASKED;
            }
            const float m = subgroupMax(s[r]);
            if (subgroupElect()) {
                partial[r][gl_SubgroupID] = m;
            }
        }
        barrier();

        if (tid < BR) {
            const float old = row_max[tid];
            float m = old;
            for (uint i = 0; i < gl_NumSubgroups; ++i) {
                m = max(m, partial[tid][i]);
            }
            row_max[tid] = m;
            rescale[tid] = exp(old - m);
        }
        barrier();

        [[unroll]] for (uint r = 0; r < BR; ++r) {
            p_tile[r][tid] = exp(s[r] - row_max[r]);
        }
        barrier();

        [[unroll]] for (uint r = 0; r < ROWS_PER_THREAD; ++r) {
            const float f = rescale[out_row + r * ROW_STEP];
            acc[r] *= f;
            denom[r] *= f;
        }
        for (uint c = 0; c < BC; ++c) {
            const vec4 vc = v[kv_base + (key0 + c) * D4 + out_col];
            [[unroll]] for (uint r = 0; r < ROWS_PER_THREAD; ++r) {
                const float p = p_tile[out_row + r * ROW_STEP][c];
                acc[r] += p * vc;
                denom[r] += p;
            }
        }
        barrier();
    }

    [[unroll]] for (uint r = 0; r < ROWS_PER_THREAD; ++r) {
        o[q_base + (out_row + r * ROW_STEP) * D4 + out_col] = acc[r] / denom[r];
    }
}
