// Cascaded shadow maps with contact hardening, and cube maps for point lights.
layout(constant_id = 0) const int SHADOW_TAPS = 12;

layout(set = 1, binding = 0, std140) uniform Cascades {
    mat4 matrices[4];
    float splits[4];
    float bias;
    float light_size;
} cascades;
layout(set = 1, binding = 1) uniform texture2DArray cascade_maps;
layout(set = 1, binding = 2) uniform samplerShadow compare_sampler;
layout(set = 1, binding = 3) uniform samplerCubeArrayShadow point_maps;
layout(set = 1, binding = 4) uniform sampler2DArray blocker_maps;

vec2 spiral(int tap, float turn) {
    float angle = float(tap) * 2.39996 + turn;
    return sqrt((float(tap) + 0.5) / float(SHADOW_TAPS)) * vec2(cos(angle), sin(angle));
}

bool find_blockers(vec3 at, float layer, float turn, out float depth) {
    int count = 0;
    depth = 0.0;
    for (int tap = 0; tap < SHADOW_TAPS; ++tap) {
        float found = textureLod(blocker_maps, vec3(at.xy + spiral(tap, turn) * cascades.light_size, layer), 0.0).r;
        if (found >= at.z) continue;
        depth += found;
        ++count;
    }
    depth /= float(max(count, 1));
    return count > 0;
}

float cascade_shadow(int index, vec3 position, float turn) {
    vec4 clip = cascades.matrices[index] * vec4(position, 1.0);
    vec3 at = vec3(clip.xy / clip.w * 0.5 + 0.5, clip.z / clip.w - cascades.bias);
    float blocker;
    if (at.z > 1.0 || !find_blockers(at, float(index), turn, blocker)) return 1.0;
    float texel = 1.0 / float(textureSize(blocker_maps, 0).x);
    float radius = max(cascades.light_size * (at.z - blocker) / blocker, texel);
    float lit = 0.0;
    for (int tap = 0; tap < SHADOW_TAPS; ++tap) {
        vec4 where = vec4(at.xy + spiral(tap, turn) * radius, index, at.z);
        lit += texture(sampler2DArrayShadow(cascade_maps, compare_sampler), where);
    }
    return lit / float(SHADOW_TAPS);
}

float sun_shadow(vec3 position, float view_depth, float turn) {
    int index = 0;
    while (index < 3 && view_depth > cascades.splits[index]) ++index;
    float lit = cascade_shadow(index, position, turn);
    float blend = smoothstep(0.9, 1.0, view_depth / cascades.splits[index]);
    if (blend > 0.0 && index < 3) lit = mix(lit, cascade_shadow(index + 1, position, turn), blend);
    return lit;
}

float light_shadow(Light light, vec3 position, float view_depth, float turn) {
    if (light.shadow < 0) return 1.0;
    if (light.kind == DIRECTIONAL) return sun_shadow(position, view_depth, turn);
    vec3 away = position - light.position;
    return texture(point_maps, vec4(away, light.shadow), length(away) / light.range - cascades.bias);
}
