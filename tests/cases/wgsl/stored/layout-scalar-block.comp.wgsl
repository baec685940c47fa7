requires uniform_buffer_standard_layout;

struct Vertex {
    at: array<f32, 3>,
    normal: array<f32, 3>,
    uv: array<f32, 2>,
    weight: f32,
}

struct Out {
    i: i32,
    j: i32,
    pad: f32,
    colour: array<f32, 4>,
    basis: array<array<f32, 3>, 3>,
    vertices: array<Vertex>,
}

struct Padded {
    value_x: f32,
    value_y: f32,
    value_z: f32,
}

struct Padded_1 {
    value_x: f32,
    value_y: f32,
    value_z: f32,
}

struct Vertex_1 {
    at_x: f32,
    at_y: f32,
    at_z: f32,
    normal_x: f32,
    normal_y: f32,
    normal_z: f32,
    uv_x: f32,
    uv_y: f32,
    weight: f32,
}

struct In {
    a: f32,
    b_x: f32,
    b_y: f32,
    points: array<Padded, 3>,
    list: array<f32, 3>,
    m: array<Padded_1, 2>,
    first: Vertex_1,
}

struct Vertex_2 {
    at: vec3f,
    normal: vec3f,
    uv: vec2f,
    weight: f32,
}

@group(0) @binding(0) var<storage, read_write> out: Out;
@group(0) @binding(1) var<uniform> in: In;

@compute @workgroup_size(1)
fn main() {
    let tmp1 = out.j;
    let tmp2 = vec4f(vec3f(in.points[tmp1].value_x, in.points[tmp1].value_y, in.points[tmp1].value_z), in.list[out.i]);
    out.colour[0] = tmp2.x;
    out.colour[1] = tmp2.y;
    out.colour[2] = tmp2.z;
    out.colour[3] = tmp2.w;
    out.colour[out.j] = in.b_y + in.a;
    let tmp3 = out.i;
    let tmp4 = vec3f(in.m[tmp3].value_x, in.m[tmp3].value_y, in.m[tmp3].value_z);
    let tmp5 = out.i;
    out.basis[tmp5][0] = tmp4.x;
    out.basis[tmp5][1] = tmp4.y;
    out.basis[tmp5][2] = tmp4.z;
    let tmp6 = out.i;
    out.basis[out.j][out.i] = vec3f(in.points[tmp6].value_x, in.points[tmp6].value_y, in.points[tmp6].value_z)[out.j];
    let tmp7 = Vertex_2(
        vec3f(in.first.at_x, in.first.at_y, in.first.at_z),
        vec3f(in.first.normal_x, in.first.normal_y, in.first.normal_z),
        vec2f(in.first.uv_x, in.first.uv_y),
        in.first.weight
    );
    let tmp8 = out.j;
    out.vertices[tmp8].at[0] = tmp7.at.x;
    out.vertices[tmp8].at[1] = tmp7.at.y;
    out.vertices[tmp8].at[2] = tmp7.at.z;
    out.vertices[tmp8].normal[0] = tmp7.normal.x;
    out.vertices[tmp8].normal[1] = tmp7.normal.y;
    out.vertices[tmp8].normal[2] = tmp7.normal.z;
    out.vertices[tmp8].uv[0] = tmp7.uv.x;
    out.vertices[tmp8].uv[1] = tmp7.uv.y;
    out.vertices[tmp8].weight = tmp7.weight;
    let tmp9 = mat3x3f(
        vec3f(out.basis[0][0], out.basis[0][1], out.basis[0][2]),
        vec3f(out.basis[1][0], out.basis[1][1], out.basis[1][2]),
        vec3f(out.basis[2][0], out.basis[2][1], out.basis[2][2])
    )
        * vec3f(out.vertices[0].at[0], out.vertices[0].at[1], out.vertices[0].at[2]);
    let tmp10 = out.i;
    out.vertices[tmp10].normal[0] = tmp9.x;
    out.vertices[tmp10].normal[1] = tmp9.y;
    out.vertices[tmp10].normal[2] = tmp9.z;
    out.vertices[0].uv[1] = f32(i32(arrayLength(&out.vertices)));
}
