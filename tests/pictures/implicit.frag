// Levels from derivatives, with a bias, an offset and a projection.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "textures.h"
void main() {
    switch (band(6)) {
    case 0: color = texture(flat_, wide()); break;
    case 1: color = texture(flat_, uv * 0.4); break;
    case 2: color = texture(flat_, wide(), 1.3); break;
    case 3: color = textureOffset(flat_, wide(), ivec2(-3, 2)); break;
    case 4: color = textureProj(flat_, vec3(wide() * 3.0, 1.5)); break;
    case 5: color = texture(small_floats, wide() * 2.0); break;
    }
}
