// Runs of cases with the default first, last and absent, breaks half way, and nested switches.
//@ run
#version 450
layout(local_size_x = 16) in;
layout(binding = 0, std430) buffer Out { uint o[16]; };
void main() {
    int id = int(gl_LocalInvocationIndex) - 2;
    uint trail = 1u;
    switch (id) { default: trail *= 3u; case -1: case 4: trail += 5u; case 2: trail *= 7u; break; case 5: trail++; case 6: trail ^= 9u; }
    switch (id & 3) { case 3: trail += 11u; if (id > 5) break; case 0: trail *= 13u; default: trail += 17u; }
    for (int k = 0; k < 4; k++) {
        switch (k) {
        case 0: if (id == 1) continue; id++;
        case 1: switch (id) { case 3: trail += 19u; case 4: continue; case 7: o[gl_LocalInvocationIndex] = trail; return; }
        case 2: trail = trail * 23u + uint(id);
        }
        trail += 29u;
    }
    o[gl_LocalInvocationIndex] = trail;
}
