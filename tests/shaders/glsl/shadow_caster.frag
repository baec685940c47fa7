// Dithered cut-outs, and the moments of a variance shadow map.
#version 450
#extension GL_GOOGLE_include_directive : require

layout(location = 0) in vec2 uv;
layout(location = 0) out vec2 moments;
layout(set = 2, binding = 0) uniform sampler2D base_map;
layout(depth_greater) out float gl_FragDepth;

const float THRESHOLDS[4][4] = {{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}};

float coverage() {
    ivec2 cell = ivec2(gl_FragCoord.xy) % 4;
    float alpha = texture(base_map, uv, -0.5).a;
    if (alpha * 16.0 <= THRESHOLDS[cell.y][cell.x]) discard;
    return alpha;
}

void main() {
    float depth = gl_FragCoord.z + (1.0 - coverage()) * 1e-3;
    vec2 slope = vec2(dFdxFine(depth), dFdyFine(depth));
    moments = vec2(depth, depth * depth + 0.25 * dot(slope, slope));
    gl_FragDepth = depth;
}
