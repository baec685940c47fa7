struct Data {
    w: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

fn is_nan_f32(a: f32) -> bool {
    return (bitcast<u32>(f32(a)) & u32(0x7fffffff)) > u32(0x7f800000);
}

@compute @workgroup_size(1)
fn main() {
    data.w[0] = select(0u, 1u, is_nan_f32(sign(bitcast<f32>(data.w[0]))));
}
