// A Julia set: neighbouring pixels loop for different times, and then branch.
#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    vec2 z = (uv - 0.5) * vec2(3.2, 1.8);
    int n = 0;
    for (; n < 96 && dot(z, z) < 16.0; ++n) z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + vec2(-0.4, 0.6);
    if (n == 96) color = vec4(0.0, 0.0, 0.1, 1.0);
    else color = vec4(0.5 + 0.5 * cos(0.2 * (float(n) - log2(log2(dot(z, z)))) + vec3(0.0, 1.0, 2.0)), 1.0);
}
