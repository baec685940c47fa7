// Levels that the shader chooses, directly or by gradients.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "textures.h"
void main() {
    switch (band(5)) {
    case 0: color = textureLod(flat_, wide(), uv.x * 5.0 - 1.0); break;
    case 1: color = textureLodOffset(flat_, wide(), 1.4, ivec2(5, -8)); break;
    case 2: color = textureGrad(flat_, wide(), vec2(0.11, 0.0), vec2(0.0, 0.02)); break;
    case 3: color = textureProjLod(flat_, vec4(wide(), 0.0, 2.0), 0.7); break;
    case 4: color = textureProjGradOffset(flat_, vec3(wide(), 0.8), vec2(0.0), vec2(0.0, 0.33), ivec2(1)); break;
    }
}
