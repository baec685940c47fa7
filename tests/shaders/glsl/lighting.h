// A microfacet surface model, and the lights that shine on it.
struct Surface {
    vec3 position;
    vec3 normal;
    vec3 tangent;
    vec3 to_eye;
    vec3 diffuse;
    vec3 f0;
    vec3 sheen;
    float roughness;
    float anisotropy;
    float coat;
    float coat_roughness;
    float occlusion;
};

const uint DIRECTIONAL = 0u, POINT = 1u, SPOT = 2u, TUBE = 3u;

struct Light {
    vec3 position;
    float range;
    vec3 color;
    uint kind;
    vec3 direction;
    int shadow;
    vec2 cone;
};

vec3 fresnel(vec3 f0, float cosine) { return f0 + (1.0 - f0) * pow(1.0 - cosine, 5.0); }

float ggx(float n_h, float alpha) {
    float k = alpha / (1.0 + n_h * n_h * (alpha * alpha - 1.0));
    return k * k / PI;
}

float ggx_anisotropic(Surface s, vec3 h, float alpha) {
    vec2 a = max(alpha * vec2(1.0 + s.anisotropy, 1.0 - s.anisotropy), 0.002);
    vec3 d = vec3(dot(s.tangent, h) / a.x, dot(cross(s.normal, s.tangent), h) / a.y, dot(s.normal, h));
    return 1.0 / (PI * a.x * a.y * dot(d, d) * dot(d, d));
}

float visibility(float n_v, float n_l, float alpha) {
    float a2 = alpha * alpha;
    return 0.5 / max(n_l * sqrt(mix(n_v * n_v, 1.0, a2)) + n_v * sqrt(mix(n_l * n_l, 1.0, a2)), 1e-5);
}

vec3 reflectance(Surface s, vec3 l) {
    float n_l = dot(s.normal, l);
    if (n_l <= 0.0) return vec3(0.0);
    vec3 h = normalize(l + s.to_eye);
    float n_v = abs(dot(s.normal, s.to_eye)) + 1e-4;
    float n_h = saturate(dot(s.normal, h)), l_h = saturate(dot(l, h));
    float alpha = s.roughness * s.roughness;
    float d = s.anisotropy == 0.0 ? ggx(n_h, alpha) : ggx_anisotropic(s, h, alpha);
    vec3 f = fresnel(s.f0, l_h);
    vec3 color = (1.0 - f) * s.diffuse / PI + f * d * visibility(n_v, n_l, alpha);
    if (any(greaterThan(s.sheen, vec3(0.0)))) {
        float lobe = (2.0 + 1.0 / alpha) * pow(1.0 - n_h * n_h, 0.5 / alpha) / (2.0 * PI);
        color += s.sheen * lobe / (4.0 * (n_l + n_v - n_l * n_v));
    }
    if (s.coat > 0.0) {
        float coat = s.coat * fresnel(vec3(0.04), l_h).x;
        color = mix(color, vec3(ggx(n_h, s.coat_roughness * s.coat_roughness) * 0.25 / (l_h * l_h)), coat);
    }
    return color * n_l;
}

float incoming(Light light, Surface s, out vec3 l) {
    vec3 offset = light.position - s.position;
    float strength = 1.0;
    switch (light.kind) {
    case DIRECTIONAL:
        l = -light.direction;
        return 1.0;
    case TUBE:
        offset -= light.direction * clamp(dot(offset, light.direction), -light.cone.x, light.cone.x);
        break;
    case SPOT:
        strength = smoothstep(light.cone.y, light.cone.x, dot(normalize(-offset), light.direction));
    case POINT:
    default:
        break;
    }
    float squared = max(dot(offset, offset), 1e-4);
    l = offset * inversesqrt(squared);
    float window = saturate(1.0 - pow(squared / (light.range * light.range), 2.0));
    return strength * window * window / squared;
}
