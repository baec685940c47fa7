// HLSL packs a vector after a scalar, and a scalar after an array or a matrix.
//@ run
//@ input 1
struct Particle { float3 at; float life; float2 spin; float3x3 basis; };
[[vk::binding(0)]] RWByteAddressBuffer raw;
[[vk::binding(1)]] cbuffer Frame { float time; float3 sun; float a; float2 b; float3x4 bone; row_major float2x3 m; float list[2]; float4 tail; };
[[vk::binding(2)]] RWStructuredBuffer<Particle> particles;
[numthreads(1, 1, 1)]
void main() {
    uint i = raw.Load(0);
    raw.Store4(16, asuint(float4(sun, time)));
    raw.Store3(32, asuint(mul(bone, float4(b, a, 1))));
    raw.Store4(48, asuint(float4(m[i], list[i])));
    Particle p = particles[i];
    p.at += p.basis[i] + tail.xyz;
    p.basis._m21 = sun[i];
    particles[2] = p;
}
