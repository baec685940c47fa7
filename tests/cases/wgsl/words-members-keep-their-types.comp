// Only the members with narrow integers, and those in the same words, become words.
//@ has position: vec3f,
//@ has id_flags_layer: u32,
//@ has transform: mat2x2f,
//@ has table: array<vec4u, 3>,
//@ lacks atomicOr
//@ warns counts the padding too
//@ run
//@ input 0x3c80ff01 0x7f0242fe 0xc5813800 0x47ff4680 0x12345678 0x9abcdef0 0x80007fff 0x01fe8003
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 3) in;
struct Particle { vec3 position; uint16_t id; uint8_t flags; int8_t layer; };
layout(binding = 0, std430) buffer Scene { Particle particles[3]; mat2 transform; uint hits; uint16_t tail[]; };
layout(binding = 1, std140) uniform Settings { float gain; i16vec2 shift; u16vec4 sizes; int16_t table[3]; vec2 bias; };
layout(binding = 2, std430) buffer Copies { Particle copies[]; };
void main() {
    uint i = gl_LocalInvocationIndex;
    Particle particle = particles[i];
    particle.id += sizes[i] + uint16_t(shift.y);
    particle.layer >>= 1;
    particle.position = vec3(transform[1], gain + bias.y + float(table[i]));
    copies[i] = particle;
    atomicAdd(hits, uint(tail.length() + copies.length()) + tail[i]);
}
