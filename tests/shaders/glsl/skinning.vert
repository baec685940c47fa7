// Morph targets, then linear or dual-quaternion skinning, with motion vectors.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.h"

layout(constant_id = 0) const bool DUAL_QUATERNION = false;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 uv;
layout(location = 4) in uvec4 joints;
layout(location = 5) in vec4 weights;
layout(location = 6) in mat4 model;

layout(location = 0) out Varyings {
    vec3 position;
    vec2 uv;
    mat3 basis;
    vec4 previous;
    flat uint material;
} result;
invariant gl_Position;

struct Joint { mat4 now; mat4 before; mat2x4 dual; };
struct Delta { vec3 position; vec3 normal; };
layout(set = 1, binding = 0, std430) readonly buffer Skeleton { Joint bones[]; };
layout(set = 1, binding = 1, std430) readonly buffer Morphs { uint stride; Delta deltas[]; };
layout(push_constant) uniform Draw { uint first_joint; uint morph_count; uint material; float morph_weights[8]; } draw;

vec3 rotate(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }

mat4 blend_dual_quaternions() {
    mat2x4 sum = mat2x4(0.0);
    vec4 pivot = bones[draw.first_joint + joints.x].dual[0];
    for (int i = 0; i < 4; ++i) {
        mat2x4 dual = bones[draw.first_joint + joints[i]].dual;
        sum += dual * (dot(pivot, dual[0]) < 0.0 ? -weights[i] : weights[i]);
    }
    sum /= length(sum[0]);
    vec4 q = sum[0], d = sum[1];
    mat4 matrix = mat4(mat3(rotate(q, vec3(1, 0, 0)), rotate(q, vec3(0, 1, 0)), rotate(q, vec3(0, 0, 1))));
    matrix[3].xyz = 2.0 * (q.w * d.xyz - d.w * q.xyz + cross(q.xyz, d.xyz));
    return matrix;
}

void main() {
    Delta vertex = Delta(position, normal);
    for (uint i = 0u; i < min(draw.morph_count, 8u); ++i) {
        float weight = draw.morph_weights[i];
        if (abs(weight) < 1e-4) continue;
        Delta delta = deltas[i * stride + uint(gl_VertexIndex)];
        vertex.position += weight * delta.position;
        vertex.normal += weight * delta.normal;
    }
    mat4 now = mat4(0.0), before = mat4(0.0);
    for (int i = 0; i < 4; ++i) {
        Joint joint = bones[draw.first_joint + joints[i]];
        now += weights[i] * joint.now;
        before += weights[i] * joint.before;
    }
    if (DUAL_QUATERNION) now = blend_dual_quaternions();
    mat4 world = model * now;
    vec3 n = normalize(transpose(inverse(mat3(world))) * vertex.normal);
    vec3 t = normalize(mat3(world) * tangent.xyz);
    precise vec4 placed = world * vec4(vertex.position, 1.0);
    result.position = placed.xyz;
    result.uv = uv;
    result.basis = mat3(t, cross(n, t) * tangent.w, n);
    result.previous = frame.previous_view_projection * model * before * vec4(vertex.position, 1.0);
    result.material = draw.material + uint(gl_InstanceIndex);
    gl_Position = frame.projection * frame.view * placed;
    gl_Position.xy += frame.jitter * gl_Position.w;
}
