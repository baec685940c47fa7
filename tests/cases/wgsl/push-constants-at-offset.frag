// A push-constant block starts at byte 64, because the bytes before it belong to another stage.
// Right: tint is still read from byte 64, whether the block becomes immediate data or a uniform buffer.
#version 450
layout(push_constant) uniform Draw { layout(offset = 64) vec4 tint; };
layout(location = 0) out vec4 shade;
void main() { shade = tint; }
//@ has @size(64)
//@ reports the push constants
