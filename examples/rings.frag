#version 450
// The source of rings.spvasm: coloured rings on a disc, with edges smoothed by derivatives.

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(push_constant) uniform Settings { float rings; } settings;

void main() {
    vec2 offset = uv * 2.0 - 1.0;
    float radius = length(offset);
    float wave = sin(radius * settings.rings * 6.2832 + 3.0 * atan(offset.y, offset.x));
    float stripe = smoothstep(-1.0, 1.0, wave / max(fwidth(wave), 0.001));
    float rim = (1.0 - radius) / fwidth(radius);
    if (radius > 1.0) {
        discard;
    }
    vec3 hue = 0.55 + 0.45 * cos(radius * 4.0 + vec3(0.0, 2.0, 4.0));
    color = vec4(mix(hue * 0.3, hue, stripe), min(rim, 1.0));
}
