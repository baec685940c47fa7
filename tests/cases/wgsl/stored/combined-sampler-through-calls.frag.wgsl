// report: ground_sampler is at @group(0) @binding(500): the sampler of @group(0) @binding(0)
// report: moss_sampler is at @group(0) @binding(501): the sampler of @group(0) @binding(1)
diagnostic(off, derivative_uniformity);

@group(0) @binding(0) var ground: texture_2d<f32>;
@group(0) @binding(500) var ground_sampler: sampler;
@group(0) @binding(1) var moss: texture_2d<f32>;
@group(0) @binding(501) var moss_sampler: sampler;

fn tap(s: texture_2d<f32>, s_sampler: sampler, p: vec2f) -> vec4f {
    return textureSample(s, s_sampler, p);
}

fn tapNext(s: texture_2d<f32>, s_sampler: sampler, p: vec2f) -> vec4f {
    return tap(s, s_sampler, p + vec2f(1.0) / vec2f(vec2i(textureDimensions(s, 0))));
}

@fragment
fn main(@location(0) at: vec2f) -> @location(0) vec4f {
    var shade: vec4f;
    shade = tapNext(ground, ground_sampler, at);
    if shade.w < 0.5 {
        shade = tapNext(moss, moss_sampler, at);
    }
    return shade;
}
