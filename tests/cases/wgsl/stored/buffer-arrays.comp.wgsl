// report: parts_0 is at @group(0) @binding(1): element 0 of @group(0) @binding(1)
// report: parts_1 is at @group(0) @binding(633): element 1 of @group(0) @binding(1)
// report: parts_2 is at @group(0) @binding(634): element 2 of @group(0) @binding(1)
struct Out {
    i: i32,
    j: i32,
    a: f32,
    b: f32,
    c: f32,
    count: i32,
    d: f32,
}

struct Part {
    values: array<f32>,
}

@group(0) @binding(0) var<storage, read_write> out: Out;
@group(0) @binding(1) var<storage, read_write> parts_0: Part;
@group(0) @binding(633) var<storage, read_write> parts_1: Part;
@group(0) @binding(634) var<storage, read_write> parts_2: Part;

@compute @workgroup_size(1)
fn main() {
    out.a = parts_0.values[1];
    let tmp1 = out.i;
    var tmp2: f32;
    switch out.i {
        case 0: {
            tmp2 = parts_0.values[tmp1];
        }
        case 1: {
            tmp2 = parts_1.values[tmp1];
        }
        default: {
            tmp2 = parts_2.values[tmp1];
        }
    }
    out.b = tmp2;
    var tmp3: f32;
    switch out.j {
        case 0: {
            tmp3 = parts_0.values[5];
        }
        case 1: {
            tmp3 = parts_1.values[5];
        }
        default: {
            tmp3 = parts_2.values[5];
        }
    }
    out.c = tmp3;
    var tmp4: u32;
    switch out.j {
        case 0: {
            tmp4 = arrayLength(&parts_0.values);
        }
        case 1: {
            tmp4 = arrayLength(&parts_1.values);
        }
        default: {
            tmp4 = arrayLength(&parts_2.values);
        }
    }
    out.count = i32(tmp4);
    switch out.i {
        case 0: {
            parts_0.values[7] = 9.0;
        }
        case 1: {
            parts_1.values[7] = 9.0;
        }
        default: {
            parts_2.values[7] = 9.0;
        }
    }
    out.d = parts_2.values[7];
}
