// One sumcheck round over the BN254 scalar field: folds two tables, then sums their products.
#version 450
#extension GL_EXT_control_flow_attributes : require

const uint THREADS = 64;
const uint LIMBS = 8;

layout(local_size_x = THREADS) in;

// Montgomery form, least significant limb first.
struct Fr {
    uint limb[LIMBS];
};

layout(binding = 0) readonly buffer TableF { Fr table_f[]; };
layout(binding = 1) readonly buffer TableG { Fr table_g[]; };
layout(binding = 2) readonly buffer Challenge { Fr challenge; };
layout(binding = 3) writeonly buffer Sums { Fr sums[]; };

const uint P[LIMBS] = uint[](
    0xf0000001u, 0x43e1f593u, 0x79b97091u, 0x2833e848u,
    0x8181585du, 0xb85045b6u, 0xe131a029u, 0x30644e72u);
const uint P_INV = 0xefffffffu; // -1 / P mod 2^32

shared Fr partial[3][THREADS];

uint add_carry(uint a, uint b, inout uint carry) {
    uint c0, c1;
    const uint sum = uaddCarry(uaddCarry(a, b, c0), carry, c1);
    carry = c0 + c1;
    return sum;
}

uint sub_borrow(uint a, uint b, inout uint borrow) {
    uint b0, b1;
    const uint difference = usubBorrow(usubBorrow(a, b, b0), borrow, b1);
    borrow = b0 + b1;
    return difference;
}

// The low word of a * b + c + carry. The high word becomes the carry.
uint mul_add(uint a, uint b, uint c, inout uint carry) {
    uint hi, lo;
    umulExtended(a, b, hi, lo);
    lo = add_carry(lo, c, carry);
    carry += hi;
    return lo;
}

// Keeps 253 bits, so that any input is below P.
Fr fr_load(Fr a) {
    a.limb[LIMBS - 1] &= 0x1fffffffu;
    return a;
}

Fr fr_reduce(Fr a) {
    Fr r;
    uint borrow = 0;
    [[unroll]] for (uint i = 0; i < LIMBS; ++i) {
        r.limb[i] = sub_borrow(a.limb[i], P[i], borrow);
    }
    return borrow != 0 ? a : r;
}

Fr fr_add(Fr a, Fr b) {
    uint carry = 0;
    [[unroll]] for (uint i = 0; i < LIMBS; ++i) {
        a.limb[i] = add_carry(a.limb[i], b.limb[i], carry);
    }
    return fr_reduce(a);
}

Fr fr_sub(Fr a, Fr b) {
    uint borrow = 0;
    [[unroll]] for (uint i = 0; i < LIMBS; ++i) {
        a.limb[i] = sub_borrow(a.limb[i], b.limb[i], borrow);
    }
    if (borrow != 0) {
        uint carry = 0;
        [[unroll]] for (uint i = 0; i < LIMBS; ++i) {
            a.limb[i] = add_carry(a.limb[i], P[i], carry);
        }
    }
    return a;
}

// P leaves its top bits clear, so the running sum needs no ninth limb.
Fr fr_mul(Fr a, Fr b) {
    Fr t = Fr(uint[](0, 0, 0, 0, 0, 0, 0, 0));
    for (uint i = 0; i < LIMBS; ++i) {
        uint carry = 0;
        uint reduce_carry = 0;
        const uint low = mul_add(a.limb[0], b.limb[i], t.limb[0], carry);
        const uint m = low * P_INV;
        mul_add(m, P[0], low, reduce_carry);
        [[unroll]] for (uint j = 1; j < LIMBS; ++j) {
            const uint word = mul_add(a.limb[j], b.limb[i], t.limb[j], carry);
            t.limb[j - 1] = mul_add(m, P[j], word, reduce_carry);
        }
        t.limb[LIMBS - 1] = carry + reduce_carry;
    }
    return fr_reduce(t);
}

Fr fold(Fr lo, Fr hi, Fr r) {
    lo = fr_load(lo);
    return fr_add(lo, fr_mul(r, fr_sub(fr_load(hi), lo)));
}

void main() {
    const uint tid = gl_LocalInvocationID.x;
    const uint id = gl_GlobalInvocationID.x;
    const uint quarter = gl_NumWorkGroups.x * THREADS;
    const Fr r = fr_load(challenge);

    Fr f[2], g[2];
    for (uint k = 0; k < 2; ++k) {
        const uint at = id + k * quarter;
        f[k] = fold(table_f[at], table_f[at + 2 * quarter], r);
        g[k] = fold(table_g[at], table_g[at + 2 * quarter], r);
    }

    // The round polynomial at 0, 1 and infinity.
    partial[0][tid] = fr_mul(f[0], g[0]);
    partial[1][tid] = fr_mul(f[1], g[1]);
    partial[2][tid] = fr_mul(fr_sub(f[1], f[0]), fr_sub(g[1], g[0]));
    barrier();

    for (uint stride = THREADS / 2; stride > 0; stride >>= 1) {
        if (tid < stride) {
            for (uint k = 0; k < 3; ++k) {
                partial[k][tid] = fr_add(partial[k][tid], partial[k][tid + stride]);
            }
        }
        barrier();
    }

    if (tid < 3) {
        sums[gl_WorkGroupID.x * 3 + tid] = partial[tid][0];
    }
}
