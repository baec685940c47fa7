// report: draw is at @group(0) @binding(999): the push constants
struct Draw {
    @size(64) padding: u32,
    tint: vec4f,
}

@group(0) @binding(999) var<uniform> draw: Draw;

@fragment
fn main() -> @location(0) vec4f {
    var shade: vec4f;
    shade = draw.tint;
    return shade;
}
