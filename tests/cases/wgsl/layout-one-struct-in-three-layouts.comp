// A struct goes from std140 through locals, workgroup memory and a call to std430.
//@ run
#version 450
layout(local_size_x = 1) in;
struct Light { vec3 at; bool on; float falloff[2]; mat2 cone; uvec2 mask; };
layout(binding = 0, std430) buffer Out { Light copies[3]; };
layout(binding = 1, std140) uniform In { Light lights[3]; };
shared Light kept;
Light dim(Light light) { light.falloff[1] *= 0.5; light.on = !light.on; return light; }
void main() {
    kept = lights[2];
    copies = lights;
    copies[1] = dim(kept);
}
