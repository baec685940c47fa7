#version 450
// With flip.vert, whose triangle Vulkan draws clockwise: the winding and the derivatives must be Vulkan's.
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() { color = vec4(gl_FrontFacing, dFdx(uv.x), dFdy(uv.y), 1); }
