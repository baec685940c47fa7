struct Small {
    x: f32,
}

struct Out {
    @size(20) i: i32,
    @size(28) a: f32,
    v: vec3f,
    @size(40) w: f32,
    @size(28) s: Small,
    far: vec2f,
    o: array<f32>,
}

struct Small_1 {
    x: f32,
}

struct Small_2 {
    @size(16) x: f32,
}

struct Three {
    v: vec3f,
}

struct In {
    @size(12) padding: u32,
    lead: f32,
    @size(16) one: Small_1,
    @size(16) next: f32,
    many: array<Small_2, 2>,
    three: Three,
    @size(160) after: f32,
    late: vec2i,
}

@group(0) @binding(0) var<storage, read_write> out: Out;
@group(0) @binding(1) var<uniform> in: In;

@compute @workgroup_size(1)
fn main() {
    out.a = in.lead;
    out.v = in.three.v;
    out.w = in.next;
    out.s.x = Small_1(in.many[out.i].x).x;
    out.far = bitcast<vec2f>(in.late);
    out.o[0] = in.one.x;
    out.o[1] = in.after;
    out.o[2] = f32(i32(arrayLength(&out.o)));
}
