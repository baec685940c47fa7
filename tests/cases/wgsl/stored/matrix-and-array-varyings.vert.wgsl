struct VertexOutput {
    @builtin(position) position: vec4f,
    @location(0) taps: vec2f,
    @location(1) taps_1: vec2f,
    @location(2) local: vec3f,
    @location(3) @interpolate(flat) layer: i32,
}

struct Surface {
    local: vec3f,
    layer: i32,
}

@vertex
fn main(
    @location(1) instance_to_clip_1: vec4f,
    @location(2) instance_to_clip_2: vec4f,
    @location(3) instance_to_clip_3: vec4f,
    @location(4) instance_to_clip_4: vec4f,
    @location(0) corner: vec3f,
    @builtin(instance_index) gl_InstanceIndex_1: u32,
) -> VertexOutput {
    let instance_to_clip = mat4x4f(instance_to_clip_1, instance_to_clip_2, instance_to_clip_3, instance_to_clip_4);
    let gl_InstanceIndex = i32(gl_InstanceIndex_1);
    var gl_Position: vec4f;
    var taps: array<vec2f, 2>;
    var surface: Surface;
    gl_Position = instance_to_clip * vec4f(corner, 1.0);
    taps[0] = corner.xy;
    taps[1] = corner.yx;
    surface.local = corner;
    surface.layer = gl_InstanceIndex;
    return VertexOutput(gl_Position, taps[0], taps[1], surface.local, surface.layer);
}
