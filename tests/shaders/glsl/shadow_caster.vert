// Swaying foliage, drawn into one shadow cascade.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.h"

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec2 out_uv;
out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[1]; };

layout(set = 1, binding = 0, std430, row_major) readonly buffer Instances { mat4x3 models[]; };
layout(push_constant) uniform Cascade { mat4 view_projection; vec4 plane; vec2 wind; } cascade;

void main() {
    vec3 world = models[gl_InstanceIndex] * vec4(position, 1.0);
    world.xz += cascade.wind * position.y * position.y * sin(frame.time + mod(world.x + world.z, 2.0 * PI));
    out_uv = uv;
    gl_Position = cascade.view_projection * vec4(world, 1.0);
    gl_Position.z = max(gl_Position.z, 0.0);
    gl_ClipDistance[0] = dot(cascade.plane, vec4(world, 1.0));
}
