// warning: coherent or volatile memory is now so only within a workgroup (OpVariable)
struct Struct {
    member_0: u32,
    member_1: u32,
    member_2: u32,
}

struct Struct_1 {
    member_0: u32,
}

@group(0) @binding(0) var<storage, read> buffer: Struct;
@group(0) @binding(1) var<storage, read_write> buffer_1: Struct_1;

@compute @workgroup_size(1)
fn main() {
    let tmp1 = buffer.member_2 == 0u;
    loop {
        var tmp2: u32;
        if tmp1 {
            tmp2 = buffer.member_0;
        } else {
            tmp2 = buffer.member_1;
        }
        if tmp2 != 0u {
            break;
        }
    }
    var tmp3: u32;
    if tmp1 {
        tmp3 = buffer.member_0;
    } else {
        tmp3 = buffer.member_1;
    }
    var tmp4: u32;
    if tmp1 {
        tmp4 = buffer.member_0;
    } else {
        tmp4 = buffer.member_1;
    }
    buffer_1.member_0 = tmp4 - tmp3;
}
