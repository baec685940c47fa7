struct Struct {
    words: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> buffer: Struct;

@compute @workgroup_size(1)
fn main() {
    var tmp1 = 0u;
    var tmp2 = 0u;
    var tmp3 = 2u;
    var tmp4: u32;
    loop {
        let tmp5 = tmp1 + 1u;
        let tmp6 = tmp2 + buffer.words[tmp3];
        if tmp5 >= 4u {
            tmp4 = tmp6;
            break;
        }
        tmp1 = tmp5;
        tmp2 = tmp6;
        tmp3++;
    }
    buffer.words[0] = tmp4;
}
