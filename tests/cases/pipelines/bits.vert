#version 450
// A partner for plain-constants.frag.
layout(location = 0) in vec3 pos;
layout(location = 0) flat out uvec2 bits;
void main() { bits = uvec2(15, 32); gl_Position = vec4(pos, 1); }
