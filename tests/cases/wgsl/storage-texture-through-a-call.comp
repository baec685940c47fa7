// wgpu refuses a store to a texture that is a parameter, so the call is inlined.
//@ lacks fn paint
//@ has textureStore(canvas
#version 450
#extension GL_EXT_shader_image_load_formatted : require
layout(local_size_x = 1) in;
layout(binding = 0) uniform writeonly image2D canvas;
void paint(writeonly image2D target) { imageStore(target, ivec2(0), vec4(1.0)); }
void main() { paint(canvas); }
