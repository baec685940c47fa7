// The images that `cargo xtask pictures` binds. Each sampled one has four levels.
layout(binding = 0) uniform sampler2D flat_;
layout(binding = 1) uniform sampler2DArray layers;
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform samplerCube cube;
layout(binding = 4) uniform samplerCubeArray cubes;
layout(binding = 5) uniform sampler1D row;
layout(binding = 6) uniform sampler1DArray rows;
layout(binding = 7) uniform sampler2DShadow depth;
layout(binding = 8) uniform samplerCubeShadow depth_cube;
layout(binding = 9) uniform isampler2D integers;
layout(binding = 10) uniform sampler2D small_floats;
layout(binding = 11, rgba8_snorm) uniform image2D colors;
layout(binding = 12, r32ui) uniform uimage2D counters;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

// From outside the image on one side to outside it on the other.
vec2 wide() { return uv * vec2(4.3, 3.1) - vec2(1.61, 1.07); }

// All round the cube, over its edges and corners.
vec3 direction() {
    vec2 angle = uv * vec2(6.3, 3.1) + 0.01;
    return vec3(cos(angle.x) * sin(angle.y), cos(angle.y), sin(angle.x) * sin(angle.y));
}

// One of some bands across the picture, each of whole quads.
int band(int count) { return int(gl_FragCoord.y) / 4 % count; }
