// The buffer gets a new type for its atomic member, and the other member is still coherent.
//@ warns coherent or volatile memory
#version 450
layout(binding = 0) buffer Queue { uint ticket; coherent uint data[]; };
void main() { data[atomicAdd(ticket, 1u)] = 1u; }
