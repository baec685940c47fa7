enable dual_source_blending;

struct FragmentOutput {
    @location(0) @blend_src(0) colour: vec4f,
    @location(0) @blend_src(1) factor: vec4f,
}

@fragment
fn main() -> FragmentOutput {
    var colour: vec4f;
    var factor: vec4f;
    colour = vec4f(1.0);
    factor = vec4f(0.5);
    return FragmentOutput(colour, factor);
}
