struct VertexOutput {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) next: vec2i,
}

@group(0) @binding(0) var heights: texture_2d<f32>;

@vertex
fn main(
    @location(0) cell: vec2u,
    @location(1) depth: i32,
) -> VertexOutput {
    var next: vec2i;
    var gl_Position: vec4f;
    next = extractBits(vec2i(cell) * vec2i(depth), 0u, 16u);
    gl_Position = textureLoad(heights, vec2i((cell + vec2u(1u)) & vec2u(65535u)), 0);
    return VertexOutput(gl_Position, next);
}
