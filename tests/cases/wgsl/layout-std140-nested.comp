// Arrays of scalars, two-row matrices and structs keep their std140 strides, whole and by index.
//@ run
//@ input 1 2
#version 450
layout(local_size_x = 1) in;
struct Leaf { float a; vec2 pair[2]; mat2 turn; };
struct Branch { Leaf leaves[2]; mat3x2 wide; float last; };
layout(binding = 0, std430) buffer Out { int i; int j; float o[]; };
layout(binding = 1, std140) uniform In {
    float first; Branch branch; float grid[2][3]; mat4x2 turns[2]; vec3 three; float tail;
};
int n = 0;
void put(float x) { o[n++] = x; }
void put(vec2 v) { put(v.x); put(v.y); }
void put(Leaf leaf) { put(leaf.a); put(leaf.pair[i]); put(leaf.turn[0]); put(leaf.turn[1]); }
float sum(float row[3]) { return row[0] + 2.0 * row[1] + 3.0 * row[2]; }
void main() {
    put(first); put(branch.leaves[i]); put(branch.leaves[0].turn[i]); put(branch.leaves[i].turn[i][i]);
    Branch whole = branch;
    put(whole.leaves[0]); put(whole.wide[j]); put(whole.last); put(branch.wide * vec3(1, 2, 3));
    put(grid[i][j]); put(sum(grid[i])); put(turns[i][j]); put(turns[1] * vec4(1, 2, 3, 4));
    put(three.z); put(three[j]); put(tail);
}
