// A depth is (x + 0.5) / 8. One texture is both compared and read, and one sampler does both too.
//@ tolerance 1e-3
//@ reports the comparison sampler of
//@ run
//@ input 0.3125 0.5625 0.25 0.4
//@ expect 0.3125 0.5625 0.25 0.4   1.0 0.0 0.3125 0.4375   0.0 1.0 1.0 0.0   1.0 1.0 0.0 1.0
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Data { vec2 at; float near; float far; vec4 o[]; };
layout(binding = 1) uniform texture2D depth;
layout(binding = 2) uniform sampler taps;
layout(binding = 3) uniform sampler2DShadow shadow;
layout(binding = 4) uniform sampler2DArrayShadow cascades;
float lit(sampler2DShadow map, vec4 p) { return textureProjLod(map, p, 0.0); }
void main() {
    o[0].x = textureLod(sampler2DShadow(depth, taps), vec3(at, near), 0.0);
    o[0].y = textureLod(sampler2DShadow(depth, taps), vec3(at, far), 0.0);
    o[0].z = textureLod(sampler2D(depth, taps), at, 0.0).x;
    o[0].w = texelFetch(sampler2D(depth, taps), ivec2(3, 0), 0).x;
    o[1] = textureGather(shadow, at + 0.03, far);
    o[2].x = lit(shadow, vec4(at, near, 1.0) * 4.0);
    o[2].y = textureLodOffset(shadow, vec3(at, far), 0.0, ivec2(1, 0));
    o[2].z = textureGrad(cascades, vec4(at, 3.0, far), vec2(0), vec2(0));
    o[2].w = textureGrad(cascades, vec4(at, 3.0, near), vec2(0), vec2(0));
}
