struct Out {
    o: array<u32, 16>,
}

@group(0) @binding(0) var<storage, read_write> out: Out;

@compute @workgroup_size(16)
fn main(@builtin(local_invocation_index) gl_LocalInvocationIndex: u32) {
    var id = i32(gl_LocalInvocationIndex) - 2;
    var trail = 1u;
    let tmp1 = id;
    switch tmp1 {
        case -1, 4, 2, default: {
            let tmp2 = tmp1 != 2;
            if tmp1 != 4 && tmp1 != -1 && tmp2 {
                trail *= 3u;
            }
            if tmp2 {
                trail += 5u;
            }
            trail *= 7u;
        }
        case 5, 6: {
            if tmp1 == 5 {
                trail++;
            }
            trail ^= 9u;
        }
    }
    let tmp3 = id & 3;
    switch tmp3 {
        case 3, 0, default: {
            let tmp4 = tmp3 == 3;
            if tmp4 {
                trail += 11u;
                if id > 5 {
                    break;
                }
            }
            if tmp4 || tmp3 == 0 {
                trail *= 13u;
            }
            trail += 17u;
        }
    }
    for (var k = 0; k < 4; k++) {
        let tmp5 = k;
        switch tmp5 {
            case 0, 1, 2: {
                let tmp6 = tmp5 == 0;
                if tmp6 {
                    if id == 1 {
                        continue;
                    }
                    id++;
                }
                if tmp6 || tmp5 == 1 {
                    let tmp7 = id;
                    switch tmp7 {
                        case 3, 4: {
                            if tmp7 == 3 {
                                trail += 19u;
                            }
                            continue;
                        }
                        case 7: {
                            out.o[gl_LocalInvocationIndex] = trail;
                            return;
                        }
                        default: {}
                    }
                }
                trail = trail * 23u + u32(id);
            }
            default: {}
        }
        trail += 29u;
    }
    out.o[gl_LocalInvocationIndex] = trail;
}
