// Vulkan's memory model says this on each access, and not by a decoration.
//@ warns coherent or volatile memory
#version 450
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(binding = 0) coherent volatile buffer Flags { uint data[]; };
void main() { while (data[1] == 0u) {} data[0] = 1u; }
