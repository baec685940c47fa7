struct Frame {
    @size(32) tint: vec4f,
    gain: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

@fragment
fn main() -> @location(0) vec4f {
    var shade: vec4f;
    shade = frame.tint * frame.gain;
    return shade;
}
