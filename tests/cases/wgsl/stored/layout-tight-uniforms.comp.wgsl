requires uniform_buffer_standard_layout;

struct Light {
    at: vec3f,
    power: array<f32, 2>,
}

struct Out {
    two: i32,
    o: array<f32>,
}

struct Light_1 {
    at: vec3f,
    power: array<f32, 2>,
}

struct Light_2 {
    at_x: f32,
    at_y: f32,
    at_z: f32,
    power: array<f32, 2>,
}

struct Padded {
    value_x: f32,
    value_y: f32,
    value_z: f32,
}

struct Many {
    first: f32,
    lights: array<Light_2, 40>,
    turn: array<Padded, 2>,
}

struct Padded_1 {
    value_x: f32,
    value_y: f32,
    value_z: f32,
}

struct Few {
    weights: array<f32, 3>,
    light: Light_2,
    turn: array<Padded_1, 2>,
}

@group(0) @binding(2) var<uniform> many: Many;
@group(0) @binding(0) var<storage, read_write> out: Out;
@group(0) @binding(1) var<uniform> few: Few;

@compute @workgroup_size(1)
fn main() {
    var light: Light;
    let tmp1 = out.two * 9;
    let tmp2 =
        Light_1(vec3f(many.lights[tmp1].at_x, many.lights[tmp1].at_y, many.lights[tmp1].at_z), many.lights[tmp1].power);
    light.at = tmp2.at;
    light.power[0] = tmp2.power[0];
    light.power[1] = tmp2.power[1];
    out.o[0] = few.weights[out.two];
    out.o[1] =
        few.light.power[out.two - 1] + vec3f(few.turn[1].value_x, few.turn[1].value_y, few.turn[1].value_z)[out.two];
    out.o[2] = light.at.z;
    out.o[3] = light.power[1];
    out.o[4] = vec3f(many.lights[3].at_x, many.lights[3].at_y, many.lights[3].at_z)[out.two] + many.first;
    out.o[5] = vec3f(many.turn[1].value_x, many.turn[1].value_y, many.turn[1].value_z)[out.two];
}
