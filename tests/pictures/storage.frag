// Reads, writes and atomics, each pixel on its own texel.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "textures.h"
void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    vec4 before = imageLoad(colors, at);
    imageStore(colors, at, vec4(uv, -uv) * 1.5);
    memoryBarrierImage();
    uint first = imageAtomicAdd(counters, at, 7u), second = imageAtomicMax(counters, at, 50u);
    uint third = imageAtomicCompSwap(counters, at, 50u, 3u), fourth = imageAtomicExchange(counters, at, 0u);
    color = before + 2.0 * imageLoad(colors, at) + vec4(first, second, third, fourth);
}
