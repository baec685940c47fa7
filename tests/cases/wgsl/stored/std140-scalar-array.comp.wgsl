struct Out {
    result: array<f32, 4>,
}

struct Padded {
    @size(16) value: f32,
}

struct Blur {
    weight: array<Padded, 3>,
    gain: f32,
}

@group(0) @binding(1) var<storage, read_write> out: Out;
@group(0) @binding(0) var<uniform> blur: Blur;

@compute @workgroup_size(1)
fn main() {
    for (var k = 0; k < 3; k++) {
        out.result[k] = blur.weight[k].value;
    }
    out.result[3] = blur.gain;
}
