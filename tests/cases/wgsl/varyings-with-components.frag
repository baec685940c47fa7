// Components share a location, and blocks and arrays of structs take one location a vector.
//@ has @location(4) @interpolate(linear, centroid)
//@ has @location(7)
//@ has @builtin(front_facing)
//@ has @builtin(frag_depth)
//@ has @builtin(sample_mask)
#version 450
struct Tap { vec2 at; float weight; };
layout(location = 0) in Tap taps[2];
layout(location = 4) in Surface { noperspective centroid vec3 normal; flat ivec2 cell; } surface;
layout(location = 7, component = 0) in vec2 uv;
layout(location = 7, component = 2) in float fog;
layout(location = 0) out vec4 targets[2];
void main() {
    targets[0] = vec4(taps[surface.cell.x].at, uv) * taps[1].weight;
    targets[1] = vec4(gl_FrontFacing ? surface.normal : -surface.normal, fog);
    gl_FragDepth = gl_FragCoord.z;
    gl_SampleMask[0] = gl_SampleMaskIn[0] & gl_SampleID;
}
