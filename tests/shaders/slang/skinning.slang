// Skins a mesh once, in a compute pass, and draws the result with instancing.
#include "scene.slangh"

struct Rest { float3 position; uint joints; float3 normal; uint weights; };
struct Posed { float3 position; float3 normal; };
struct Mesh { uint firstVertex; uint vertexCount; uint firstBone; };

StructuredBuffer<Rest> rest;
StructuredBuffer<float3x4> bones;
RWStructuredBuffer<Posed> posed;
StructuredBuffer<Posed> drawn;
StructuredBuffer<float4x4> instances;
[[vk::push_constant]] ConstantBuffer<Mesh> mesh;

[shader("compute")]
[numthreads(64, 1, 1)]
void skin(uint3 id : SV_DispatchThreadID) {
    if (id.x >= mesh.vertexCount) return;
    let vertex = rest[mesh.firstVertex + id.x];
    float3x4 blend = float3x4(0);
    [ForceUnroll] for (int shift = 0; shift < 32; shift += 8)
        blend += bones[mesh.firstBone + (vertex.joints >> shift & 0xff)] * (float(vertex.weights >> shift & 0xff) / 255);
    posed[id.x] = { mul(blend, float4(vertex.position, 1)), normalize(mul((float3x3)blend, vertex.normal)) };
}

[shader("vertex")]
float4 draw(uint vertex : SV_VertexID, uint instance : SV_InstanceID, out float3 normal : NORMAL) : SV_Position {
    let model = instances[instance];
    normal = mul((float3x3)model, drawn[vertex].normal);
    return camera.project(mul(model, float4(drawn[vertex].position, 1)).xyz);
}
