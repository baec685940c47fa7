// Cubes, whose faces join.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "textures.h"
void main() {
    switch (band(4)) {
    case 0: color = textureLod(cube, direction(), 0.0); break;
    case 1: color = textureLod(cube, direction(), 1.3); break;
    case 2: color = textureLod(cubes, vec4(direction(), uv.x * 2.0), 0.0); break;
    case 3: color = textureGather(cube, direction(), 2); break;
    }
}
