// A subpass input is a texture, read at the fragment's own position.
//@ has textureLoad(
//@ has @builtin(position)
#version 450
layout(input_attachment_index = 0, binding = 0) uniform subpassInput albedo;
layout(input_attachment_index = 1, binding = 1) uniform usubpassInputMS ids;
layout(location = 0) out vec4 shade;
void main() { shade = subpassLoad(albedo) + vec4(subpassLoad(ids, 1)); }
