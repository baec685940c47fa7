// Two combined image samplers at adjacent bindings reach texture() through nested calls, one under a per-fragment branch.
// Right: each becomes a texture and a sampler on distinct, reported bindings, and the WGSL passes uniformity analysis.
#version 450
layout(set = 0, binding = 0) uniform sampler2D ground;
layout(set = 0, binding = 1) uniform sampler2D moss;
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 shade;
vec4 tap(sampler2D s, vec2 p) { return texture(s, p); }
vec4 tapNext(sampler2D s, vec2 p) { return tap(s, p + 1.0 / vec2(textureSize(s, 0))); }
void main() {
    shade = tapNext(ground, at);
    if (shade.a < 0.5) shade = tapNext(moss, at);
}
//@ reports @binding(500): the sampler of @group(0) @binding(0)
//@ reports @binding(501): the sampler of @group(0) @binding(1)
