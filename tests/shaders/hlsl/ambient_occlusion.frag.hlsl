// Horizon-based ambient occlusion and a contact shadow, from the depth buffer.
#include "common.hlsli"

cbuffer Settings : register(b2) { float Radius; float Power; int Slices; int Steps; float3 SunDirection; };
Texture2D<float> Depths : register(t3);

float3 WorldAt(float2 uv) { return WorldFromDepth(uv, Depths.SampleLevel(LinearSampler, uv, 0)); }

float ContactShadow(float3 p, float noise) {
    [loop] for (int i = 0; i < 16; i++) {
        float4 at = mul(float4(p - SunDirection * (i + noise) * 0.02, 1), ViewProjection);
        float2 uv = at.xy / at.w * float2(0.5, -0.5) + 0.5;
        if (any(uv < 0) || any(uv > 1)) break;
        float4 around = Depths.GatherRed(LinearSampler, uv);
        float behind = LinearDepth(at.z / at.w) - LinearDepth(max(max(around.x, around.y), max(around.z, around.w)));
        if (behind > 0.005 && behind < 0.1) return i / 16.0;
    }
    return 1;
}

float2 main(float4 position : SV_Position, noperspective float2 uv : TEXCOORD0) : SV_Target {
    float depth = Depths.Load(int3(position.xy, 0));
    float3 p = WorldFromDepth(uv, depth);
    float3 normal = normalize(cross(ddy_coarse(p), ddx_coarse(p)));
    if (depth >= 1) return 1;
    float noise = Dither(position.xy + fmod(Time, 8) * 5.5), occlusion = 0;
    for (int slice = 0; slice < Slices; slice++) {
        float2 direction;
        sincos(2 * PI * (slice + noise) / Slices, direction.y, direction.x);
        float horizon = 0.1;
        for (int s = 1; s <= Steps; s++) {
            float3 to = WorldAt(uv + direction * Radius * s / (Steps * LinearDepth(depth))) - p;
            float rise = dot(normal, to) * rsqrt(dot(to, to) + 1e-6);
            occlusion += max(rise - horizon, 0) * saturate(1 - dot(to, to) / (Radius * Radius));
            horizon = max(horizon, rise);
        }
    }
    return float2(pow(saturate(1 - occlusion / Slices), Power), ContactShadow(p, noise));
}
