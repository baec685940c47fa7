// Moves particles through curl noise, bounces them, and recycles the dead.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.h"
#include "noise.h"

layout(local_size_x_id = 0, local_size_x = 64) in;

struct Particle { vec3 position; float age; vec3 velocity; float life; uint color; uint size_and_spin; };
layout(set = 1, binding = 0, std430) restrict buffer Particles { Particle particles[]; };
layout(set = 1, binding = 1, std430) coherent buffer Counters { uint vertices; uint alive; uvec2 firsts; int budget; } counters;
layout(set = 1, binding = 2, std430) writeonly buffer Alive { uint alive[]; };
layout(set = 1, binding = 3, std140) uniform Emitter { mat4 transform; vec4 colliders[4]; vec3 gravity; float delta; vec2 life; float drag; } emitter;

vec3 curl(vec3 p) {
    vec3 gradient[2];
    for (int field = 0; field < 2; ++field)
        for (int axis = 0; axis < 3; ++axis) {
            vec3 offset = vec3(0.0), at = p + 31.0 * float(field);
            offset[axis] = 0.1;
            gradient[field][axis] = value_noise(at + offset) - value_noise(at - offset);
        }
    return 25.0 * cross(gradient[0], gradient[1]);
}

Particle spawn(uint seed) {
    float angle = 2.0 * PI * random(seed), rise = mix(0.7, 1.0, random(seed));
    vec3 direction = vec3(sqrt(1.0 - rise * rise) * vec2(cos(angle), sin(angle)), rise).xzy;
    return Particle(emitter.transform[3].xyz, 0.0, mat3(emitter.transform) * direction,
                    mix(emitter.life.x, emitter.life.y, random(seed)),
                    packUnorm4x8(vec4(1.0, random(seed), 0.2, 1.0)), packHalf2x16(vec2(random(seed), angle)));
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= uint(particles.length())) return;
    Particle p = particles[index];
    if ((p.age += emitter.delta) >= p.life) {
        if (atomicAdd(counters.budget, -1) <= 0) return;
        p = spawn(index ^ scramble(frame.number));
    }
    p.velocity = (p.velocity + (emitter.gravity + curl(p.position)) * emitter.delta) * exp(-emitter.drag * emitter.delta);
    p.position += p.velocity * emitter.delta;
    for (int i = 0; i < 4; ++i) {
        vec4 sphere = emitter.colliders[i];
        if (distance(p.position, sphere.xyz) >= sphere.w) continue;
        vec3 normal = normalize(p.position - sphere.xyz);
        p.position = sphere.xyz + normal * sphere.w;
        p.velocity = 0.6 * reflect(p.velocity, faceforward(normal, p.velocity, normal));
    }
    particles[index] = p;
    alive[atomicAdd(counters.alive, 1u)] = index;
}
