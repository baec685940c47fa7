// The steps inside a matrix product cannot be pinned, and only the position can be invariant.
//@ warns NoContraction is dropped
//@ warns Invariant is dropped
#version 450
layout(binding = 0) uniform Camera { mat4 view; };
layout(location = 0) in vec4 place;
layout(location = 0) invariant out vec4 seen;
void main() { precise vec4 moved = view * place; gl_Position = seen = moved; }
