struct Light {
    at: vec3f,
    on: bool,
    falloff: array<f32, 2>,
    cone: mat2x2f,
    mask: vec2u,
}

struct Light_1 {
    at: vec3f,
    on: u32,
    falloff: array<f32, 2>,
    cone: mat2x2f,
    mask: vec2u,
}

struct Light_2 {
    at: vec3f,
    on: u32,
    falloff: array<f32, 2>,
    cone: mat2x2f,
    mask: vec2u,
}

struct Padded {
    @size(16) value: f32,
}

struct Padded_1 {
    @size(16) value: vec2f,
}

struct Light_3 {
    at: vec3f,
    on: u32,
    falloff: array<Padded, 2>,
    cone: array<Padded_1, 2>,
    mask: vec2u,
}

struct In {
    lights: array<Light_3, 3>,
}

struct Out {
    copies: array<Light_1, 3>,
}

@group(0) @binding(1) var<uniform> in: In;
@group(0) @binding(0) var<storage, read_write> out: Out;
var<workgroup> kept: Light;

fn dim(light: ptr<function, Light>) -> Light {
    (*light).falloff[1] = (*light).falloff[1] * 0.5;
    (*light).on = !(*light).on;
    return *light;
}

@compute @workgroup_size(1)
fn main() {
    var tmp1: array<Light_1, 3>;
    let tmp2 = Light_2(
        in.lights[2].at,
        in.lights[2].on,
        array<f32, 2>(in.lights[2].falloff[0].value, in.lights[2].falloff[1].value),
        mat2x2f(in.lights[2].cone[0].value, in.lights[2].cone[1].value),
        in.lights[2].mask
    );
    kept.at = tmp2.at;
    kept.on = tmp2.on != 0u;
    kept.falloff = array<f32, 2>(tmp2.falloff[0], tmp2.falloff[1]);
    kept.cone = tmp2.cone;
    kept.mask = tmp2.mask;
    let tmp3 = array<Light_2, 3>(
        Light_2(
            in.lights[0].at,
            in.lights[0].on,
            array<f32, 2>(in.lights[0].falloff[0].value, in.lights[0].falloff[1].value),
            mat2x2f(in.lights[0].cone[0].value, in.lights[0].cone[1].value),
            in.lights[0].mask
        ),
        Light_2(
            in.lights[1].at,
            in.lights[1].on,
            array<f32, 2>(in.lights[1].falloff[0].value, in.lights[1].falloff[1].value),
            mat2x2f(in.lights[1].cone[0].value, in.lights[1].cone[1].value),
            in.lights[1].mask
        ),
        Light_2(
            in.lights[2].at,
            in.lights[2].on,
            array<f32, 2>(in.lights[2].falloff[0].value, in.lights[2].falloff[1].value),
            mat2x2f(in.lights[2].cone[0].value, in.lights[2].cone[1].value),
            in.lights[2].mask
        )
    );
    var tmp4 = 0u;
    while tmp4 < 3u {
        let tmp5 = tmp3[tmp4];
        tmp1[tmp4] = Light_1(tmp5.at, tmp5.on, array<f32, 2>(tmp5.falloff[0], tmp5.falloff[1]), tmp5.cone, tmp5.mask);
        tmp4++;
    }
    out.copies = tmp1;
    var param = kept;
    let tmp6 = dim(&param);
    out.copies[1].at = tmp6.at;
    out.copies[1].on = select(0u, 1u, tmp6.on);
    out.copies[1].falloff = array<f32, 2>(tmp6.falloff[0], tmp6.falloff[1]);
    out.copies[1].cone = tmp6.cone;
    out.copies[1].mask = tmp6.mask;
}
