// One path leaves unset what becomes the colour.
// Finds: uninitialized
// Says: pixel [4, 0]
#version 450
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(location = 0) out vec4 color;
void main() {
    vec3 shade;
    if (gl_FragCoord.x < 4.0) shade = vec3(1);
    color = vec4(shade, 1); // here
}
