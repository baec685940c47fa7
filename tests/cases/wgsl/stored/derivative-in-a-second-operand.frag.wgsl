diagnostic(off, derivative_uniformity);

@fragment
fn main(@location(0) x: f32) -> @location(0) f32 {
    var color: f32;
    color = select(0.0, 1.0, x > 0.5 && dpdx(x) > 0.0);
    return color;
}
