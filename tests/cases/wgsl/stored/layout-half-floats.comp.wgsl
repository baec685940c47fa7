enable f16;

struct Data {
    a: vec4h,
    b: vec3h,
    c: f16,
    m: mat2x2h,
    list: array<f16, 4>,
    f: f32,
    bits: u32,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

fn mod_f16(a: f16, b: f16) -> f16 {
    return a - b * floor(a / b);
}

@compute @workgroup_size(1)
fn main() {
    data.m = mat2x2h(data.a.xy, data.b.xy) * data.c;
    let tmp1 = array<f16, 4>(dot(data.a.xyz, data.b), mod_f16(data.b.y, data.a.z), max(data.c, 65504.0h), f16(data.f));
    data.list[0] = tmp1[0];
    data.list[1] = tmp1[1];
    data.list[2] = tmp1[2];
    data.list[3] = tmp1[3];
    data.f = f32(data.m[1].y);
    data.bits = bitcast<u32>(data.a.wz * 0.5h);
}
