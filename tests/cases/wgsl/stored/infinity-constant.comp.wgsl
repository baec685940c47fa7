struct Data {
    distances: array<f32, 3>,
    nearest: f32,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

fn from_bits_f32(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

@compute @workgroup_size(1)
fn main() {
    var best = from_bits_f32(0x7f800000u);
    for (var k = 0; k < 3; k++) {
        best = min(best, data.distances[k]);
    }
    data.nearest = best;
}
