// What is declared and never used causes no refusal.
//@ lacks never
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform Frame { vec4 tint; double clock; uint64_t address; float gain; };
layout(binding = 1) uniform sampler2D never_bound[];
layout(binding = 2) uniform samplerBuffer never_fetched;
layout(location = 0) out vec4 shade;
double never_called(double x) { return x * 2.0; }
void main() { shade = tint * gain; }
