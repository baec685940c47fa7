// Temporal anti-aliasing, with a clipped and bicubic history.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.h"

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(set = 1, binding = 0) uniform sampler linear_sampler;
layout(set = 1, binding = 1) uniform texture2D scene;
layout(set = 1, binding = 2) uniform texture2D history;
layout(set = 1, binding = 3) uniform sampler2D depths;
layout(set = 1, binding = 4) uniform sampler2D motions;

const mat3 TO_YCOCG = mat3(0.25, 0.5, -0.25, 0.5, 0.0, 0.5, 0.25, -0.5, -0.25);

vec3 bicubic(texture2D image, sampler filtering, vec2 at) {
    vec2 whole;
    vec2 t = modf(at * frame.resolution - 0.5, whole);
    vec2 weights[4] = vec2[](t * (t * (1.0 - 0.5 * t) - 0.5), 1.0 + t * t * (1.5 * t - 2.5),
                             t * (0.5 + t * (2.0 - 1.5 * t)), t * t * (0.5 * t - 0.5));
    vec3 sum = vec3(0.0);
    for (int y = 0; y < 4; ++y)
        for (int x = 0; x < 4; ++x)
            sum += weights[x].x * weights[y].y
                 * textureLod(sampler2D(image, filtering), (whole + vec2(x, y) - 0.5) / frame.resolution, 0.0).rgb;
    return max(sum, 0.0);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), nearest = ivec2(0);
    vec3 mean = vec3(0.0), squares = vec3(0.0);
    float nearest_depth = 1.0;
    for (int i = 0; i < 9; ++i) {
        ivec2 offset = ivec2(i % 3, i / 3) - 1;
        vec3 tap = TO_YCOCG * texelFetch(sampler2D(scene, linear_sampler), pixel + offset, 0).rgb;
        mean += tap / 9.0;
        squares = fma(tap, tap / 9.0, squares);
        float depth = texelFetch(depths, pixel + offset, 0).r;
        if (depth < nearest_depth) {
            nearest_depth = depth;
            nearest = offset;
        }
    }
    vec2 before = uv - texelFetch(motions, pixel + nearest, 0).xy;
    color = texture(sampler2D(scene, linear_sampler), uv - frame.jitter);
    if (before != clamp(before, 0.0, 1.0)) return;
    vec3 deviation = sqrt(abs(squares - mean * mean)) + 1e-4;
    vec3 away = TO_YCOCG * bicubic(history, linear_sampler, before) - mean;
    vec3 units = abs(away / deviation);
    vec3 clipped = mean + away / max(1.0, max(units.x, max(units.y, units.z)));
    vec4 around = textureGatherOffset(depths, uv, ivec2(-1, -1));
    float edge = saturate(abs(dot(around, vec4(0.25)) - nearest_depth) * 100.0);
    color.rgb = mix(inverse(TO_YCOCG) * clipped, color.rgb, mix(0.08, 0.3, edge));
}
