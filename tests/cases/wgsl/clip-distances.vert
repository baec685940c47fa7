// Clip distances are a builtin array, and an invariant position stays invariant.
//@ has enable clip_distances;
//@ has array<f32, 2>
//@ has @invariant
#version 450
layout(location = 0) in vec4 corner;
invariant gl_Position;
void main() { gl_Position = corner; gl_ClipDistance[0] = corner.x; gl_ClipDistance[1] = corner.y; }
