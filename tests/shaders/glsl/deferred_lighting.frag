// The lighting subpass of a deferred renderer.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.h"
#include "lighting.h"
#include "shadows.h"

layout(input_attachment_index = 0, set = 2, binding = 0) uniform subpassInput base_buffer;
layout(input_attachment_index = 1, set = 2, binding = 1) uniform usubpassInput surface_buffer;
layout(input_attachment_index = 2, set = 2, binding = 2) uniform subpassInput depth_buffer;
layout(set = 0, binding = 1, std140) uniform Lights { Light lights[64]; int count; };

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

vec3 from_octahedron(vec2 p) {
    vec3 n = vec3(p, 1.0 - abs(p.x) - abs(p.y));
    if (n.z < 0.0) n.xy = (1.0 - abs(n.yx)) * mix(vec2(-1.0), vec2(1.0), greaterThanEqual(n.xy, vec2(0.0)));
    return normalize(n);
}

void main() {
    float depth = subpassLoad(depth_buffer).r;
    if (depth == 1.0) discard;
    vec4 base = subpassLoad(base_buffer);
    uvec2 words = subpassLoad(surface_buffer).rg;
    vec4 packed = unpackUnorm4x8(words.y);
    Surface s;
    s.position = world_from_depth(uv, depth);
    s.normal = from_octahedron(unpackSnorm2x16(words.x));
    s.tangent = s.sheen = vec3(0.0);
    s.to_eye = normalize(frame.eye - s.position);
    s.diffuse = base.rgb * (1.0 - packed.x);
    s.f0 = mix(vec3(0.04), base.rgb, packed.x);
    s.roughness = packed.y;
    s.anisotropy = 0.0;
    s.coat = packed.z;
    s.coat_roughness = packed.w;
    s.occlusion = base.a;
    color = vec4(0.03 * s.diffuse * s.occlusion, 1.0);
    for (int i = 0; i < count; ++i) {
        vec3 l;
        float strength = incoming(lights[i], s, l) * light_shadow(lights[i], s.position, linear_depth(depth), 0.0);
        color.rgb += lights[i].color * strength * reflectance(s, l);
    }
}
