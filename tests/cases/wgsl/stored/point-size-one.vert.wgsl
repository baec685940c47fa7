@vertex
fn main(@location(0) star: vec2f) -> @builtin(position) vec4f {
    var gl_Position: vec4f;
    gl_Position = vec4f(star, 0.5, 1.0);
    return gl_Position;
}
