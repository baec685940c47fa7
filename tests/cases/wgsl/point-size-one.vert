// The shader writes gl_PointSize = 1.0, which is the only point size WebGPU has.
// Right: the store is dropped and the position is the only output.
#version 450
layout(location = 0) in vec2 star;
void main() {
    gl_Position = vec4(star, 0.5, 1.0);
    gl_PointSize = 1.0;
}
//@ has @builtin(position)
//@ lacks @location(1)
//@ lacks PointSize
