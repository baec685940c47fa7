struct Out {
    result: array<u32, 5>,
}

@group(0) @binding(0) var<storage, read_write> out: Out;

@compute @workgroup_size(1)
fn main() {
    for (var k = 0u; k < 5u; k++) {
        var sum = 0u;
        out.result[k] = 0u;
        let tmp1 = k;
        switch tmp1 {
            case 0u, 3u, default: {
                if tmp1 == 0u {
                    sum++;
                }
                if tmp1 != 3u {
                    sum += 10u;
                }
                sum += 100u;
            }
            case 4u: {
                continue;
            }
            case 2u: {
                sum += 1000u;
            }
        }
        out.result[k] = sum;
    }
}
