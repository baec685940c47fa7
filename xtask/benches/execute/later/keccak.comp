// SHA3-256 of each row of a column-major matrix of 64-bit words, as for the leaves of a Merkle tree.
#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

const uint ROWS = 32768;
const uint COLS = 40;
const uint RATE = 17; // in words

layout(local_size_x = 128) in;

layout(binding = 0) readonly buffer Matrix { uint64_t words[]; };
layout(binding = 1) writeonly buffer Digests { u64vec4 digests[]; };

const uint64_t ROUND_CONSTANTS[24] = uint64_t[](
    0x0000000000000001ul, 0x0000000000008082ul, 0x800000000000808aul, 0x8000000080008000ul,
    0x000000000000808bul, 0x0000000080000001ul, 0x8000000080008081ul, 0x8000000000008009ul,
    0x000000000000008aul, 0x0000000000000088ul, 0x0000000080008009ul, 0x000000008000000aul,
    0x000000008000808bul, 0x800000000000008bul, 0x8000000000008089ul, 0x8000000000008003ul,
    0x8000000000008002ul, 0x8000000000000080ul, 0x000000000000800aul, 0x800000008000000aul,
    0x8000000080008081ul, 0x8000000000008080ul, 0x0000000080000001ul, 0x8000000080008008ul);

const uint RHO[25] = uint[](
    0, 1, 62, 28, 27,
    36, 44, 6, 55, 20,
    3, 10, 43, 25, 39,
    41, 45, 15, 21, 8,
    18, 2, 61, 56, 14);

uint64_t rotl(uint64_t x, uint n) {
    return (x << n) | (x >> ((64 - n) & 63));
}

void permute(inout uint64_t a[25]) {
    for (uint r = 0; r < 24; ++r) {
        uint64_t parity[5];
        [[unroll]] for (uint x = 0; x < 5; ++x) {
            parity[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
        }

        // Theta, rho and pi.
        uint64_t b[25];
        [[unroll]] for (uint x = 0; x < 5; ++x) {
            const uint64_t d = parity[(x + 4) % 5] ^ rotl(parity[(x + 1) % 5], 1);
            [[unroll]] for (uint y = 0; y < 5; ++y) {
                b[y + 5 * ((2 * x + 3 * y) % 5)] = rotl(a[x + 5 * y] ^ d, RHO[x + 5 * y]);
            }
        }

        // Chi and iota.
        [[unroll]] for (uint y = 0; y < 25; y += 5) {
            [[unroll]] for (uint x = 0; x < 5; ++x) {
                a[y + x] = b[y + x] ^ (~b[y + (x + 1) % 5] & b[y + (x + 2) % 5]);
            }
        }
        a[0] ^= ROUND_CONSTANTS[r];
    }
}

void main() {
    const uint row = gl_GlobalInvocationID.x;
    if (row >= ROWS) {
        return;
    }

    uint64_t state[25];
    [[unroll]] for (uint i = 0; i < 25; ++i) {
        state[i] = 0ul;
    }

    for (uint first = 0; first <= COLS; first += RATE) {
        [[unroll]] for (uint i = 0; i < RATE; ++i) {
            const uint col = first + i;
            if (col < COLS) {
                state[i] ^= words[col * ROWS + row];
            } else if (col == COLS) {
                state[i] ^= 0x06ul;
            }
        }
        if (first + RATE > COLS) {
            state[RATE - 1] ^= 0x8000000000000000ul;
        }
        permute(state);
    }

    digests[row] = u64vec4(state[0], state[1], state[2], state[3]);
}
