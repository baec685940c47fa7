diagnostic(off, derivative_uniformity);

@group(0) @binding(0) var decal: texture_2d<f32>;
@group(0) @binding(1) var smooth_taps: sampler;

@fragment
fn main(@location(0) at: vec3f) -> @location(0) vec4f {
    var shade: vec4f;
    shade = vec4f(0.0);
    if at.z > 0.25 {
        shade = textureSample(decal, smooth_taps, at.xy) + vec4f(fwidth(at.x));
    }
    return shade;
}
