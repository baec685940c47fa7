// report: p is at @group(0) @binding(999): the push constants
struct Out {
    o: array<f32>,
}

struct Push {
    weight_0: f32,
    weight_1: f32,
    weight_2: f32,
    weight_3: f32,
    taps_0_at: vec2f,
    taps_0_kind: u32,
    taps_1_at: vec2f,
    @size(8) taps_1_kind: u32,
    turn_0_0: f32,
    turn_1_0: f32,
    turn_0_1: f32,
    turn_1_1: f32,
}

@group(0) @binding(0) var<storage, read_write> out: Out;
@group(0) @binding(999) var<uniform> p: Push;

@compute @workgroup_size(1)
fn main() {
    let i = i32(out.o[0]);
    let tmp1 = array<f32, 4>(p.weight_0, p.weight_1, p.weight_2, p.weight_3);
    out.o[1] = p.weight_1 + tmp1[i];
    let tmp2 = array<f32, 2>(p.taps_0_at.y, p.taps_1_at.y);
    out.o[2] = tmp2[i] + (mat2x2f(vec2f(p.turn_0_0, p.turn_0_1), vec2f(p.turn_1_0, p.turn_1_1)) * p.taps_1_at)[i];
}
