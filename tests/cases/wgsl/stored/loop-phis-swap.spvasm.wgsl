struct Struct {
    member_0: u32,
    member_1: u32,
}

@group(0) @binding(0) var<storage, read_write> buffer: Struct;

@compute @workgroup_size(1)
fn main() {
    var tmp1 = 10u;
    var tmp2 = 20u;
    var tmp3 = 0u;
    var tmp4: u32;
    var tmp5: u32;
    loop {
        if tmp3 >= 3u {
            tmp4 = tmp1;
            tmp5 = tmp2;
            break;
        }
        let tmp6 = tmp1;
        tmp1 = tmp2;
        tmp2 = tmp6;
        tmp3++;
    }
    buffer.member_0 = tmp4;
    buffer.member_1 = tmp5;
}
