// warning: specialization constant 0 keeps its default, since WGSL allows no override there: choose its value with `--spec` ("COUNT")
// report: specialization constant 0 has no override
@id(1) override SCALE: i32 = 2;

struct In {
    lights: array<vec4f, 3>,
}

struct Out {
    o: array<f32>,
}

@group(0) @binding(1) var<uniform> in: In;
@group(0) @binding(0) var<storage, read_write> out: Out;

@compute @workgroup_size(1)
fn main() {
    var kept: array<f32, 4>;
    for (var k = 0; k < 3; k++) {
        kept[k + 1] = in.lights[k].y * f32(SCALE);
    }
    for (var k_1 = 1; k_1 < 4; k_1++) {
        out.o[k_1] = kept[k_1];
    }
}
