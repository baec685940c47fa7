// A bitonic sort of each block of particles, from far to near.
#include "common.hlsli"

struct Particle { float3 Position; float Age; float3 Velocity; float Life; };
struct Key { float Distance; uint Index; };

StructuredBuffer<Particle> Particles : register(t2);
RWStructuredBuffer<uint> Order : register(u3);
RWStructuredBuffer<uint> DrawArguments : register(u4);

groupshared Key Keys[256];

[numthreads(256, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint thread : SV_GroupIndex) {
    uint count, stride;
    Particles.GetDimensions(count, stride);
    Key key = { -1, id.x };
    if (id.x < count) {
        Particle particle = Particles[id.x];
        if (particle.Age < particle.Life) key.Distance = distance(particle.Position, Eye);
    }
    for (uint size = 2; size <= 256; size <<= 1) {
        for (uint gap = size >> 1; gap > 0; gap >>= 1) {
            Keys[thread] = key;
            GroupMemoryBarrierWithGroupSync();
            Key other = Keys[thread ^ gap];
            bool wantsFarther = ((thread & size) == 0) == ((thread & gap) == 0);
            if (wantsFarther ? other.Distance > key.Distance : other.Distance < key.Distance) key = other;
            GroupMemoryBarrierWithGroupSync();
        }
    }
    Order[id.x] = key.Index;
    if (key.Distance >= 0) InterlockedAdd(DrawArguments[1], 1);
}
