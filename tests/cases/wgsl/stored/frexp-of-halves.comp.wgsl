enable f16;

struct ResType {
    member_0: f16,
    member_1: i32,
}

struct Data {
    x: f32,
    fraction: f32,
    exponent: i32,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

fn frexp_f16(a: f16) -> ResType {
    let parts = frexp(f32(a));
    return ResType(f16(parts.fract), parts.exp);
}

@compute @workgroup_size(1)
fn main() {
    let tmp1 = frexp_f16(f16(data.x));
    let e = tmp1.member_1;
    data.fraction = f32(tmp1.member_0);
    data.exponent = e;
}
