// Once optimised, each exit carries every variable, and only those that changed are assigned.
//@ run
//@ input 3 1 0 7 2 11 5 40 9 4 41 6 8 10 42 1 1
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { uint w[]; };
void main() {
    uint a = w[0] + 0u, b = w[0] + 1u, c = w[0] + 2u, d = w[0] + 3u, e = w[0] + 4u, f = w[0] + 5u, g = w[0] + 6u, h = w[0] + 7u, m = w[0] + 8u, n = w[0] + 9u, p = w[0] + 10u, q = w[0] + 11u;
    for (uint j = 1u; j < 17u; j++) {
        uint k = w[j];
        if (k == 40u) { a += 5u; continue; }
        b *= 3u;
        if (k == 41u) { c ^= a; continue; }
        if (k == 42u) { d += b; break; }
        switch (k) {
            case 0u: a += b * j; break;
            case 1u: b += g * j; break;
            case 2u: c += q * j; if (j > 5u) break; a++; break;
            case 3u: d += e * j; break;
            case 4u: e += n * j; break;
            case 5u: f += c * j; break;
            case 6u: g += h * j; break;
            case 7u: h += a * j; break;
            case 8u: m += f * j; break;
            case 9u: n += p * j; if (j > 5u) break; a++; break;
            case 10u: p += d * j; break;
            case 11u: q += m * j; break;
        }
        if (k == 1u) a ^= j;
        else if (k == 2u) b ^= j;
        else if (k == 3u) c ^= j;
        else if (k == 4u) d ^= j;
        else if (k == 5u) e ^= j;
        else if (k == 6u) f ^= j;
        else if (k == 7u) g ^= j;
        else if (k == 8u) h ^= j;
        else if (k == 9u) m ^= j;
        else if (k == 10u) n ^= j;
        else if (k == 11u) p ^= j;
        else if (k == 12u) q ^= j;
    }
    w[0] = a; w[1] = b; w[2] = c; w[3] = d; w[4] = e; w[5] = f;
    w[6] = g; w[7] = h; w[8] = m; w[9] = n; w[10] = p; w[11] = q;
}
