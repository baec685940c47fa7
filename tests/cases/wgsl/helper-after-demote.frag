// Each point covers one pixel, so the rest of its quad are helpers. Point 0 finds them. Point 1 demotes
// its neighbour, which was a helper before, and point 2 itself, so that it stores nothing.
//@ warns told by its empty sample mask
//@ has discard;
//@ run
//@ input 9.0 9.0 9.0 9.0 9.0 9.0
//@ expect 0.0 1.0 0.0 -1.0 9.0 9.0
#version 450
#extension GL_EXT_demote_to_helper_invocation : require
layout(binding = 0, std430) buffer Data { vec2 o[]; };
layout(location = 0) flat in uint point;
void leave() { demote; }
void main() {
    bool before = gl_HelperInvocation;
    if (point == 2u || point == 1u && before) leave();
    float across = dFdxFine(float(helperInvocationEXT()));
    o[point] = vec2(before, across);
}
