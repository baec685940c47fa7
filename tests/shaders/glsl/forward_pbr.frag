// Clustered forward shading: parallax, decals, wetness, shadows, probes and fog.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.h"
#include "noise.h"
#include "lighting.h"
#include "shadows.h"

layout(constant_id = 1) const int DEBUG_VIEW = 0;
const uvec3 CLUSTERS = uvec3(16, 9, 24);
const uint MASKED = 1u, PARALLAX = 2u, TWO_SIDED = 4u, DETAIL = 8u, UNLIT = 16u;

layout(location = 0) in Varyings {
    vec3 position;
    vec2 uv;
    mat3 basis;
    vec4 previous;
    flat uint material;
} pixel;
layout(location = 0) out vec4 color;
layout(location = 1) out vec2 motion;

struct Material {
    vec4 base;
    vec3 emission;
    uint flags;
    vec3 sheen;
    float cutoff;
    mat3x2 uv_transform;
    float metallic, roughness, anisotropy, coat, coat_roughness, height;
};
struct Decal { mat4 from_world; vec4 tint; float layer; float roughness; };
struct Probe { vec3 low; float layer; vec3 high; float fade; vec3 centre; };

layout(set = 0, binding = 1, std430) readonly buffer Lights { Light sun; Light lights[]; };
layout(set = 0, binding = 2, std430) readonly buffer Clusters { uvec4 clusters[]; };
layout(set = 0, binding = 3, std430) readonly buffer Items { uint items[]; };
layout(set = 0, binding = 4, std430) readonly buffer Decals { Decal decals[]; };
layout(set = 0, binding = 5, std140) uniform Environment {
    vec3 harmonics[9];
    Probe probes[8];
    int probe_count;
    float wetness;
    vec2 fog;
    vec3 fog_color;
} environment;
layout(set = 0, binding = 6) uniform samplerCubeArray reflections;
layout(set = 0, binding = 7) uniform sampler2D brdf_table;
layout(set = 0, binding = 8) uniform sampler2DArray decal_atlas;
layout(set = 0, binding = 9) uniform sampler3D fog_volume;
layout(set = 2, binding = 0, std430) readonly buffer Materials { Material materials[]; };
layout(set = 2, binding = 1) uniform sampler2D base_map;
layout(set = 2, binding = 2) uniform sampler2D normal_map;
layout(set = 2, binding = 3) uniform sampler2D surface_map;
layout(set = 2, binding = 4) uniform sampler2D emission_map;
layout(set = 2, binding = 5) uniform sampler2D detail_map;

vec3 unpack_normal(sampler2D map, vec2 uv) {
    vec2 xy = texture(map, uv).rg * 2.0 - 1.0;
    return vec3(xy, sqrt(saturate(1.0 - dot(xy, xy))));
}

vec2 parallax(vec2 uv, vec3 eye, float height) {
    vec2 dx = dFdx(uv), dy = dFdy(uv);
    float layer = 1.0 / mix(32.0, 8.0, abs(eye.z));
    vec2 stride = eye.xy / max(eye.z, 0.1) * height * layer;
    float depth = 0.0, gap = 0.0, last_gap;
    do {
        last_gap = gap;
        uv -= stride;
        depth += layer;
        gap = 1.0 - textureGrad(surface_map, uv, dx, dy).a - depth;
    } while (gap > 0.0 && depth < 1.0);
    return uv + stride * gap / min(gap - last_gap, -1e-4);
}

uvec4 find_cluster(float view_depth) {
    float slice = log2(view_depth / frame.z_near) / log2(frame.z_far / frame.z_near);
    uvec3 cell = min(uvec3(vec3(gl_FragCoord.xy / frame.resolution, slice) * vec3(CLUSTERS)), CLUSTERS - 1u);
    return clusters[cell.x + CLUSTERS.x * (cell.y + CLUSTERS.y * cell.z)];
}

void apply_decals(uint mask, inout vec3 base, inout float roughness) {
    while (mask != 0u) {
        Decal decal = decals[findLSB(mask)];
        mask &= mask - 1u;
        vec3 local = (decal.from_world * vec4(pixel.position, 1.0)).xyz;
        if (any(greaterThan(abs(local), vec3(1.0)))) continue;
        vec4 paint = decal.tint * textureLod(decal_atlas, vec3(local.xy * 0.5 + 0.5, decal.layer), 0.0);
        base = mix(base, paint.rgb, paint.a);
        roughness = mix(roughness, decal.roughness, paint.a);
    }
}

void apply_rain(inout Surface s) {
    float puddle = smoothstep(0.4, 0.6, fractal_noise(s.position * 0.3, 4)) * saturate(s.normal.y) * environment.wetness;
    vec3 p = vec3(s.position.xz * 9.0, frame.time * 4.0);
    float level = value_noise(p);
    vec3 ripple = normalize(vec3(level - value_noise(p + vec3(0.1, 0, 0)), 1.0, level - value_noise(p + vec3(0, 0.1, 0))));
    s.normal = normalize(mix(s.normal, ripple, puddle));
    s.diffuse *= 1.0 - 0.6 * puddle;
    s.roughness = mix(s.roughness, 0.05, puddle);
}

vec3 irradiance(vec3 n) {
    float basis[9] = float[](0.2821, 0.4886 * n.y, 0.4886 * n.z, 0.4886 * n.x, 1.0925 * n.x * n.y, 1.0925 * n.y * n.z,
                             0.3154 * (3.0 * n.z * n.z - 1.0), 1.0925 * n.x * n.z, 0.5463 * (n.x * n.x - n.y * n.y));
    vec3 sum = vec3(0.0);
    for (int i = 0; i < basis.length(); ++i) sum += environment.harmonics[i] * basis[i];
    return max(sum, 0.0);
}

vec3 radiance(vec3 position, vec3 ray, float roughness) {
    float level = roughness * float(textureQueryLevels(reflections) - 1);
    vec4 sum = vec4(0.0);
    for (int i = 0; i < environment.probe_count && sum.a < 0.99; ++i) {
        Probe probe = environment.probes[i];
        vec3 inside = min(position - probe.low, probe.high - position);
        float weight = saturate(min(inside.x, min(inside.y, inside.z)) / probe.fade) * (1.0 - sum.a);
        if (weight <= 0.0) continue;
        vec3 exits = max((probe.high - position) / ray, (probe.low - position) / ray);
        vec3 hit = position + ray * min(exits.x, min(exits.y, exits.z));
        sum += weight * vec4(textureLod(reflections, vec4(hit - probe.centre, probe.layer), level).rgb, 1.0);
    }
    return sum.rgb + (1.0 - sum.a) * textureLod(reflections, vec4(ray, 0.0), level).rgb;
}

vec3 ambient(Surface s) {
    float n_v = saturate(dot(s.normal, s.to_eye));
    vec2 table = texture(brdf_table, vec2(n_v, s.roughness)).rg;
    vec3 ray = reflect(-s.to_eye, s.normal);
    vec3 specular = radiance(s.position, ray, s.roughness) * (s.f0 * table.x + table.y);
    specular *= saturate(pow(n_v + s.occlusion, exp2(-16.0 * s.roughness - 1.0)) - 1.0 + s.occlusion);
    vec3 sum = s.diffuse * irradiance(s.normal) * s.occlusion + specular;
    if (s.coat > 0.0) sum = mix(sum, radiance(s.position, ray, s.coat_roughness), s.coat * fresnel(vec3(0.04), n_v));
    return sum;
}

vec3 shade(Light light, Surface s, float view_depth, float turn) {
    vec3 l;
    float strength = incoming(light, s, l);
    if (strength <= 0.0) return vec3(0.0);
    return light.color * strength * reflectance(s, l) * light_shadow(light, s.position, view_depth, turn);
}

vec3 add_fog(vec3 lit, vec2 screen, float view_depth) {
    vec4 volume = texture(fog_volume, vec3(screen, sqrt(view_depth / frame.z_far)));
    float climb = (pixel.position.y - frame.eye.y) * environment.fog.y;
    float density = environment.fog.x * view_depth * (abs(climb) > 0.01 ? (1.0 - exp(-climb)) / climb : 1.0);
    return mix(environment.fog_color, lit, exp(-density)) * volume.a + volume.rgb;
}

void main() {
    Material material = materials[pixel.material];
    mat3 basis = pixel.basis;
    if (!gl_FrontFacing && (material.flags & TWO_SIDED) != 0u) basis[2] = -basis[2];
    vec3 to_eye = normalize(frame.eye - pixel.position);
    vec2 screen = gl_FragCoord.xy / frame.resolution;
    vec2 uv = material.uv_transform * vec3(pixel.uv, 1.0);
    if ((material.flags & PARALLAX) != 0u) uv = parallax(uv, to_eye * basis, material.height);
    vec4 base = material.base * texture(base_map, uv);
    if ((material.flags & MASKED) != 0u && base.a < material.cutoff) discard;
    motion = screen - (pixel.previous.xy / pixel.previous.w * 0.5 + 0.5);
    if ((material.flags & UNLIT) != 0u) {
        color = base;
        return;
    }

    vec3 bump = unpack_normal(normal_map, uv);
    if ((material.flags & DETAIL) != 0u) {
        vec3 detail = unpack_normal(detail_map, uv * 8.0);
        bump = vec3(bump.xy + detail.xy, bump.z * detail.z);
    }
    vec3 packed = texture(surface_map, uv).rgb;
    float roughness = material.roughness * packed.g, metallic = material.metallic * packed.b;
    float view_depth = linear_depth(gl_FragCoord.z);
    uvec4 cluster = find_cluster(view_depth);
    apply_decals(cluster.z, base.rgb, roughness);

    vec3 normal = normalize(basis * bump);
    vec3 spread = fwidth(normal);
    roughness = clamp(sqrt(roughness * roughness + min(dot(spread, spread), 0.2)), 0.04, 1.0);
    Surface s = Surface(pixel.position, normal, basis[0], to_eye, base.rgb * (1.0 - metallic),
                        mix(vec3(0.04), base.rgb, metallic), material.sheen, roughness, material.anisotropy,
                        material.coat, material.coat_roughness, packed.r);
    if (environment.wetness > 0.0) apply_rain(s);

    float turn = 2.0 * PI * lattice(ivec3(gl_FragCoord.xy, frame.number));
    vec3 lit = ambient(s) + shade(sun, s, view_depth, turn) + material.emission * texture(emission_map, uv).rgb;
    for (uint i = cluster.x; i < cluster.x + cluster.y; ++i) {
        uint index = bitfieldExtract(items[i / 2u], int(i % 2u) * 16, 16);
        lit += shade(lights[index], s, view_depth, turn);
    }
    color = vec4(add_fog(lit, screen, view_depth) * frame.exposure, base.a);
    switch (DEBUG_VIEW) {
    case 1: color.rgb = s.normal * 0.5 + 0.5; break;
    case 2: color.rgb = vec3(s.roughness); break;
    case 3: color.rgb = mix(vec3(0, 0, 1), vec3(1, 0, 0), float(cluster.y) / 32.0); break;
    }
    if (any(isnan(color)) || any(isinf(color))) color = vec4(0.0, 0.0, 0.0, 1.0);
}
