// A blur of nine taps, and two trilinear layers of detail.
#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D picture;
void main() {
    vec4 sum = vec4(0.0);
    for (int y = -1; y <= 1; ++y) {
        for (int x = -1; x <= 1; ++x) sum += texture(picture, uv + vec2(x, y) * 0.002);
    }
    color = sum / 9.0 * (0.5 + 0.5 * texture(picture, uv * 7.0) * texture(picture, uv.yx * 3.0 + sum.xy * 0.001));
}
