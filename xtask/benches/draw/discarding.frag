// Foliage: an alpha test and a dither drop about half of the pixels before the lighting.
#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D picture;
void main() {
    vec4 leaf = texture(picture, uv * 1.5);
    if (leaf.r < 0.3) discard;
    if (fract(dot(gl_FragCoord.xy, vec2(0.75, 0.5625)) + 0.01) < 0.25) discard;
    vec3 normal = normalize(leaf.xyz - vec3(0.5, 0.5, -0.5)), light = normalize(vec3(uv - 0.3, 0.7));
    float shine = pow(max(reflect(-light, normal).z, 1e-3), 24.0);
    color = vec4(leaf.rgb * (0.2 + max(dot(normal, light), 0.0)) + shine, 1.0);
}
