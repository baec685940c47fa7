// Atomics in arrays of structs, in vectors and in workgroup memory, beside plain reads and copies.
//@ run
//@ input 0 -5 7 0 1 2 3 4 9 9 9 9 1 1 1 1 2 2 2 2 3 3 3 3
#version 450
layout(local_size_x = 8) in;
struct Cell { uint count; int low; uvec2 span; };
layout(binding = 0, std430) buffer Data { uint total; int signed_max; uint unsigned_max; uint flags; ivec4 lanes; Cell cells[4]; Cell copy; uint plain[8]; };
shared uint histogram[4];
shared Cell local;
void main() {
    uint id = gl_LocalInvocationIndex;
    if (id == 0) { histogram = uint[](0, 0, 0, 0); local = cells[1]; }
    barrier();
    atomicAdd(histogram[id % 3], id);
    atomicMin(local.low, 3 - int(id));
    atomicMax(signed_max, int(id) - 10);
    atomicMax(unsigned_max, -id);
    atomicOr(flags, 1u << id);
    atomicXor(lanes[id & 3], int(id));
    atomicAdd(cells[id & 3].count, 1u);
    atomicAnd(cells[2].span.y, ~id);
    memoryBarrierBuffer();
    barrier();
    plain[id] = histogram[id & 3] + flags + lanes.y;
    if (id == 0) { copy = local; total = atomicExchange(histogram[3], 5u) + cells[2].span.y; cells[3] = cells[0]; }
}
