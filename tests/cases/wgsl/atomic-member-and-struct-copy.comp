// One struct member is updated atomically, and the same struct is also copied whole into a local.
// Right: only hits becomes atomic and the copy is made member by member; with bin = {5, 3}, hits = 6 and result = 18.
#version 450
layout(local_size_x = 1) in;
struct Bin { uint hits; uint weight; };
layout(set = 0, binding = 0, std430) buffer Data { Bin bin; uint result; };
void main() {
    atomicAdd(bin.hits, 1u);
    Bin seen = bin;
    result = seen.hits * seen.weight;
}
//@ has hits: atomic<u32>
//@ has weight: u32
