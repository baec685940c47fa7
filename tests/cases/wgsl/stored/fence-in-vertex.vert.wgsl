// warning: a fence is dropped where WGSL can have no barrier, so other invocations may see the accesses around it in either order (OpMemoryBarrier in function "fence(")
fn fence() {
}

@vertex
fn main() -> @builtin(position) vec4f {
    var gl_Position: vec4f;
    fence();
    gl_Position = vec4f(1.0);
    return gl_Position;
}
