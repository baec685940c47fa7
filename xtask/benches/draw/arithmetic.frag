// Physically based lighting of a bumpy surface, by eight lights.
#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    vec3 at = vec3(uv * 4.0 - 2.0, 0.0), view = normalize(vec3(0.0, 0.0, 3.0) - at), sum = vec3(0.0);
    vec3 normal = normalize(vec3(0.3 * sin(at.xy * 9.0), 1.0)), albedo = vec3(uv, 0.5);
    float rough = 0.2 + 0.6 * uv.x, a2 = rough * rough * rough * rough, k = 0.5 * rough * rough;
    float nv = max(dot(normal, view), 1e-3);
    for (int i = 0; i < 8; ++i) {
        vec3 to = vec3(2.0 * cos(float(i)), 2.0 * sin(float(i)), 1.0) - at;
        vec3 light = normalize(to), half_ = normalize(light + view);
        float nl = max(dot(normal, light), 0.0), nh = max(dot(normal, half_), 0.0);
        float d = nh * nh * (a2 - 1.0) + 1.0;
        float geometry = 1.0 / (mix(nl, 1.0, k) * mix(nv, 1.0, k));
        vec3 fresnel = 0.04 + 0.96 * vec3(pow(1.0 - min(dot(half_, view), 0.999), 5.0));
        sum += (albedo * (1.0 - fresnel) + fresnel * geometry * a2 / (4.0 * d * d)) * nl / dot(to, to);
    }
    color = vec4(pow(sum / (1.0 + sum) + 1e-3, vec3(1.0 / 2.2)), 1.0);
}
