// BC1 texture compression: principal-axis endpoints, refined by least squares.
#version 450

const uint WIDTH = 1024;
const uint HEIGHT = 1024;
const int REFINEMENTS = 2;
const vec3 GRID = vec3(31.0, 63.0, 31.0);

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0) readonly buffer Source { uint texels[]; };
layout(binding = 1) writeonly buffer Blocks { uvec2 blocks[]; };

struct Encoding {
    uint c0;
    uint c1;
    uint steps; // two bits a texel, counted from c0 to c1
    float error;
};

uint to_565(vec3 colour) {
    const uvec3 q = uvec3(clamp(colour, 0.0, 1.0) * GRID + 0.5);
    return (q.r << 11) | (q.g << 5) | q.b;
}

vec3 from_565(uint c) {
    return vec3(c >> 11, (c >> 5) & 63u, c & 31u) / GRID;
}

void principal_ends(vec3 block[16], out vec3 lo, out vec3 hi) {
    vec3 mean = vec3(0.0);
    for (int i = 0; i < 16; ++i) {
        mean += block[i];
    }
    mean /= 16.0;

    mat3 covariance = mat3(0.0);
    for (int i = 0; i < 16; ++i) {
        const vec3 d = block[i] - mean;
        covariance += outerProduct(d, d);
    }

    vec3 axis = vec3(0.5, 0.8, 0.33);
    for (int i = 0; i < 4; ++i) {
        axis = covariance * axis;
        axis *= inversesqrt(max(dot(axis, axis), 1e-12));
    }

    float t_min = 0.0;
    float t_max = 0.0;
    for (int i = 0; i < 16; ++i) {
        const float t = dot(block[i] - mean, axis);
        t_min = min(t_min, t);
        t_max = max(t_max, t);
    }
    const float inset = (t_max - t_min) / 16.0;
    lo = mean + axis * (t_min + inset);
    hi = mean + axis * (t_max - inset);
}

Encoding encode(vec3 block[16], vec3 lo, vec3 hi) {
    const uint a = to_565(lo);
    const uint b = to_565(hi);
    Encoding e = Encoding(max(a, b), min(a, b), 0u, 0.0);

    const vec3 origin = from_565(e.c0);
    const vec3 span = from_565(e.c1) - origin;
    const float scale = a == b ? 0.0 : 3.0 / dot(span, span);
    for (int i = 0; i < 16; ++i) {
        const vec3 d = block[i] - origin;
        const float s = floor(clamp(dot(d, span) * scale, 0.0, 3.0) + 0.5);
        const vec3 miss = d - span * (s / 3.0);
        e.error += dot(miss, miss);
        e.steps |= uint(s) << (2 * i);
    }
    return e;
}

bool fit_ends(vec3 block[16], uint steps, out vec3 lo, out vec3 hi) {
    float aa = 0.0, ab = 0.0, bb = 0.0;
    vec3 ax = vec3(0.0), bx = vec3(0.0);
    for (int i = 0; i < 16; ++i) {
        const float b = float(bitfieldExtract(steps, 2 * i, 2)) / 3.0;
        const float a = 1.0 - b;
        aa += a * a;
        ab += a * b;
        bb += b * b;
        ax += a * block[i];
        bx += b * block[i];
    }
    const float det = aa * bb - ab * ab;
    if (det < 1e-3) {
        return false;
    }
    hi = (ax * bb - bx * ab) / det;
    lo = (bx * aa - ax * ab) / det;
    return true;
}

void main() {
    const uvec2 id = gl_GlobalInvocationID.xy;
    if (id.x >= WIDTH / 4 || id.y >= HEIGHT / 4) {
        return;
    }

    vec3 block[16];
    for (uint y = 0; y < 4; ++y) {
        for (uint x = 0; x < 4; ++x) {
            block[y * 4 + x] = unpackUnorm4x8(texels[(id.y * 4 + y) * WIDTH + id.x * 4 + x]).rgb;
        }
    }

    vec3 lo, hi;
    principal_ends(block, lo, hi);
    Encoding best = encode(block, lo, hi);
    for (int i = 0; i < REFINEMENTS; ++i) {
        if (!fit_ends(block, best.steps, lo, hi)) {
            break;
        }
        const Encoding next = encode(block, lo, hi);
        if (next.error >= best.error) {
            break;
        }
        best = next;
    }

    // Steps 0, 1, 2, 3 are BC1's indices 0, 2, 3, 1.
    const uint high = (best.steps >> 1) & 0x55555555u;
    const uint low = best.steps & 0x55555555u;
    blocks[id.y * (WIDTH / 4) + id.x] = uvec2(best.c0 | (best.c1 << 16), high | ((high ^ low) << 1));
}
