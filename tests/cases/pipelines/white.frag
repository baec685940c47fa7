#version 450
// A partner for the vertex shaders that draw points.
layout(location = 0) out vec4 color;
void main() { color = vec4(1); }
