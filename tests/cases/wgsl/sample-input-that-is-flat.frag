// WGSL cannot say that a flat input is taken at each sample.
//@ has @builtin(sample_index)
#version 450
layout(binding = 0) buffer Count { uint runs; };
layout(location = 1) flat sample in uint kind;
layout(location = 0) out vec4 color;
void main() { if (kind == 0u) atomicAdd(runs, 1u); color = vec4(1.0); }
