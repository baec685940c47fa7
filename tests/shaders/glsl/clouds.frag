// Ray-marched clouds in front of a single-scattering sky.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.h"
#include "noise.h"

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(set = 1, binding = 0, std140) uniform Sky { vec3 sun; float cover; vec3 wind; float density; vec2 layer; int steps; } sky;
layout(set = 1, binding = 1) uniform sampler2D weather;

const float PLANET = 6360e3, AIR = 6420e3;
const vec3 RAYLEIGH = vec3(5.8e-6, 13.5e-6, 33.1e-6);
struct Ray { vec3 origin; vec3 direction; };

bool hit_sphere(Ray ray, float radius, out vec2 span) {
    float b = dot(ray.origin, ray.direction);
    float discriminant = b * b - dot(ray.origin, ray.origin) + radius * radius;
    span = -b + vec2(-1.0, 1.0) * sqrt(max(discriminant, 0.0));
    return discriminant >= 0.0 && span.y > 0.0;
}

float phase(float cosine, float g) { return (1.0 - g * g) / (4.0 * PI * pow(1.0 + g * g - 2.0 * g * cosine, 1.5)); }
float remap(float x, float low, float high) { return saturate((x - low) / (high - low)); }
vec2 air_density(vec3 p) { return exp(-(length(p) - PLANET) / vec2(8000.0, 1200.0)); }

vec3 atmosphere(Ray ray) {
    vec2 span, depth = vec2(0.0);
    if (!hit_sphere(ray, AIR, span)) return vec3(0.0);
    float stride = span.y / 16.0, cosine = dot(ray.direction, sky.sun);
    vec3 sum = vec3(0.0);
    for (float t = 0.5 * stride; t < span.y; t += stride) {
        Ray to_sun = Ray(ray.origin + t * ray.direction, sky.sun);
        vec2 here = air_density(to_sun.origin) * stride, sun_span;
        depth += here;
        hit_sphere(to_sun, AIR, sun_span);
        vec2 total = depth;
        int i;
        for (i = 0; i < 8; ++i) {
            vec3 p = to_sun.origin + sky.sun * sun_span.y * (float(i) + 0.5) / 8.0;
            if (length(p) < PLANET) break;
            total += air_density(p) * sun_span.y / 8.0;
        }
        if (i < 8) continue;
        sum += exp(-RAYLEIGH * total.x - 23e-6 * total.y)
             * (RAYLEIGH * here.x * 0.06 * (1.0 + cosine * cosine) + 21e-6 * here.y * phase(cosine, 0.76));
    }
    return 20.0 * sum;
}

float cells(vec3 p) {
    float nearest = 1.0;
    for (int z = -1; z <= 1; ++z)
        for (int y = -1; y <= 1; ++y)
            for (int x = -1; x <= 1; ++x) {
                ivec3 cell = ivec3(floor(p)) + ivec3(x, y, z);
                vec3 point = vec3(cell) + vec3(lattice(cell), lattice(cell.yzx), lattice(cell.zxy));
                nearest = min(nearest, distance(p, point));
            }
    return nearest;
}

float cloud(vec3 p, bool detailed) {
    float height = remap(length(p) - PLANET, sky.layer.x, sky.layer.y);
    p += sky.wind * frame.time;
    vec2 map = textureLod(weather, p.xz * 2e-5, 0.0).rg;
    float profile = remap(height, 0.0, 0.1) * (1.0 - remap(height, map.y * 0.5, map.y));
    float shape = remap(fractal_noise(p * 3e-4, 3) * profile, 1.0 - sky.cover * map.x, 1.0);
    if (shape > 0.0 && detailed) shape = remap(shape, 0.3 * cells(p * 4e-3), 1.0);
    return shape * sky.density;
}

float sunlight(vec3 p) {
    float depth = 0.0;
    for (int i = 1; i <= 6; ++i) depth += cloud(p + sky.sun * 40.0 * float(i * i), i < 3) * 80.0 * float(i);
    return max(exp(-depth), 0.7 * exp(-0.25 * depth));
}

void main() {
    Ray ray = Ray(frame.eye + vec3(0.0, PLANET, 0.0), normalize(world_from_depth(uv, 1.0) - frame.eye));
    vec3 background = atmosphere(ray), fill = atmosphere(Ray(ray.origin, vec3(0.0, 1.0, 0.0)));
    color = vec4(0.0, 0.0, 0.0, 1.0);
    vec2 inner, outer;
    if (ray.direction.y > 0.0 && hit_sphere(ray, PLANET + sky.layer.x, inner) && hit_sphere(ray, PLANET + sky.layer.y, outer)) {
        float stride = (outer.y - inner.y) / float(sky.steps), cosine = dot(ray.direction, sky.sun);
        float t = inner.y + stride * lattice(ivec3(gl_FragCoord.xy, frame.number));
        int empty = 6;
        for (int i = 0; i < 2 * sky.steps; ++i, t += stride) {
            if (t > outer.y || color.a < 0.01) break;
            vec3 p = ray.origin + t * ray.direction;
            if (empty >= 6) {
                if (cloud(p, false) > 0.0) { empty = 0; t -= stride; } else t += stride;
                continue;
            }
            float density = cloud(p, true);
            empty = density > 0.0 ? 0 : empty + 1;
            float passes = exp(-density * stride);
            vec3 light = fill + 10.0 * sunlight(p) * mix(phase(cosine, 0.8), phase(cosine, -0.3), 0.4);
            color = vec4(color.rgb + color.a * light * (1.0 - passes), color.a * passes);
        }
    }
    color.rgb += background * color.a;
}
