// A single compare-and-swap must not fail spuriously, but WGSL has only the weak form.
// Right: the WGSL retries on a spurious failure; with owner = 0, owner = 9 and previous = 0 afterwards.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0, std430) buffer Data { uint owner; uint previous; };
void main() { previous = atomicCompSwap(owner, 0u, 9u); }
//@ has .exchanged
