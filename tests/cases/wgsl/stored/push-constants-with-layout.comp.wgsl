// report: draw is at @group(0) @binding(999): the push constants
requires uniform_buffer_standard_layout;

struct Draw {
    @size(16) padding: u32,
    first: f32,
    list: array<f32, 3>,
    turn: mat2x2f,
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
    let tmp1 = array<f32, 4>(draw.first, draw.list[out.i], draw.turn[1].y, draw.last);
    out.o[0] = tmp1[0];
    out.o[1] = tmp1[1];
    out.o[2] = tmp1[2];
    out.o[3] = tmp1[3];
}
