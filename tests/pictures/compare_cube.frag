// A comparison with a cube's depth. It stands alone because, under a sampler's bias, only SwiftShader
// takes level 0 for a gradient of zero, and only lavapipe agrees with all of compare.frag.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "textures.h"
void main() {
    color = vec4(textureGrad(depth_cube, vec4(direction(), 0.5), vec3(0.0), vec3(0.0)), 1, 1, 1);
}
