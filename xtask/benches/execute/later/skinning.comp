// Sparse morph targets and four-bone linear blend skinning of positions, normals and tangents.
#version 450

const uint VERTICES = 250000;
const uint BONES = 256;
const uint MORPHS = 16;
const uint DELTAS = 65536;

layout(local_size_x = 64) in;

struct Vertex {
    uvec2 position; // three snorm16, then the tangent's sign
    uint normal;    // snorm 10:10:10
    uint tangent;   // snorm 10:10:10
    uint joints;    // four u8
    uint weights;   // four unorm8
    uint morphs;    // first delta in the low 16 bits, count in the top two
    uint uv;        // two unorm16
};

struct Delta {
    uvec2 position; // three snorm16, then the morph target's index
    uint normal;
    uint tangent;
};

struct Skinned {
    vec3 position;
    float u;
    vec3 normal;
    float v;
    vec4 tangent;
};

layout(binding = 0) readonly buffer Vertices { Vertex vertices[]; };
layout(binding = 1) readonly buffer Bones { mat3x4 bones[BONES]; };
layout(binding = 2) readonly buffer Deltas { Delta deltas[]; };
layout(binding = 3) readonly buffer MorphWeights { float morph_weights[MORPHS]; };
layout(binding = 4) writeonly buffer Result { Skinned result[]; };

vec3 unpack_position(uvec2 bits) {
    return vec3(unpackSnorm2x16(bits.x), unpackSnorm2x16(bits.y).x);
}

vec3 unpack_direction(uint bits) {
    const int b = int(bits);
    const ivec3 n = ivec3(bitfieldExtract(b, 0, 10), bitfieldExtract(b, 10, 10),
                          bitfieldExtract(b, 20, 10));
    return max(vec3(n) / 511.0, -1.0);
}

vec3 safe_normalize(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-4));
}

void main() {
    const uint id = gl_GlobalInvocationID.x;
    if (id >= VERTICES) {
        return;
    }

    const Vertex vertex = vertices[id];
    vec3 position = unpack_position(vertex.position);
    vec3 normal = unpack_direction(vertex.normal);
    vec3 tangent = unpack_direction(vertex.tangent);

    const uint first = vertex.morphs & 0xffffu;
    const uint end = min(first + (vertex.morphs >> 30), DELTAS);
    for (uint i = first; i < end; ++i) {
        const Delta delta = deltas[i];
        const float weight = 0.1 * morph_weights[(delta.position.y >> 16) % MORPHS];
        if (weight > 0.01) {
            position += weight * unpack_position(delta.position);
            normal += weight * unpack_direction(delta.normal);
            tangent += weight * unpack_direction(delta.tangent);
        }
    }

    const uvec4 joints = (uvec4(vertex.joints) >> uvec4(0, 8, 16, 24)) & 0xffu;
    vec4 weights = unpackUnorm4x8(vertex.weights);
    weights /= max(dot(weights, vec4(1.0)), 1e-4);

    // Bones are stored as three rows, so vectors multiply from the left.
    const mat3x4 skin = bones[joints.x] * weights.x + bones[joints.y] * weights.y +
                        bones[joints.z] * weights.z + bones[joints.w] * weights.w;
    const mat3 basis = mat3(skin);
    const mat3 cofactor = mat3(cross(basis[1], basis[2]), cross(basis[2], basis[0]),
                               cross(basis[0], basis[1]));

    normal = safe_normalize(normal * cofactor);
    tangent = tangent * basis;
    tangent = safe_normalize(tangent - normal * dot(normal, tangent));

    const vec2 uv = unpackUnorm2x16(vertex.uv);
    const float handedness = (vertex.position.y >> 31) != 0 ? -1.0 : 1.0;
    result[id] = Skinned(vec4(position, 1.0) * skin, uv.x, normal, uv.y, vec4(tangent, handedness));
}
