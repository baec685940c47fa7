struct Out {
    i: i32,
    j: i32,
    o: array<f32>,
}

struct Leaf {
    a: f32,
    pair: array<vec2f, 2>,
    turn: mat2x2f,
}

struct Branch {
    leaves: array<Leaf, 2>,
    wide: mat3x2f,
    last: f32,
}

struct Padded {
    @size(16) value: vec2f,
}

struct Leaf_1 {
    @size(16) a: f32,
    pair: array<Padded, 2>,
    turn: array<Padded, 2>,
}

struct Branch_1 {
    leaves: array<Leaf_1, 2>,
    wide: array<Padded, 3>,
    last: f32,
}

struct Padded_1 {
    @size(16) value: f32,
}

struct In {
    @size(16) first: f32,
    @size(224) branch: Branch_1,
    grid: array<array<Padded_1, 3>, 2>,
    turns: array<array<Padded, 4>, 2>,
    three: vec3f,
    tail: f32,
}

struct Leaf_2 {
    a: f32,
    pair: array<vec2f, 2>,
    turn: mat2x2f,
}

struct Branch_2 {
    leaves: array<Leaf_2, 2>,
    wide: mat3x2f,
    last: f32,
}

@group(0) @binding(0) var<storage, read_write> out: Out;
@group(0) @binding(1) var<uniform> in: In;
var<private> n: i32;

fn put(x: f32) {
    let tmp1 = n;
    n = tmp1 + 1;
    out.o[tmp1] = x;
}

fn put_1(v: vec2f) {
    put(v.x);
    put(v.y);
}

fn put_2(leaf: Leaf) {
    put(leaf.a);
    put_1(leaf.pair[out.i]);
    put_1(leaf.turn[0]);
    put_1(leaf.turn[1]);
}

fn sum(row: array<f32, 3>) -> f32 {
    return row[0] + 2.0 * row[1] + 3.0 * row[2];
}

@compute @workgroup_size(1)
fn main() {
    var param: Leaf;
    var whole: Branch;
    var param_1: array<f32, 3>;
    n = 0;
    put(in.first);
    let tmp1 = out.i;
    let tmp2 = Leaf_2(
        in.branch.leaves[tmp1].a,
        array<vec2f, 2>(in.branch.leaves[tmp1].pair[0].value, in.branch.leaves[tmp1].pair[1].value),
        mat2x2f(in.branch.leaves[tmp1].turn[0].value, in.branch.leaves[tmp1].turn[1].value)
    );
    param.a = tmp2.a;
    param.pair[0] = tmp2.pair[0];
    param.pair[1] = tmp2.pair[1];
    param.turn = tmp2.turn;
    put_2(param);
    put_1(in.branch.leaves[0].turn[out.i].value);
    put(in.branch.leaves[out.i].turn[out.i].value[out.i]);
    let tmp3 = Branch_2(
        array<Leaf_2, 2>(
            Leaf_2(
                in.branch.leaves[0].a,
                array<vec2f, 2>(in.branch.leaves[0].pair[0].value, in.branch.leaves[0].pair[1].value),
                mat2x2f(in.branch.leaves[0].turn[0].value, in.branch.leaves[0].turn[1].value)
            ),
            Leaf_2(
                in.branch.leaves[1].a,
                array<vec2f, 2>(in.branch.leaves[1].pair[0].value, in.branch.leaves[1].pair[1].value),
                mat2x2f(in.branch.leaves[1].turn[0].value, in.branch.leaves[1].turn[1].value)
            )
        ),
        mat3x2f(in.branch.wide[0].value, in.branch.wide[1].value, in.branch.wide[2].value),
        in.branch.last
    );
    whole.leaves[0].a = tmp3.leaves[0].a;
    whole.leaves[0].pair[0] = tmp3.leaves[0].pair[0];
    whole.leaves[0].pair[1] = tmp3.leaves[0].pair[1];
    whole.leaves[0].turn = tmp3.leaves[0].turn;
    whole.leaves[1].a = tmp3.leaves[1].a;
    whole.leaves[1].pair[0] = tmp3.leaves[1].pair[0];
    whole.leaves[1].pair[1] = tmp3.leaves[1].pair[1];
    whole.leaves[1].turn = tmp3.leaves[1].turn;
    whole.wide = tmp3.wide;
    whole.last = tmp3.last;
    put_2(whole.leaves[0]);
    put_1(whole.wide[out.j]);
    put(whole.last);
    put_1(mat3x2f(in.branch.wide[0].value, in.branch.wide[1].value, in.branch.wide[2].value) * vec3f(1.0, 2.0, 3.0));
    put(in.grid[out.i][out.j].value);
    let tmp4 = out.i;
    let tmp5 = array<f32, 3>(in.grid[tmp4][0].value, in.grid[tmp4][1].value, in.grid[tmp4][2].value);
    param_1[0] = tmp5[0];
    param_1[1] = tmp5[1];
    param_1[2] = tmp5[2];
    put(sum(param_1));
    put_1(in.turns[out.i][out.j].value);
    put_1(
        mat4x2f(in.turns[1][0].value, in.turns[1][1].value, in.turns[1][2].value, in.turns[1][3].value)
            * vec4f(1.0, 2.0, 3.0, 4.0)
    );
    put(in.three.z);
    put(in.three[out.j]);
    put(in.tail);
}
