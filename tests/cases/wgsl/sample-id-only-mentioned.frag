// To mention gl_SampleID turns on sample shading, though nothing loads it.
//@ has @builtin(sample_index)
#version 450
layout(binding = 0) buffer Count { uint runs; };
layout(location = 0) out vec4 color;
void main() { gl_SampleID; atomicAdd(runs, 1u); color = vec4(1.0); }
