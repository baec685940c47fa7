@id(0) override FAR: f32 = 1e+30;

struct Data {
    w: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

fn runtime_f32(a: f32) -> f32 {
    return a;
}

fn runtime_u32(a: u32) -> u32 {
    return a;
}

@compute @workgroup_size(1)
fn main() {
    data.w[0] = 7u;
    if FAR < 10000000000.0 {
        data.w[0] = u32(runtime_f32(FAR) * FAR);
    }
    if FAR < 0.0 {
        data.w[1] = 5u / runtime_u32(select(0u, 1u, FAR < 1.0 && -FAR > 2.0));
    }
}
