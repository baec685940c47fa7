// Integer hashes, and the noise built on them.
uint scramble(uint x) {
    x = (x ^ (x >> 15)) * 0x2c1b3c6du;
    x = (x ^ (x >> 12)) * 0x297a2d39u;
    return x ^ (x >> 15);
}

float random(inout uint state) {
    state = scramble(state + 0x9e3779b9u);
    return uintBitsToFloat(0x3f800000u | (state >> 9)) - 1.0;
}

float lattice(ivec3 cell) {
    uvec3 u = uvec3(cell);
    return float(scramble(u.x + scramble(u.y + scramble(u.z))) & 0xffffu) / 65535.0;
}

float value_noise(vec3 p) {
    ivec3 cell = ivec3(floor(p));
    vec3 t = smoothstep(0.0, 1.0, fract(p));
    float planes[2];
    for (int z = 0; z < 2; ++z) {
        float low = mix(lattice(cell + ivec3(0, 0, z)), lattice(cell + ivec3(1, 0, z)), t.x);
        float high = mix(lattice(cell + ivec3(0, 1, z)), lattice(cell + ivec3(1, 1, z)), t.x);
        planes[z] = mix(low, high, t.y);
    }
    return mix(planes[0], planes[1], t.z);
}

float fractal_noise(vec3 p, int octaves) {
    float sum = 0.0, amplitude = 0.5;
    while (octaves-- > 0) {
        sum += amplitude * value_noise(p);
        p = p.yzx * 2.03 + 11.7;
        amplitude *= 0.5;
    }
    return sum;
}
