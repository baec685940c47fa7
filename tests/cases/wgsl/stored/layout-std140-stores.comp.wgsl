struct Padded {
    @size(16) value: f32,
}

struct Padded_1 {
    @size(16) value: vec2f,
}

struct Item {
    @size(16) a: f32,
    pair: array<Padded_1, 2>,
    turn: array<Padded_1, 2>,
    three: vec3f,
}

struct Data {
    scalars: array<Padded, 3>,
    wide: array<Padded_1, 3>,
    one: Item,
    items: array<Item>,
}

struct Index {
    i: i32,
    j: i32,
    count: i32,
}

struct Item_1 {
    a: f32,
    pair: array<vec2f, 2>,
    turn: mat2x2f,
    three: vec3f,
}

const constant = array<f32, 3>(-1.0, -2.0, -3.0);
const constant_1 = mat3x2f(vec2f(-4.0, -5.0), vec2f(-6.0, -7.0), vec2f(-8.0, -9.0));
const constant_2 = array<vec2f, 2>(vec2f(-12.0), vec2f(-13.0));

@group(0) @binding(1) var<storage, read_write> data: Data;
@group(0) @binding(0) var<storage, read_write> index: Index;

@compute @workgroup_size(1)
fn main() {
    data.scalars[0].value = constant[0];
    data.scalars[1].value = constant[1];
    data.scalars[2].value = constant[2];
    let tmp1 = index.j;
    data.scalars[tmp1].value = data.scalars[tmp1].value + 0.5;
    data.wide[0].value = constant_1[0];
    data.wide[1].value = constant_1[1];
    data.wide[2].value = constant_1[2];
    data.wide[index.j].value = data.wide[index.i].value.yx;
    data.wide[index.i].value[index.i] = -10.0;
    let tmp2 = Item_1(
        data.one.a,
        array<vec2f, 2>(data.one.pair[0].value, data.one.pair[1].value),
        mat2x2f(data.one.turn[0].value, data.one.turn[1].value),
        data.one.three
    );
    let tmp3 = index.j;
    data.items[tmp3].a = tmp2.a;
    data.items[tmp3].pair[0].value = tmp2.pair[0];
    data.items[tmp3].pair[1].value = tmp2.pair[1];
    data.items[tmp3].turn[0].value = tmp2.turn[0];
    data.items[tmp3].turn[1].value = tmp2.turn[1];
    data.items[tmp3].three = tmp2.three;
    data.items[index.i].turn[index.i].value.x = -11.0;
    data.items[0].pair[0].value = constant_2[0];
    data.items[0].pair[1].value = constant_2[1];
    data.one.three.z = vec2f(-14.0, -15.0).x;
    data.one.three.x = vec2f(-14.0, -15.0).y;
    index.count = i32(arrayLength(&data.items));
}
