// One direction of a Gaussian blur through shared memory, with a luminance histogram on the way.
#include "common.hlsli"

cbuffer Settings : register(b2) { int2 Direction; float Threshold; float Weights[9]; };
Texture2D<float4> Source : register(t3);
RWTexture2D<float4> Target : register(u4);
RWByteAddressBuffer Histogram : register(u5);

groupshared uint2 Row[64 + 16];

void Put(uint slot, int2 pixel) {
    float3 color = Source[clamp(pixel, 0, int2(ScreenSize.xy) - 1)].rgb;
    uint3 halves = f32tof16(color * saturate(Luminance(color) - Threshold));
    Row[slot] = uint2(halves.r | halves.g << 16, halves.b);
}

float3 Get(uint slot) { return f16tof32(uint3(Row[slot].x, Row[slot].x >> 16, Row[slot].y)); }

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint thread : SV_GroupIndex) {
    int2 pixel = Direction.x != 0 ? id.xy : id.yx;
    Put(thread, pixel - 8 * Direction);
    if (thread < 16) Put(thread + 64, pixel + 56 * Direction);
    GroupMemoryBarrierWithGroupSync();
    float3 sum = 0;
    [unroll] for (int i = -8; i <= 8; i++) sum += Weights[abs(i)] * Get(thread + 8 + i);
    if (any(pixel >= ScreenSize.xy)) return;
    Target[pixel] = float4(sum, 1);
    uint before;
    Histogram.InterlockedAdd(4 * firstbithigh(uint(Luminance(sum) * 1024) | 1), 1u, before);
}
