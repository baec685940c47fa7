// OpKill, since the pictures are compiled for SPIR-V 1.3.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "textures.h"
void main() {
    color = vec4(uv, 0.5, 1.0);
    if (fract(5.0 * uv.x + 2.0 * uv.y) < 0.4) discard;
    color.b = 1.0;
}
