// What every pass knows about the view.
static const float PI = 3.14159265;

cbuffer View : register(b0) {
    row_major float4x4 ViewProjection;
    float4x4 InverseViewProjection;
    float3 Eye;
    float Time;
    float4 ScreenSize; // width, height, and their reciprocals
    float2 DepthUnpack;
    bool Orthographic;
};

SamplerState LinearSampler : register(s1);

float LinearDepth(float depth) { return Orthographic ? depth : DepthUnpack.x / (depth + DepthUnpack.y); }
float Luminance(float3 color) { return dot(color, float3(0.2126, 0.7152, 0.0722)); }
float Dither(float2 pixel) { return frac(52.98 * frac(dot(pixel, float2(0.0671, 0.00584)))); }

float3 WorldFromDepth(float2 uv, float depth) {
    float4 world = mul(InverseViewProjection, float4(uv * float2(2, -2) + float2(-1, 1), depth, 1));
    return world.xyz / world.w;
}
