// Mixture-of-experts product: 5-bit block-quantised matrices, chosen per token, times f32 vectors.
#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_arithmetic : require

const uint THREADS = 32;
const uint EXPERTS = 8;
const uint EXPERTS_USED = 2;
const uint ROWS = 512;
const uint COLS = 2048;
const uint BLOCK = 256;
const uint BLOCKS_PER_ROW = COLS / BLOCK;
const uint ROWS_PER_GROUP = 2;

layout(local_size_x = THREADS) in;

// 256 weights in 16 runs of 16, each run with a scale of its own.
struct Block {
    uint8_t low[128];
    uint16_t high[16];
    int8_t scales[16];
    uint16_t d; // the bits of an f16
};

layout(binding = 0) readonly buffer A { Block blocks[]; };
layout(binding = 1) readonly buffer B { vec4 activations[]; };
layout(binding = 2) readonly buffer Ids { uint ids[]; };
layout(binding = 3) writeonly buffer D { float dst[]; };

shared float partial[ROWS_PER_GROUP][THREADS];

// The exponent is pinned so that arbitrary input bits give a small finite scale.
float block_scale(uint ib) {
    return unpackHalf2x16((uint(blocks[ib].d) & 0x87ffu) | 0x0800u).x;
}

void main() {
    const uint tid = gl_LocalInvocationID.x;
    const uint row0 = gl_WorkGroupID.x * ROWS_PER_GROUP;
    const uint token = gl_WorkGroupID.z;
    const uint slot = token * EXPERTS_USED + gl_WorkGroupID.y;
    const uint expert = ids[slot] % EXPERTS;
    const uint run = tid % 16;

    float sum[ROWS_PER_GROUP];
    [[unroll]] for (uint n = 0; n < ROWS_PER_GROUP; ++n) {
        sum[n] = 0.0;
    }

    for (uint i = tid / 16; i < BLOCKS_PER_ROW; i += THREADS / 16) {
        const uint b_at = (token * COLS + i * BLOCK + run * 16) / 4;
        vec4 b[4];
        [[unroll]] for (uint j = 0; j < 4; ++j) {
            b[j] = activations[b_at + j];
        }

        [[unroll]] for (uint n = 0; n < ROWS_PER_GROUP; ++n) {
            const uint ib = (expert * ROWS + row0 + n) * BLOCKS_PER_ROW + i;
            const uint high = uint(blocks[ib].high[run]);
            float run_sum = 0.0;
            [[unroll]] for (uint j = 0; j < 2; ++j) {
                const uint at = run * 8 + j * 4;
                const uvec4 q = uvec4(blocks[ib].low[at], blocks[ib].low[at + 1],
                                      blocks[ib].low[at + 2], blocks[ib].low[at + 3]);
                const uvec4 h = uvec4(high) >> (uvec4(0, 1, 2, 3) + j * 4);
                const vec4 first = vec4((q & 0xfu) | ((h << 4) & 0x10u)) - 16.0;
                const vec4 second = vec4((q >> 4) | ((h >> 4) & 0x10u)) - 16.0;
                run_sum += dot(first, b[j]) + dot(second, b[j + 2]);
            }
            sum[n] = fma(block_scale(ib) * float(blocks[ib].scales[run]), run_sum, sum[n]);
        }
    }

    [[unroll]] for (uint n = 0; n < ROWS_PER_GROUP; ++n) {
        const float total = subgroupAdd(sum[n]);
        if (subgroupElect()) {
            partial[n][gl_SubgroupID] = total;
        }
    }
    barrier();

    if (tid < ROWS_PER_GROUP) {
        float total = 0.0;
        for (uint s = 0; s < gl_NumSubgroups; ++s) {
            total += partial[tid][s];
        }
        dst[slot * ROWS + row0 + tid] = total;
    }
}
