// Skinning from a palette of 3x4 matrices, with vertices pulled from a raw buffer.
#include "common.hlsli"

struct Instance { float4x4 World; float4 Tint; uint FirstBone; };
struct Output {
    float4 Position : SV_Position;
    float3 World : POSITION;
    float3x3 Basis : BASIS;
    centroid float2 Uv : TEXCOORD0;
    nointerpolation float4 Tint : COLOR;
};

cbuffer Skeleton : register(b2) { float3x4 Bones[128]; };
StructuredBuffer<Instance> Instances : register(t3);
ByteAddressBuffer Vertices : register(t4);

uint4 Bytes(uint word) { return (word >> uint4(0, 8, 16, 24)) & 0xff; }
float3 Direction(uint word) { return float3(asint(word << uint3(22, 12, 2)) >> 22) / 511.0; }

Output main(uint vertex : SV_VertexID, uint instanceId : SV_InstanceID) {
    Instance instance = Instances[instanceId];
    uint4 first = Vertices.Load4(vertex * 32), second = Vertices.Load4(vertex * 32 + 16);
    uint4 joints = Bytes(second.z) + instance.FirstBone;
    float4 weights = Bytes(second.w) / 255.0;
    float3x4 skin = 0;
    [unroll] for (int i = 0; i < 4; i++) skin += Bones[joints[i]] * weights[i];
    float3x3 rotation = mul((float3x3)instance.World, (float3x3)skin);
    float3 normal = normalize(mul(rotation, Direction(second.x)));
    float3 tangent = normalize(mul(rotation, Direction(second.y)));

    Output output = (Output)0;
    output.World = mul(instance.World, float4(mul(skin, float4(asfloat(first.xyz), 1)), 1)).xyz;
    output.Position = mul(float4(output.World, 1), ViewProjection);
    output.Basis = float3x3(tangent, cross(normal, tangent) * (asint(second.y) < 0 ? -1 : 1), normal);
    output.Uv = f16tof32(uint2(first.w, first.w >> 16));
    output.Tint = instance.Tint;
    return output;
}
