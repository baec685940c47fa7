// report: draw is at @group(0) @binding(999): the push constants
struct Draw {
    @size(16) padding: u32,
    first: f32,
    list_0: f32,
    list_1: f32,
    list_2: f32,
    turn_0: vec2f,
    turn_1: vec2f,
    last: f32,
}

struct Out {
    i: i32,
    o: array<f32, 4>,
}

@group(0) @binding(0) var<storage, read_write> out: Out;
@group(0) @binding(999) var<uniform> draw: Draw;

@compute @workgroup_size(1)
fn main() {
    let tmp1 = array<f32, 3>(draw.list_0, draw.list_1, draw.list_2);
    let tmp2 = array<f32, 4>(draw.first, tmp1[out.i], draw.turn_1.y, draw.last);
    out.o[0] = tmp2[0];
    out.o[1] = tmp2[1];
    out.o[2] = tmp2[2];
    out.o[3] = tmp2[3];
}
