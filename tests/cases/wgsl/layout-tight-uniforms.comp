// Uniform buffers in scalar layout, one of few parts and one of many. For wgpu both get other types.
//@ naga-refuses uniform_buffer_standard_layout
//@ run
//@ input 2
#version 450
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 1) in;
struct Light { vec3 at; float power[2]; };
layout(binding = 0, std430) buffer Out { int two; float o[]; };
layout(binding = 1, scalar) uniform Few { float weights[3]; Light light; mat2x3 turn; } few;
layout(binding = 2, scalar) uniform Many { float first; Light lights[40]; layout(row_major) mat3x2 turn; } many;
void main() {
    Light light = many.lights[two * 9];
    o[0] = few.weights[two];
    o[1] = few.light.power[two - 1] + few.turn[1][two];
    o[2] = light.at.z;
    o[3] = light.power[1];
    o[4] = many.lights[3].at[two] + many.first;
    o[5] = many.turn[two].y;
}
