// Names that WGSL reserves or predeclares, and inner names that hide outer ones.
//@ run
#version 450
layout(local_size_x = 1) in;
struct array { float f32; float _; };
layout(binding = 0, std430) buffer loop { array let; float fn[4]; } var;
float select = 2.0;
float vec3f(float target) { return target * select; }
float vec3f(int self) { return float(self) + 0.5; }
float saturate(float x) { return clamp(x, 0.0, 0.75); }
void main() {
    float i32 = var.let._, ptr = 3.0, main_1 = 4.0;
    { float i32 = i32 + 1.0; { float select = i32 * select; ptr += vec3f(select); } main_1 += i32; }
    float floor = floor(ptr + 0.5);
    var.fn = float[](i32 + vec3f(int(ptr)), floor, saturate(main_1), mix(ptr, main_1, ptr > 1.0));
}
