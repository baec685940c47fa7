// Row-major matrices of every shape, in arrays and in structs that are copied whole.
//@ run
//@ input 1 2
#version 450
layout(local_size_x = 1) in;
struct Bone { mat4x3 pose; float weight; mat2x3 narrow[2]; };
layout(binding = 0, std430) buffer Out { int i; int j; vec4 o[16]; Bone plain; layout(row_major) Bone rows; };
layout(binding = 1, std140, row_major) uniform In { mat4 view; mat3x2 wide; mat2x4 tall; Bone bones[3]; mat2 small; };
layout(binding = 2, std430, row_major) buffer Both { mat3 square; mat4x2 flat_ones[2]; layout(column_major) mat2 other; };
void main() {
    o[0] = view * vec4(1, 2, 3, 4);
    o[1] = vec4(1, 2, 3, 4) * view;
    o[2] = view[j];
    o[3] = vec4(wide[j], wide[i][i], view[i][j]);
    o[4] = tall[i];
    o[5].xyz = bones[j].pose * vec4(1, 2, 3, 4);
    o[6] = vec4(bones[i].narrow[i][i], small[0][1]);
    Bone bone = bones[i];
    o[7] = vec4(bone.pose[j], bone.narrow[1][0][2]);
    plain = bones[j];
    rows = bone;
    square[i] = vec3(-1, -2, -3);
    square[j][i] = -4.0;
    square[0].zx = vec2(-5, -6);
    flat_ones[i] = mat4x2(transpose(tall));
    flat_ones[0][j] *= 2.0;
    other = small * mat2(square);
}
