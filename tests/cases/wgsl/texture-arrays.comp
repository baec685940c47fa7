// Arrays of textures are unrolled. A texel's last component is its texture's binding.
//@ reports element 1 of @group(0) @binding(1)
//@ run
//@ input 1 2
//@ expect 1 2 1.0 633.0 634.0 1268.0 667.0 669.0 665.0
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { int one; int two; float o[]; };
layout(binding = 1) uniform sampler2D maps[3];
layout(binding = 2) uniform texture2D grid[2][3];
layout(binding = 3) uniform sampler taps;
float tap(sampler2D map) { return textureLod(map, vec2(0.5), 0.0).w; }
float pick(sampler2D all[3], int k) { return tap(all[k]); }
void main() {
    o[0] = tap(maps[0]);
    o[1] = tap(maps[one]);
    o[2] = pick(maps, two);
    for (int k = 0; k < 3; k++) o[3] = (k == 0 ? 0.0 : o[3]) + texelFetch(maps[k], ivec2(0), 0).w;
    o[4] = textureLod(sampler2D(grid[1][0], taps), vec2(0.5), 0.0).w;
    o[5] = textureLod(sampler2D(grid[one][two], taps), vec2(0.5), 0.0).w;
    o[6] = textureLod(sampler2D(grid[0][one], taps), vec2(0.5), 0.0).w;
}
