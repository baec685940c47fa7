// warning: a buffer is bound in whole words, so the length of its array of 8- or 16-bit numbers counts the padding too ("Scene")
struct Particle {
    position: vec3f,
    id: u32,
    flags: u32,
    layer: i32,
}

struct Particle_1 {
    position: vec3f,
    id_flags_layer: u32,
}

struct Scene {
    particles: array<Particle_1, 3>,
    transform: mat2x2f,
    hits: atomic<u32>,
    tail: array<u32>,
}

struct Particle_2 {
    position: vec3f,
    id: u32,
    flags: u32,
    layer: i32,
}

struct Settings {
    gain: f32,
    shift: u32,
    sizes: vec2u,
    table: array<vec4u, 3>,
    bias: vec2f,
}

struct Particle_3 {
    position: vec3f,
    id_flags_layer: u32,
}

struct Copies {
    copies: array<Particle_3>,
}

@group(0) @binding(0) var<storage, read_write> scene: Scene;
@group(0) @binding(1) var<uniform> settings: Settings;
@group(0) @binding(2) var<storage, read_write> copies: Copies;

@compute @workgroup_size(3)
fn main(@builtin(local_invocation_index) gl_LocalInvocationIndex: u32) {
    var particle: Particle;
    let tmp1 = scene.particles[gl_LocalInvocationIndex].id_flags_layer;
    let tmp2 = Particle_2(
        scene.particles[gl_LocalInvocationIndex].position,
        tmp1 & 65535u,
        (tmp1 >> 16u) & 255u,
        extractBits(i32(tmp1 >> 24u), 0u, 8u)
    );
    particle.position = tmp2.position;
    particle.id = tmp2.id;
    particle.flags = tmp2.flags;
    particle.layer = tmp2.layer;
    particle.id = (particle.id
            + ((settings.sizes[gl_LocalInvocationIndex >> 1u] >> ((gl_LocalInvocationIndex & 1u) * 16u))
                + (settings.shift >> 16u)))
        & 65535u;
    particle.layer = particle.layer >> 1u;
    particle.position = vec3f(
        scene.transform[1],
        settings.gain + settings.bias.y + f32(extractBits(i32(settings.table[gl_LocalInvocationIndex].x), 0u, 16u))
    );
    let tmp3 = particle;
    copies.copies[gl_LocalInvocationIndex].position = tmp3.position;
    copies.copies[gl_LocalInvocationIndex].id_flags_layer =
        (tmp3.id | (tmp3.flags << 16u)) | (u32(tmp3.layer & 255) << 24u);
    atomicAdd(
        &scene.hits,
        u32(i32(arrayLength(&scene.tail) * 2u) + i32(arrayLength(&copies.copies)))
            + ((scene.tail[gl_LocalInvocationIndex >> 1u] >> ((gl_LocalInvocationIndex & 1u) * 16u)) & 65535u)
    );
}
