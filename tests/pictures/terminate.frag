// OpTerminateInvocation, from inside a call and a loop.
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_terminate_invocation : require
#include "textures.h"
void clip(float value) { if (value < 0.0) terminateInvocation; }
void main() {
    color = vec4(uv, 1.0, 1.0);
    for (int i = 1; i < 4; ++i) clip(length(fract(uv * float(i)) - 0.5) - 0.15);
}
