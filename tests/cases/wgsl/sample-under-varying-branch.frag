// An implicit-LOD sample and a derivative sit under a branch on an interpolated input.
// Right: WGSL that a browser accepts, which needs derivative_uniformity turned off by a diagnostic filter.
#version 450
layout(set = 0, binding = 0) uniform texture2D decal;
layout(set = 0, binding = 1) uniform sampler smooth_taps;
layout(location = 0) in vec3 at;
layout(location = 0) out vec4 shade;
void main() {
    shade = vec4(0.0);
    if (at.z > 0.25) shade = texture(sampler2D(decal, smooth_taps), at.xy) + fwidth(at.x);
}
//@ has diagnostic(off, derivative_uniformity)
