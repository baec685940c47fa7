// A demoted fragment writes nothing, and goes on feeding derivatives.
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_demote_to_helper_invocation : require
#include "textures.h"
void main() {
    if ((int(gl_FragCoord.x) + int(gl_FragCoord.y) / 3) % 3 == 0) demote;
    float is_helper = float(helperInvocationEXT());
    color = vec4(dFdxFine(is_helper) * float(uv.x < 0.9), dFdxFine(uv.x * uv.x) * 30.0, uv);
}
