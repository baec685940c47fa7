enable f16;

struct S {
    a: f32,
    b: f16,
}

struct Data {
    one_a: f32,
    one_b: f16,
    next: f16,
    two_others: array<S, 1>,
    two_last_a: f32,
    two_last_b: f16,
    after: f16,
    i: i32,
    sum: f32,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

@compute @workgroup_size(1)
fn main() {
    let tmp1 = data.i;
    data.sum = data.one_a + f32(data.next) + f32(select(data.two_last_b, data.two_others[tmp1].b, u32(tmp1) < 1u))
        + f32(data.after);
    let tmp2 = data.i - 1;
    let tmp3 = S(data.one_a, data.one_b);
    let tmp4 = u32(tmp2) < 1u;
    if tmp4 {
        data.two_others[tmp2] = tmp3;
    }
    if !tmp4 {
        data.two_last_a = tmp3.a;
        data.two_last_b = tmp3.b;
    }
    let tmp5 = S(data.two_last_a, data.two_last_b);
    data.one_a = tmp5.a;
    data.one_b = tmp5.b;
}
