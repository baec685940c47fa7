// Single texels, and questions.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "textures.h"
void main() {
    switch (band(8)) {
    case 0: color = texelFetch(flat_, ivec2(uv * vec2(32, 20)), 0); break;
    case 1: color = texelFetchOffset(flat_, ivec2(uv * 4.0), 2, ivec2(3, 1)); break;
    case 2: color = texelFetch(layers, ivec3(uv * 8.0, 2), 1); break;
    case 3: color = texelFetch(volume, ivec3(uv * 8.0, uv.x * 8.0), 0); break;
    case 4: color = vec4(textureSize(flat_, 3), textureSize(rows, 1)); break;
    case 5: color = vec4(textureSize(cubes, 1), textureQueryLevels(volume)); break;
    case 6: color = vec4(textureSize(volume, 2), imageSize(colors).x); break;
    case 7: color = vec4(textureQueryLod(flat_, wide() * vec2(1.0, 0.1)), 0, 0) / 4.0; break;
    }
}
