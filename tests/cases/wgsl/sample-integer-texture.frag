// The level comes from derivatives and a bias. The coordinate moves by one texel for each pixel.
//@ warns an integer cube is sampled only at level 0
//@ run
//@ expect 3 4 0 1   1 2 100 1   3 2 100 1   5 4 0 2
#version 450
layout(binding = 0, std430) buffer Data { uvec4 o[]; };
layout(binding = 1) uniform usampler2D ids;
layout(binding = 2) uniform usamplerCube sky;
void main() {
    vec2 uv = vec2(gl_FragCoord.x / 8.0, 0.55);
    uvec4 plain = texture(ids, uv), biased = texture(ids, uv, 1.0), fast = texture(ids, uv * vec2(2.0, 1.0));
    uvec4 face = texture(sky, vec3(1.0, -0.1, -0.3));
    if (uint(gl_FragCoord.x) == 3u) { o[0] = plain; o[1] = biased; o[2] = fast; o[3] = face; }
}
