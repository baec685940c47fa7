struct Data {
    never: u32,
    w: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

fn runtime_f32(a: f32) -> f32 {
    return a;
}

@compute @workgroup_size(1)
fn main() {
    data.w[0] = 7u;
    if data.never != 0u {
        data.w[1] = u32(smoothstep(runtime_f32(-3.0000000054977558e+38), 3.0000000054977558e+38, f32(data.never)));
    }
}
