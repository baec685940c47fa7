// A cube's level from derivatives.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "textures.h"
void main() {
    switch (band(3)) {
    case 0: color = texture(cube, vec3(wide() * 0.3, 1.0), 3.2); break;
    case 1: color = texture(cube, vec3(-1.0, wide() * 0.3), 3.2); break;
    case 2: color = textureGrad(cube, vec3(uv.x, -2.0, uv.y), vec3(1.2, 0.0, 0.0), vec3(0.0)); break;
    }
}
