#version 450
// With aggregates.frag: a block, an array and a matrix, which only the fragment stage calls flat. Its
// buffer is the start of the fragment stage's, and it samples a texture that the other compares with.
layout(set = 0, binding = 0) uniform sampler2D depths;
layout(set = 0, binding = 1) uniform Frame { float scale; } frame;
layout(location = 0) in vec3 pos;
layout(location = 0) out Surface { vec2 corner; float taps[2]; } surface;
layout(location = 3) out mat2 turn;
void main() {
    surface.corner = pos.xy * frame.scale;
    surface.taps = float[](textureLod(depths, vec2(0.3), 0.0).x, pos.x);
    turn = mat2(pos.x, 2, 3, pos.y);
    gl_Position = vec4(pos, 1);
}
