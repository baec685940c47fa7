// So does a vertex shader, in a function of its own.
//@ warns a fence is dropped
//@ lacks Barrier
#version 450
void fence() { memoryBarrier(); }
void main() { fence(); gl_Position = vec4(1.0); }
