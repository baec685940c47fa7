// warning: NoContraction is dropped, so a precise dot product, matrix product, fma or mod may be fused or rearranged (OpMatrixTimesVector in function "main")
// warning: Invariant is dropped from outputs other than the position (in function "main")
struct VertexOutput {
    @builtin(position) position: vec4f,
    @location(0) seen: vec4f,
}

struct Camera {
    view: mat4x4f,
}

@group(0) @binding(0) var<uniform> camera: Camera;

@vertex
fn main(@location(0) place: vec4f) -> VertexOutput {
    var gl_Position: vec4f;
    var seen: vec4f;
    let moved = camera.view * place;
    seen = moved;
    gl_Position = moved;
    return VertexOutput(gl_Position, seen);
}
