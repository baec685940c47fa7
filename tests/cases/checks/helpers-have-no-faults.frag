// Helpers outside the picture index past the buffer, and a demoted one leaves the colour unset.
// Finds: nothing
#version 450
#extension GL_EXT_demote_to_helper_invocation : require
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(location = 0) out vec4 color;
void main() {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    data[221 + 7 * pixel.y + pixel.x] += 1;
    vec4 shade;
    color = shade;
    if (pixel.x == 2) demote;
    else color = vec4(dFdx(gl_FragCoord.x));
}
