// Gathers.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "textures.h"
void main() {
    switch (band(5)) {
    case 0: color = textureGather(flat_, wide(), 1); break;
    case 1: color = textureGatherOffset(flat_, wide(), ivec2(gl_FragCoord.xy) % 5 - 2, 3); break;
    case 2: color = textureGatherOffsets(flat_, wide(), ivec2[](ivec2(-3, 0), ivec2(4, 1), ivec2(0, -7), ivec2(2, 2))); break;
    case 3: color = textureGather(layers, vec3(wide(), 1.2), 2); break;
    case 4: color = vec4(textureGather(integers, wide(), 1)) / 100.0; break;
    }
}
