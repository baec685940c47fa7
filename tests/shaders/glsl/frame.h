// What every pass knows about the frame.
const float PI = 3.14159265;

layout(set = 0, binding = 0, std140) uniform Frame {
    mat4 view;
    mat4 projection;
    mat4 inverse_view_projection;
    mat4 previous_view_projection;
    vec3 eye;
    float time;
    vec2 resolution;
    vec2 jitter;
    float z_near;
    float z_far;
    float exposure;
    uint number;
} frame;

float saturate(float x) { return clamp(x, 0.0, 1.0); }
vec3 saturate(vec3 x) { return clamp(x, 0.0, 1.0); }
float luminance(vec3 color) { return dot(color, vec3(0.2126, 0.7152, 0.0722)); }

float linear_depth(float depth) {
    return frame.z_near * frame.z_far / (frame.z_far - depth * (frame.z_far - frame.z_near));
}

vec3 world_from_depth(vec2 uv, float depth) {
    vec4 world = frame.inverse_view_projection * vec4(uv * 2.0 - 1.0, depth, 1.0);
    return world.xyz / world.w;
}
