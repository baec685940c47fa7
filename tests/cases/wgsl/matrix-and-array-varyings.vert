// A matrix attribute, an array output and an interface block each span several locations.
// Right: inputs at locations 0 to 4 and outputs at 0 to 3, one vector or scalar each, with the integer one flat.
#version 450
layout(location = 0) in vec3 corner;
layout(location = 1) in mat4 instance_to_clip;
layout(location = 0) out vec2 taps[2];
layout(location = 2) out Surface { vec3 local; flat int layer; } surface;
void main() {
    gl_Position = instance_to_clip * vec4(corner, 1.0);
    taps[0] = corner.xy;
    taps[1] = corner.yx;
    surface.local = corner;
    surface.layer = gl_InstanceIndex;
}
//@ has @location(4)
//@ has @location(3) @interpolate(flat)
//@ lacks @location(5)
