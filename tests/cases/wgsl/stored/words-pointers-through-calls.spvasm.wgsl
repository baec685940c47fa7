struct Struct {
    words: array<u32>,
}

struct Struct_1 {
    words: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> first: Struct;
@group(0) @binding(1) var<storage, read_write> second: Struct_1;
var<workgroup> tile: array<u32, 4>;

@compute @workgroup_size(1)
fn main() {
    var p = 8u;
    var tmp1 = 0u;
    var tmp2: u32;
    var tmp3: u32;
    loop {
        let tmp4 = p - 2u;
        let tmp5 = first.words[tmp4];
        tile[tmp1] = tmp5;
        let tmp6 = (i32(tmp4) - 8) / 2;
        let tmp7 = (tmp5 & 2u) == 2u;
        let tmp8 = select(tmp4, 2u, tmp7);
        switch select(0u, 2u, tmp7) {
            case 0u: {
                first.words[tmp8 + 3u] = u32(tmp6);
            }
            default: {
                second.words[tmp8 + 3u] = u32(tmp6);
            }
        }
        if tmp4 == 0u {
            tmp2 = tmp1;
            tmp3 = p - 2u;
            break;
        }
        p -= 2u;
        tmp1++;
    }
    first.words[tmp3] = tile[tmp2 - 1u];
}
