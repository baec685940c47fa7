// A compare-exchange that fails, one that succeeds, a signed one, and one in a retry loop.
//@ run
//@ input 5 -3 0
#version 450
layout(local_size_x = 4) in;
layout(binding = 0, std430) buffer Data { uint word; int signed_word; uint sum; uint o[3]; };
shared uint lock;
void main() {
    if (gl_LocalInvocationIndex == 0) {
        o[0] = atomicCompSwap(word, 4u, 1u);
        o[1] = atomicCompSwap(word, word, word + 1u);
        lock = 2u;
        atomicCompSwap(lock, 2u, 8u);
        o[2] = uint(atomicCompSwap(signed_word, -3, -4)) + lock;
    }
    uint seen = 0u, expected;
    do {
        expected = seen;
        seen = atomicCompSwap(sum, expected, floatBitsToUint(uintBitsToFloat(expected) + 1.5));
    } while (seen != expected);
}
