// The pixels of a column store other values in one word.
// Finds: data-race
#version 450
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(location = 0) out vec4 color;
void main() {
    data[uint(gl_FragCoord.x)] = uint(gl_FragCoord.y); // here
    color = vec4(1);
}
