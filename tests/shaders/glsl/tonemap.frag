// Lens effects, bloom, a tone curve and a grading table.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.h"
#include "noise.h"

layout(location = 0) in vec2 uv;
layout(location = 0) out mediump vec4 color;
layout(set = 1, binding = 0) uniform sampler2D scene;
layout(set = 1, binding = 1) uniform sampler2D bloom[4];
layout(set = 1, binding = 2) uniform mediump sampler3D grade;
layout(push_constant) uniform Look { layout(offset = 16) vec4 bloom; float fringe; float vignette; float grain; int curve; } look;

vec3 shoulder(vec3 x) { return x * (2.5 * x + 0.03) / (x * (2.4 * x + 0.6) + 0.14); }

vec3 tone(vec3 x) {
    switch (look.curve) {
    case 0: return x / (1.0 + luminance(x));
    case 1:
    case 2: return shoulder(x) / shoulder(vec3(look.curve == 1 ? 11.0 : 4.0));
    case 3: x = 1.0 - exp(-x);
    }
    return x;
}

vec3 to_srgb(vec3 x) { return mix(1.055 * pow(x, vec3(1.0 / 2.4)) - 0.055, x * 12.92, lessThan(x, vec3(0.0031308))); }

void main() {
    vec2 outward = uv - 0.5;
    vec3 light;
    for (int channel = 0; channel < 3; ++channel) light[channel] = texture(scene, uv + outward * look.fringe * float(channel - 1))[channel];
    for (int level = 0; level < 4; ++level) light += look.bloom[level] * texture(bloom[level], uv).rgb;
    light *= frame.exposure * (1.0 - look.vignette * dot(outward, outward));
    vec3 size = vec3(textureSize(grade, 0));
    mediump vec3 graded = texture(grade, (to_srgb(saturate(tone(light))) * (size - 1.0) + 0.5) / size).rgb;
    color = vec4(graded + look.grain * (lattice(ivec3(gl_FragCoord.xy, frame.number)) - 0.5), luminance(graded));
}
