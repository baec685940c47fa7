// report: the views ["Rows", "Words"] of @group(0) @binding(0) are now one buffer
struct Rows {
    words: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> rows: Rows;

@compute @workgroup_size(1)
fn main() {
    var tmp1: array<u32, 40>;
    var tmp2: array<u32, 40>;
    var tmp3 = 0u;
    while tmp3 < 40u {
        tmp2[tmp3] = rows.words[tmp3];
        tmp3++;
    }
    let tmp4 = tmp2;
    var tmp5 = 0u;
    while tmp5 < 40u {
        rows.words[tmp5 + 40u] = tmp4[tmp5];
        tmp5++;
    }
    rows.words[41] = 9u;
    var tmp6 = 0u;
    while tmp6 < 40u {
        tmp1[tmp6] = rows.words[tmp6 + 40u];
        tmp6++;
    }
    let tmp7 = tmp1;
    var tmp8 = 0u;
    while tmp8 < 40u {
        rows.words[tmp8] = tmp7[tmp8];
        tmp8++;
    }
}
