// Derivatives, builtins, and inputs away from the centre.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "textures.h"
void main() {
    float v = 40.0 * uv.x * uv.x * uv.y + 9.0 * sin(3.0 * uv.y), even = dot(gl_FragCoord.xy, vec2(0.3, -0.7));
    switch (band(4)) {
    case 0: color = 10.0 * vec4(dFdxFine(v), dFdyFine(v), fwidthFine(v), 1.0); break;
    case 1: color = vec4(dFdxCoarse(even), dFdyCoarse(even), fwidth(even), dFdx(even) + fwidthCoarse(even)); break;
    case 2: color = vec4(gl_FragCoord.xyw, float(gl_FrontFacing) + gl_FragCoord.z); break;
    case 3: color = 50.0 * vec4(interpolateAtOffset(uv, vec2(0.25, -0.375)), interpolateAtCentroid(uv)); break;
    }
}
