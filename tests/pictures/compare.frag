// Comparisons with a depth.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "textures.h"
void main() {
    switch (band(5)) {
    case 0: color = vec4(texture(depth, vec3(wide() * 0.4, 0.4)), 1, 1, 1); break;
    case 1: color = vec4(textureLod(depth, vec3(wide(), uv.x), 1.0), 1, 1, 1); break;
    case 2: color = vec4(textureProj(depth, vec4(wide(), 1.5, 3.0)), 1, 1, 1); break;
    case 3: color = vec4(textureProjLodOffset(depth, vec4(wide(), 0.9, 1.5), 0.0, ivec2(2, 1)), 1, 1, 1); break;
    case 4: color = textureGather(depth, wide(), 0.6); break;
    }
}
