struct Data {
    w: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

fn precise_f32(a: f32) -> f32 {
    return f32(bitcast<f32>(min(bitcast<u32>(f32(a)), u32(0xfffffffe))));
}

@compute @workgroup_size(1)
fn main() {
    let big = f32(data.w[0]);
    let small = f32(data.w[1]);
    let sum = precise_f32(precise_f32(big) + precise_f32(small));
    let back = precise_f32(sum - precise_f32(big));
    let error =
        precise_f32(precise_f32(precise_f32(big) - precise_f32(sum - back)) + precise_f32(precise_f32(small) - back));
    data.w[0] = u32(back);
    data.w[1] = u32(error);
}
