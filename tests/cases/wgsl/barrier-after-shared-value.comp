// A barrier under a condition that is uniform, though WGSL's analysis cannot tell.
//@ run
//@ input 3
#version 450
layout(local_size_x = 4) in;
layout(binding = 0, std430) readonly buffer In { uint rounds; };
layout(binding = 1, std430) buffer Out { uint o[4]; };
shared uint count;
shared uint ring[4];
void main() {
    uint id = gl_LocalInvocationID.x;
    if (id == 0) count = rounds;
    ring[id] = id;
    barrier();
    for (uint k = 0; k < count; k++) {
        uint next = ring[(id + 1) & 3];
        barrier();
        ring[id] += next;
        barrier();
    }
    o[id] = ring[id];
}
