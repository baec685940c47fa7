// Scalar layout puts vectors and matrices where WGSL's own cannot stand.
//@ naga-refuses uniform_buffer_standard_layout
//@ run
//@ input 1 2
#version 450
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 1) in;
struct Vertex { vec3 at; vec3 normal; vec2 uv; float weight; };
layout(binding = 0, scalar) buffer Out { int i; int j; float pad; vec4 colour; mat3 basis; Vertex vertices[]; };
layout(binding = 1, scalar) uniform In { float a; vec2 b; vec3 points[3]; float list[3]; mat2x3 m; Vertex first; };
void main() {
    colour = vec4(points[j], list[i]);
    colour[j] = b.y + a;
    basis[i] = m[i];
    basis[j][i] = points[i][j];
    vertices[j] = first;
    vertices[i].normal = basis * vertices[0].at;
    vertices[0].uv.y = float(vertices.length());
}
