struct raw_1 {
    data: array<u32>,
}

struct Padded {
    @size(16) value: f32,
}

struct Frame {
    time: f32,
    sun_x: f32,
    sun_y: f32,
    sun_z: f32,
    a: f32,
    b_x: f32,
    b_y: f32,
    bone: mat4x3f,
    m: mat2x3f,
    list: array<Padded, 2>,
    tail: vec4f,
}

struct Particle {
    at: vec3f,
    life: f32,
    spin: vec2f,
    basis: mat3x3f,
}

struct particles_1 {
    data: array<Particle>,
}

@group(0) @binding(0) var<storage, read_write> raw: raw_1;
@group(0) @binding(1) var<uniform> frame: Frame;
@group(0) @binding(2) var<storage, read_write> particles: particles_1;

@compute @workgroup_size(1)
fn main() {
    let tmp1 = raw.data[0];
    raw.data[4] = bitcast<vec4u>(vec4f(vec3f(frame.sun_x, frame.sun_y, frame.sun_z), frame.time)).x;
    raw.data[5] = bitcast<vec4u>(vec4f(vec3f(frame.sun_x, frame.sun_y, frame.sun_z), frame.time)).y;
    raw.data[6] = bitcast<vec4u>(vec4f(vec3f(frame.sun_x, frame.sun_y, frame.sun_z), frame.time)).z;
    raw.data[7] = bitcast<vec4u>(vec4f(vec3f(frame.sun_x, frame.sun_y, frame.sun_z), frame.time)).w;
    raw.data[8] = bitcast<vec3u>(vec4f(vec2f(frame.b_x, frame.b_y), frame.a, 1.0) * transpose(frame.bone)).x;
    raw.data[9] = bitcast<vec3u>(vec4f(vec2f(frame.b_x, frame.b_y), frame.a, 1.0) * transpose(frame.bone)).y;
    raw.data[10] = bitcast<vec3u>(vec4f(vec2f(frame.b_x, frame.b_y), frame.a, 1.0) * transpose(frame.bone)).z;
    raw.data[12] = bitcast<vec4u>(vec4f(frame.m[tmp1], frame.list[tmp1].value)).x;
    raw.data[13] = bitcast<vec4u>(vec4f(frame.m[tmp1], frame.list[tmp1].value)).y;
    raw.data[14] = bitcast<vec4u>(vec4f(frame.m[tmp1], frame.list[tmp1].value)).z;
    raw.data[15] = bitcast<vec4u>(vec4f(frame.m[tmp1], frame.list[tmp1].value)).w;
    var tmp2 = transpose(particles.data[tmp1].basis);
    let tmp3 = particles.data[tmp1].life;
    let tmp4 = particles.data[tmp1].spin;
    let tmp5 = particles.data[tmp1].at + (tmp2[tmp1] + frame.tail.xyz);
    tmp2[2].y = vec3f(frame.sun_x, frame.sun_y, frame.sun_z)[tmp1];
    let tmp6 = tmp2;
    particles.data[2].at = tmp5;
    particles.data[2].life = tmp3;
    particles.data[2].spin = tmp4;
    particles.data[2].basis = transpose(tmp6);
}
