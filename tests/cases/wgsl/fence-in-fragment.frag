// A fragment shader fences a write before it counts it. WGSL has no barrier there.
//@ warns a fence is dropped
//@ lacks Barrier
//@ run
//@ input 0 0 0 0
//@ expect 64 1 1 1
#version 450
layout(set = 0, binding = 0) coherent buffer List { uint count; uint items[]; };
layout(location = 0) out vec4 color;
void main() { items[uint(gl_FragCoord.x)] = 1u; memoryBarrierBuffer(); atomicAdd(count, 1u); color = vec4(1.0); }
