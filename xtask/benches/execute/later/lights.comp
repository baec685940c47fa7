// Tiled deferred shading: culls point lights for each 16x16 tile, then shades with GGX.
#version 450
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_arithmetic : require

const uint TILE = 16;
const uvec2 SCREEN = uvec2(640, 360);
const uint LIGHTS = 512;
const uint MASK_WORDS = LIGHTS / 32;
const vec2 TAN_HALF_FOV = vec2(0.8, 0.45);
const float PI = 3.14159265;

layout(local_size_x = TILE, local_size_y = TILE) in;

// Every field is stored in [0, 1].
struct Light {
    vec3 position;
    float radius;
    vec3 colour;
    float intensity;
};

struct Surface {
    vec3 albedo;
    vec3 normal;
    float roughness;
    float metallic;
};

layout(binding = 0) readonly buffer Depth { float depths[]; };
layout(binding = 1) readonly buffer GBuffer { uvec2 gbuffer[]; };
layout(binding = 2) readonly buffer Lights { Light lights[]; };
layout(binding = 3) writeonly buffer Target { vec4 target[]; };

shared uint tile_near;
shared uint tile_far;
shared uint tile_mask[MASK_WORDS];

// View space looks along +z.
vec3 view_ray(vec2 pixel) {
    return vec3((pixel / vec2(SCREEN) * 2.0 - 1.0) * TAN_HALF_FOV, 1.0);
}

vec4 light_sphere(Light light) {
    return vec4(mix(vec3(-16.0, -9.0, 4.0), vec3(16.0, 9.0, 24.0), light.position),
                mix(1.5, 4.0, light.radius));
}

Surface decode_surface(uvec2 texel) {
    const vec4 a = unpackUnorm4x8(texel.x);
    const vec4 b = unpackUnorm4x8(texel.y);
    const vec2 e = b.xy * 2.0 - 1.0;
    vec3 n = vec3(e, abs(e.x) + abs(e.y) - 1.0);
    if (n.z > 0.0) {
        n.xy = (1.0 - abs(n.yx)) * sign(n.xy);
    }
    return Surface(a.rgb * a.rgb, normalize(n), mix(0.25, 1.0, b.z), a.a);
}

vec3 brdf(Surface s, vec3 v, vec3 l, float n_l) {
    const vec3 h = normalize(v + l);
    const float n_v = abs(dot(s.normal, v)) + 1e-4;
    const float n_h = clamp(dot(s.normal, h), 0.0, 1.0);
    const float l_h = clamp(dot(l, h), 0.0, 1.0);
    const float a = s.roughness * s.roughness;
    const float a2 = a * a;

    const float t = n_h * n_h * (a2 - 1.0) + 1.0;
    const float distribution = a2 / (PI * t * t);
    const float visibility = 0.5 / (n_l * sqrt(n_v * n_v * (1.0 - a2) + a2) +
                                    n_v * sqrt(n_l * n_l * (1.0 - a2) + a2));
    const vec3 f0 = mix(vec3(0.04), s.albedo, s.metallic);
    const vec3 fresnel = f0 + (1.0 - f0) * pow(max(1.0 - l_h, 1e-6), 5.0);
    return s.albedo * (1.0 - s.metallic) / PI + distribution * visibility * fresnel;
}

void main() {
    const uint tid = gl_LocalInvocationIndex;
    const uvec2 pixel = gl_GlobalInvocationID.xy;
    const bool on_screen = all(lessThan(pixel, SCREEN));
    const uvec2 clamped = min(pixel, SCREEN - 1);
    const uint at = clamped.y * SCREEN.x + clamped.x;

    if (tid == 0) {
        tile_near = 0x7f7fffffu;
        tile_far = 0;
    }
    if (tid < MASK_WORDS) {
        tile_mask[tid] = 0;
    }
    barrier();

    // The scene is a rough slope.
    const float depth = 8.0 + 12.0 * float(clamped.y) / float(SCREEN.y) + depths[at];
    const float near = subgroupMin(depth);
    const float far = subgroupMax(depth);
    if (subgroupElect()) {
        atomicMin(tile_near, floatBitsToUint(near));
        atomicMax(tile_far, floatBitsToUint(far));
    }
    barrier();

    const float z_min = uintBitsToFloat(tile_near);
    const float z_max = uintBitsToFloat(tile_far);
    const vec3 lo = view_ray(vec2(gl_WorkGroupID.xy * TILE));
    const vec3 hi = view_ray(vec2((gl_WorkGroupID.xy + 1) * TILE));
    vec3 planes[4];
    planes[0] = normalize(vec3(1.0, 0.0, -lo.x));
    planes[1] = normalize(vec3(-1.0, 0.0, hi.x));
    planes[2] = normalize(vec3(0.0, 1.0, -lo.y));
    planes[3] = normalize(vec3(0.0, -1.0, hi.y));

    for (uint i = tid; i < LIGHTS; i += TILE * TILE) {
        const vec4 sphere = light_sphere(lights[i]);
        bool inside = sphere.z + sphere.w >= z_min && sphere.z - sphere.w <= z_max;
        for (int p = 0; p < 4 && inside; ++p) {
            inside = dot(planes[p], sphere.xyz) >= -sphere.w;
        }
        if (inside) {
            atomicOr(tile_mask[i / 32], 1u << (i % 32));
        }
    }
    barrier();

    if (!on_screen) {
        return;
    }

    const Surface surface = decode_surface(gbuffer[at]);
    const vec3 position = view_ray(vec2(pixel) + 0.5) * depth;
    const vec3 v = normalize(-position);
    vec3 colour = 0.03 * surface.albedo;

    for (uint word = 0; word < MASK_WORDS; ++word) {
        uint mask = tile_mask[word];
        while (mask != 0) {
            const Light light = lights[word * 32 + findLSB(mask)];
            mask &= mask - 1;

            const vec4 sphere = light_sphere(light);
            const vec3 to_light = sphere.xyz - position;
            const float dist2 = max(dot(to_light, to_light), 1e-4);
            const float reach = dist2 / (sphere.w * sphere.w);
            if (reach >= 1.0) {
                continue;
            }
            const vec3 l = to_light * inversesqrt(dist2);
            const float n_l = dot(surface.normal, l);
            if (n_l > 0.0) {
                const float window = 1.0 - reach * reach;
                const float falloff = window * window / (dist2 + 1.0);
                colour += brdf(surface, v, l, n_l) * light.colour *
                          (20.0 * light.intensity * falloff * n_l);
            }
        }
    }
    target[at] = vec4(colour / (1.0 + colour), 1.0);
}
