// Finds the lights that touch each screen tile.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.h"
#include "lighting.h"

layout(local_size_x = 16, local_size_y = 16) in;
const uint MOST = 255u;

layout(set = 1, binding = 0) uniform sampler2D depths;
layout(set = 1, binding = 1, std430) readonly buffer Lights { Light lights[]; };
layout(set = 1, binding = 2, std430) buffer Lists { uint used; uint indices[]; };
layout(set = 1, binding = 3, rg32ui) uniform writeonly uimage2D tiles;

shared uint nearest, farthest, count, first;
shared uint visible[MOST];
shared vec4 planes[4];

void main() {
    uint thread = gl_LocalInvocationIndex;
    if (thread == 0u) { nearest = ~0u; farthest = 0u; count = 0u; }
    if (thread < 4u) {
        mat4 rows = transpose(frame.projection * frame.view);
        uint axis = thread / 2u, side = thread % 2u;
        float edge = 32.0 * float(gl_WorkGroupID[axis] + side) / frame.resolution[axis] - 1.0;
        vec4 plane = (rows[axis] - edge * rows[3]) * (side == 0u ? 1.0 : -1.0);
        planes[thread] = plane / length(plane.xyz);
    }
    barrier();
    uint depth = floatBitsToUint(linear_depth(texelFetch(depths, ivec2(gl_GlobalInvocationID.xy), 0).r));
    atomicMin(nearest, depth);
    atomicMax(farthest, depth);
    barrier();
    for (uint i = thread; i < uint(lights.length()); i += 256u) {
        vec4 centre = vec4(lights[i].position, 1.0);
        float range = lights[i].range, z = -(frame.view * centre).z;
        bool inside = z + range >= uintBitsToFloat(nearest) && z - range <= uintBitsToFloat(farthest);
        for (int p = 0; inside && p < 4; ++p) inside = dot(planes[p], centre) >= -range;
        if (!inside) continue;
        uint slot = atomicAdd(count, 1u);
        if (slot >= MOST) break;
        visible[slot] = i;
    }
    memoryBarrierShared();
    barrier();
    uint total = min(count, MOST);
    if (thread == 0u) {
        first = atomicAdd(used, total);
        imageStore(tiles, ivec2(gl_WorkGroupID.xy), uvec4(first, total, 0u, 0u));
    }
    barrier();
    if (thread < total) indices[first + thread] = visible[thread];
}
