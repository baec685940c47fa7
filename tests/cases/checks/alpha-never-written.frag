// Writes three components of a colour.
// Finds: uninitialized
// Says: `color[3]`
// Says: reaches the output `color`
// Says: pixel [0, 0]
#version 450
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(location = 0) out vec4 color;
void main() {
    color.rgb = vec3(gl_FragCoord.xy, 0);
}
