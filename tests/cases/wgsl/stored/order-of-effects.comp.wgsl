struct Data {
    d: array<atomic<i32>, 4>,
    o: array<i32>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
var<private> counter: i32;

fn next() -> i32 {
    let tmp1 = counter + 1;
    counter = tmp1;
    return tmp1;
}

fn bump(x: ptr<function, i32>) -> i32 {
    let tmp1 = *x + 10;
    *x = tmp1;
    return tmp1;
}

fn clobber() -> i32 {
    atomicStore(&data.d[0], 100);
    return 1;
}

fn swap(a: ptr<function, i32>, b: ptr<function, i32>) {
    let t = *a;
    *a = *b;
    *b = t;
}

fn both(a: ptr<function, i32>, b: ptr<function, i32>) {
    *a = 1;
    *b = 2;
}

@compute @workgroup_size(1)
fn main() {
    var a: array<i32, 4>;
    var param: i32;
    var param_1: i32;
    var tmp1: i32;
    var fresh: i32;
    counter = 0;
    var x = atomicLoad(&data.d[0]);
    var i = 0;
    let tmp2 = atomicLoad(&data.d[0]);
    let tmp3 = atomicLoad(&data.d[1]);
    let tmp4 = atomicLoad(&data.d[2]);
    let tmp5 = array<i32, 4>(tmp2, tmp3, tmp4, atomicLoad(&data.d[3]));
    a[0] = tmp5[0];
    a[1] = tmp5[1];
    a[2] = tmp5[2];
    a[3] = tmp5[3];
    let tmp6 = counter;
    let tmp7 = tmp6 + next() * 10;
    data.o[0] = tmp7 + counter * 100;
    var param_2 = x;
    let tmp8 = x;
    let tmp9 = bump(&param_2);
    x = param_2;
    data.o[1] = tmp8 + tmp9 + x;
    let tmp10 = atomicLoad(&data.d[0]);
    let tmp11 = tmp10 + clobber();
    data.o[2] = tmp11 + atomicLoad(&data.d[0]);
    let tmp12 = next();
    let tmp13 = next();
    data.o[3] = tmp12 - tmp13 * next();
    let tmp14 = i;
    i = tmp14 + 1;
    a[tmp14] = i;
    let tmp15 = i + 1;
    i = tmp15;
    a[tmp15] = a[tmp15] + i;
    let tmp16 = next() & 3;
    a[tmp16] = next();
    let tmp17 = i;
    var param_3 = a[0];
    var param_4 = a[tmp17];
    swap(&param_3, &param_4);
    a[0] = param_3;
    a[tmp17] = param_4;
    var param_5 = x;
    var param_6 = i;
    swap(&param_5, &param_6);
    x = param_5;
    i = param_6;
    both(&param, &param_1);
    x = param;
    x = param_1;
    data.o[4] = a[0] + 10 * a[1] + 100 * a[2] + 1000 * a[3] + 10000 * x;
    if (atomicLoad(&data.d[1]) > 5 && next() > 0) || next() > 0 {
        tmp1 = next();
    } else {
        tmp1 = -next();
    }
    data.o[5] = tmp1;
    let tmp18 = next();
    let tmp19 = counter;
    let tmp20 = next();
    var v = vec4i(tmp18, tmp19, tmp20, x);
    let tmp21 = v.xy;
    v.y = tmp21.x;
    v.x = tmp21.y;
    v[v.w] = v.x;
    var param_7 = v.z;
    bump(&param_7);
    v.z = param_7;
    var param_8 = v.x;
    var param_9 = v.w;
    swap(&param_8, &param_9);
    v.x = param_8;
    v.w = param_9;
    data.o[6] = v.x + 100 * v.y + 10000 * v.z + 1000000 * v.w;
    let old = atomicLoad(&data.d[2]);
    atomicStore(&data.d[2], atomicLoad(&data.d[3]));
    atomicStore(&data.d[3], old);
    let tmp22 = next();
    data.o[tmp22] = counter;
    let tmp23 = next();
    let tmp24 = next();
    data.o[7] = select(tmp23, tmp24, next() > 0);
    let tmp25 = next();
    let tmp26 = insertBits(tmp25, next(), 4u, 4u);
    let tmp27 = tmp26 + atomicAdd(&data.d[1], atomicLoad(&data.d[1]));
    data.o[8] = tmp27 + atomicLoad(&data.d[1]);
    var k = 0;
    var last = -1;
    loop {
        if k >= 3 { break; }
        if k == 0 {
            fresh = 7;
        }
        data.o[9] = data.o[9] + select(last, fresh, k == 0);
        continuing {
            let tmp28 = k;
            k = tmp28 + 1;
            last = tmp28;
        }
    }
}
