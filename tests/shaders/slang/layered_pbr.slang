// Layered materials and shadowed lights, put together from interfaces and generics.
#include "scene.slangh"

struct Frame { float3 position; float3 normal; float3 toEye; };

interface IBrdf {
    float3 evaluate(Frame frame, float3 toLight);
    float3 ambient(Frame frame);
}

interface ILight {
    float3 illuminate(Frame frame, out float3 toLight);
}

struct Environment {
    TextureCube specular;
    TextureCube diffuse;
    Texture2D<float2> table;
    SamplerState sampler;
    float levels;
};
ParameterBlock<Environment> environment;

float3 schlick(float3 f0, float cosine) { return lerp(f0, float3(1), pow(1 - saturate(cosine), 5)); }

struct Lambert : IBrdf {
    float3 albedo;
    float3 evaluate(Frame frame, float3 toLight) { return albedo / PI; }
    float3 ambient(Frame frame) { return albedo * environment.diffuse.Sample(environment.sampler, frame.normal).rgb; }
}

struct Microfacet : IBrdf {
    float3 f0;
    float roughness;

    float3 evaluate(Frame frame, float3 toLight) {
        let h = normalize(frame.toEye + toLight);
        let a2 = pow(roughness, 4);
        let nh = saturate(dot(frame.normal, h));
        let cosines = max(float2(dot(frame.normal, frame.toEye), dot(frame.normal, toLight)), 1e-3);
        let masking = cosines + sqrt(a2 + (1 - a2) * cosines * cosines);
        return schlick(f0, dot(h, toLight)) * a2 / (PI * pow(nh * nh * (a2 - 1) + 1, 2) * masking.x * masking.y);
    }

    float3 ambient(Frame frame) {
        let scale = environment.table.Sample(environment.sampler, float2(dot(frame.normal, frame.toEye), roughness));
        let ray = reflect(-frame.toEye, frame.normal);
        return environment.specular.SampleLevel(environment.sampler, ray, roughness * environment.levels).rgb * (f0 * scale.x + scale.y);
    }
}

struct Layered<Top : IBrdf, Bottom : IBrdf> : IBrdf {
    Top top;
    Bottom bottom;
    float strength;

    float passes(Frame frame) { return 1 - strength * schlick(float3(0.04), dot(frame.normal, frame.toEye)).x; }
    float3 evaluate(Frame frame, float3 toLight) {
        return strength * top.evaluate(frame, toLight) + passes(frame) * bottom.evaluate(frame, toLight);
    }
    float3 ambient(Frame frame) { return strength * top.ambient(frame) + passes(frame) * bottom.ambient(frame); }
}

Texture2DArray<float> shadowMaps;
SamplerComparisonState shadowSampler;

Optional<float> shadow<let RADIUS : int>(float4x4 toShadow, float3 position, int slice) {
    let clip = mul(toShadow, float4(position, 1));
    let at = clip.xyz / clip.w;
    if (any(at < 0) || any(at > 1)) return none;
    uint width, height, slices;
    shadowMaps.GetDimensions(width, height, slices);
    var lit = 0.0;
    for (int y = -RADIUS; y <= RADIUS; y++)
        for (int x = -RADIUS; x <= RADIUS; x++)
            lit += shadowMaps.SampleCmpLevelZero(shadowSampler, float3(at.xy + float2(x, y) / width, slice), at.z);
    return lit / ((2 * RADIUS + 1) * (2 * RADIUS + 1));
}

struct Sun : ILight {
    float4x4 cascades[4];
    float3 direction;
    float3 color;

    float3 illuminate(Frame frame, out float3 toLight) {
        toLight = -direction;
        for (int i = 0; i < 4; i++)
            if (let lit = shadow<2>(cascades[i], frame.position, i)) return color * lit;
        return color;
    }
}

enum LampKind { Point, Spot, ShadowedSpot }

struct Lamp : ILight {
    float4x4 toShadow;
    float3 position;
    LampKind kind;
    float3 direction;
    float cone;
    float3 color;
    int slice;

    float3 illuminate(Frame frame, out float3 toLight) {
        let offset = position - frame.position;
        toLight = normalize(offset);
        var strength = 1 / max(dot(offset, offset), 0.01);
        switch (kind) {
        case LampKind.ShadowedSpot:
            if (let lit = shadow<1>(toShadow, frame.position, slice)) strength *= lit;
        case LampKind.Spot:
            strength *= smoothstep(cone, 1, dot(-toLight, direction));
            break;
        default:
            break;
        }
        return color * strength;
    }
}

struct Material {
    Sampler2D base;
    Sampler2D normals;
    Sampler2D surface;
    float4 tint;
    float3 emission;
    float cutoff;
    float coat;
    bool twoSided;
};
ParameterBlock<Material> material;
ConstantBuffer<Sun> sun;
StructuredBuffer<Lamp> lamps;
StructuredBuffer<float4x4> models;
[vk::constant_id(0)] const int MOST_LAMPS = 32;

float3 direct<B : IBrdf, L : ILight>(B brdf, L light, Frame frame) {
    float3 toLight;
    let arriving = light.illuminate(frame, toLight);
    let cosine = dot(frame.normal, toLight);
    return cosine > 0 ? arriving * cosine * brdf.evaluate(frame, toLight) : float3(0);
}

float3 shade<B : IBrdf>(B brdf, Frame frame, float occlusion) {
    var sum = occlusion * brdf.ambient(frame) + direct<B, Sun>(brdf, sun, frame);
    for (int i = 0; i < min(int(lamps.getCount()), MOST_LAMPS); i++) sum += direct(brdf, lamps[i], frame);
    return sum;
}

struct Vertex { float3 position : POSITION; float3 normal : NORMAL; float4 tangent : TANGENT; float2 uv : TEXCOORD; };
struct Varyings { float4 clip : SV_Position; Vertex world; };

[shader("vertex")]
Varyings vertexMain(Vertex vertex, uint instance : SV_InstanceID) {
    let model = models[instance];
    vertex.position = mul(model, float4(vertex.position, 1)).xyz;
    vertex.normal = mul((float3x3)model, vertex.normal);
    vertex.tangent.xyz = mul((float3x3)model, vertex.tangent.xyz);
    return { camera.project(vertex.position), vertex };
}

[shader("fragment")]
float4 fragmentMain(Varyings pixel, bool front : SV_IsFrontFace) : SV_Target {
    let v = pixel.world;
    let base = material.tint * material.base.Sample(v.uv);
    if (base.a < material.cutoff) discard;
    let surface = material.surface.Sample(v.uv);
    let normal = material.twoSided && !front ? -v.normal : v.normal;
    let basis = float3x3(v.tangent.xyz, cross(normal, v.tangent.xyz) * v.tangent.w, normal);
    Frame frame = { v.position, normalize(mul(material.normals.Sample(v.uv).xyz * 2 - 1, basis)), normalize(camera.eye - v.position) };

    Layered<Microfacet, Lambert> paint = { { lerp(float3(0.04), base.rgb, surface.b), max(surface.g, 0.04) }, { base.rgb * (1 - surface.b) }, 1 };
    if (material.coat == 0) return float4(material.emission + shade(paint, frame, surface.r), base.a);
    Layered<Microfacet, Layered<Microfacet, Lambert>> lacquered = { { float3(0.04), 0.08 }, paint, material.coat };
    return float4(material.emission + shade(lacquered, frame, surface.r), base.a);
}
