#version 450
// See aggregates.vert.
layout(set = 0, binding = 0) uniform sampler2DShadow shadow;
layout(set = 0, binding = 1) uniform View { float zoom; float bias; } view;
layout(location = 0) in Surface { flat vec2 corner; noperspective float taps[2]; } surface;
layout(location = 3) flat in mat2 turn;
layout(location = 0) out vec4 color;
void main() {
    float lit = texture(shadow, vec3(0.3, 0.3, surface.taps[0] - view.bias));
    color = vec4(surface.corner.x, surface.taps[1], turn[1].x + turn[1].y, lit + surface.taps[0]);
}
