// Converts the least and the greatest floats that fit, and shifts 64 bits by 63.
// workgroups: 1
// Finds: nothing
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    float one = float(data[1]);
    data[2] = uint(-0.99 * one) + uint(4294967040.0 * one) + uint(int(-2147483648.0 * one));
    data[3] = uint(uint64_t(data[1]) << (62 + data[1]) >> 60) + uint(int64_t(1e18 * one));
}
