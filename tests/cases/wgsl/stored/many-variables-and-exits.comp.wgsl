struct Data {
    w: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

@compute @workgroup_size(1)
fn main() {
    var a = data.w[0] + 0u;
    var b = data.w[0] + 1u;
    var c = data.w[0] + 2u;
    var d = data.w[0] + 3u;
    var e = data.w[0] + 4u;
    var f = data.w[0] + 5u;
    var g = data.w[0] + 6u;
    var h = data.w[0] + 7u;
    var m = data.w[0] + 8u;
    var n = data.w[0] + 9u;
    var p = data.w[0] + 10u;
    var q = data.w[0] + 11u;
    for (var j = 1u; j < 17u; j++) {
        let k = data.w[j];
        if k == 40u {
            a += 5u;
            continue;
        }
        b *= 3u;
        if k == 41u {
            c ^= a;
            continue;
        }
        if k == 42u {
            d += b;
            break;
        }
        switch k {
            case 0u: {
                a += b * j;
            }
            case 1u: {
                b += g * j;
            }
            case 2u: {
                c += q * j;
                if j > 5u {
                    break;
                }
                a++;
            }
            case 3u: {
                d += e * j;
            }
            case 4u: {
                e += n * j;
            }
            case 5u: {
                f += c * j;
            }
            case 6u: {
                g += h * j;
            }
            case 7u: {
                h += a * j;
            }
            case 8u: {
                m += f * j;
            }
            case 9u: {
                n += p * j;
                if j > 5u {
                    break;
                }
                a++;
            }
            case 10u: {
                p += d * j;
            }
            case 11u: {
                q += m * j;
            }
            default: {}
        }
        if k == 1u {
            a ^= j;
        } else if k == 2u {
            b ^= j;
        } else if k == 3u {
            c ^= j;
        } else if k == 4u {
            d ^= j;
        } else if k == 5u {
            e ^= j;
        } else if k == 6u {
            f ^= j;
        } else if k == 7u {
            g ^= j;
        } else if k == 8u {
            h ^= j;
        } else if k == 9u {
            m ^= j;
        } else if k == 10u {
            n ^= j;
        } else if k == 11u {
            p ^= j;
        } else if k == 12u {
            q ^= j;
        }
    }
    data.w[0] = a;
    data.w[1] = b;
    data.w[2] = c;
    data.w[3] = d;
    data.w[4] = e;
    data.w[5] = f;
    data.w[6] = g;
    data.w[7] = h;
    data.w[8] = m;
    data.w[9] = n;
    data.w[10] = p;
    data.w[11] = q;
}
