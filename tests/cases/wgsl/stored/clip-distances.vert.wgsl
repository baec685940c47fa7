enable clip_distances;

struct VertexOutput {
    @invariant @builtin(position) position: vec4f,
    @builtin(clip_distances) clip_distances: array<f32, 2>,
}

@vertex
fn main(@location(0) corner: vec4f) -> VertexOutput {
    var gl_Position: vec4f;
    var gl_ClipDistance: array<f32, 2>;
    gl_Position = corner;
    gl_ClipDistance[0] = corner.x;
    gl_ClipDistance[1] = corner.y;
    return VertexOutput(gl_Position, gl_ClipDistance);
}
