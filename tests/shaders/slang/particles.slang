// Flocking particles, drawn as soft animated billboards.
#include "scene.slangh"

struct Particle {
    float3 position;
    float age;
    float3 velocity;
    float size;

    [mutating] void advance(float3 force, float delta) {
        velocity += force * delta;
        velocity *= min(1, 8 * rsqrt(dot(velocity, velocity) + 1e-6));
        position += velocity * delta;
        age = fmod(age + delta, 4);
    }
};

StructuredBuffer<Particle> before;
RWStructuredBuffer<Particle> after;
RWStructuredBuffer<Atomic<uint>> visible;
Texture2DArray flipbook;
Texture2D<float> sceneDepth;
SamplerState filtering;

groupshared Particle neighbours[64];

[shader("compute")]
[numthreads(64, 1, 1)]
void flock(uint3 id : SV_DispatchThreadID, uint thread : SV_GroupIndex, uniform float delta, uniform uint count) {
    var me = before[min(id.x, count - 1)];
    float3 force = -0.01 * me.position;
    for (uint first = 0; first < count; first += 64) {
        neighbours[thread] = before[min(first + thread, count - 1)];
        GroupMemoryBarrierWithGroupSync();
        for (uint i = 0; i < min(64u, count - first); i++) {
            let offset = neighbours[i].position - me.position;
            let gap = length(offset);
            if (gap == 0 || gap > 3) continue;
            force += gap < 0.5 ? -offset / (gap * gap) : 0.02 * offset + 0.05 * (neighbours[i].velocity - me.velocity);
        }
        GroupMemoryBarrierWithGroupSync();
    }
    if (id.x >= count) return;
    me.advance(force, delta);
    after[id.x] = me;
    if (camera.project(me.position).w > 0) visible[0].add(1);
}

struct Billboard { float4 clip : SV_Position; float2 uv : TEXCOORD; nointerpolation float picture : PICTURE; };

static const float2 CORNERS[4] = { float2(-1, -1), float2(1, -1), float2(-1, 1), float2(1, 1) };

[shader("vertex")]
Billboard expand(uint corner : SV_VertexID, uint index : SV_InstanceID) {
    let particle = before[index];
    let heading = mul((float3x3)camera.view, particle.velocity);
    let angle = atan2(heading.y, heading.x);
    let turned = mul(float2x2(cos(angle), -sin(angle), sin(angle), cos(angle)), CORNERS[corner]) * particle.size;
    let world = particle.position + turned.x * camera.view[0].xyz + turned.y * camera.view[1].xyz;
    return { camera.project(world), CORNERS[corner] * 0.5 + 0.5, particle.age * 4 };
}

[shader("fragment")]
float4 paint(Billboard pixel) : SV_Target {
    var color = lerp(flipbook.Sample(filtering, float3(pixel.uv, floor(pixel.picture))),
                     flipbook.Sample(filtering, float3(pixel.uv, ceil(pixel.picture))), frac(pixel.picture));
    color.a *= saturate(camera.linearDepth(sceneDepth[uint2(pixel.clip.xy)]) - camera.linearDepth(pixel.clip.z));
    clip(color.a - 1.0 / 255);
    return float4(color.rgb * color.a, color.a);
}
