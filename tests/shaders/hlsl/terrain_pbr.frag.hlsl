// Terrain: four triplanar layers blended by height, under shadowed lights and a sky probe.
#include "common.hlsli"

struct Layer { float3 Tint; float Scale; float2 Slope; float Roughness; float Metallic; };
struct Light { float4x4 ToShadow; float3 Position; float Range; float3 Color; int Kind; float3 Direction; float Cone; };
struct Material { float3 Base; float3 Normal; float Roughness; float Metallic; float Occlusion; float Height; };
struct Input { float4 Position : SV_Position; float3 World : POSITION; float3 Normal : NORMAL; float2 Uv : TEXCOORD0; };
struct Output { float4 Color : SV_Target0; float4 Normal : SV_Target1; };

cbuffer Terrain : register(b2) {
    Layer Layers[4];
    float4x4 Cascades[4];
    float3 SunDirection;
    float SnowLine;
    float3 SunColor;
    uint LightCount;
    float4 Fog;
};
Texture2D Splat : register(t3);
Texture2DArray BaseMaps : register(t4);
Texture2DArray SurfaceMaps : register(t5);
Texture2DArray<float> ShadowMaps : register(t6);
TextureCube Sky : register(t7);
StructuredBuffer<Light> Lights : register(t8);
SamplerComparisonState ShadowSampler : register(s9);

static float3 WorldDx, WorldDy;

Material SamplePlane(int index, float2 uv, float2 dx, float2 dy) {
    Layer layer = Layers[index];
    float3 at = float3(uv * layer.Scale, index);
    float4 base = BaseMaps.SampleGrad(LinearSampler, at, dx * layer.Scale, dy * layer.Scale);
    float4 surface = SurfaceMaps.SampleGrad(LinearSampler, at, dx * layer.Scale, dy * layer.Scale);
    Material m = { base.rgb * layer.Tint, float3(surface.xy * 2 - 1, 0), surface.z * layer.Roughness, layer.Metallic, surface.w, base.a };
    return m;
}

void Accumulate(inout Material sum, Material m, float weight) {
    sum.Base += m.Base * weight;
    sum.Normal += m.Normal * weight;
    sum.Roughness += m.Roughness * weight;
    sum.Metallic += m.Metallic * weight;
    sum.Occlusion += m.Occlusion * weight;
    sum.Height += m.Height * weight;
}

Material Triplanar(int index, float3 p, float3 normal) {
    float3 weights = pow(abs(normal), 4);
    weights /= dot(weights, 1);
    Material sum = (Material)0, m;
    [branch] if (weights.x > 0.01) {
        m = SamplePlane(index, p.zy, WorldDx.zy, WorldDy.zy);
        m.Normal = m.Normal.zyx;
        Accumulate(sum, m, weights.x);
    }
    [branch] if (weights.y > 0.01) {
        m = SamplePlane(index, p.xz, WorldDx.xz, WorldDy.xz);
        m.Normal = m.Normal.xzy;
        Accumulate(sum, m, weights.y);
    }
    [branch] if (weights.z > 0.01) Accumulate(sum, SamplePlane(index, p.xy, WorldDx.xy, WorldDy.xy), weights.z);
    return sum;
}

Material BlendLayers(Input input, float4 splat) {
    float3 normal = normalize(input.Normal);
    Material layers[4];
    float4 heights;
    [unroll] for (int i = 0; i < 4; i++) {
        layers[i] = Triplanar(i, input.World, normal);
        heights[i] = (layers[i].Height + 1) * splat[i] * smoothstep(Layers[i].Slope.x, Layers[i].Slope.y, normal.y);
    }
    float4 weights = max(heights - max(max(heights.x, heights.y), max(heights.z, heights.w)) + 0.2, 0);
    weights /= dot(weights, 1);
    Material sum = (Material)0;
    [unroll] for (int j = 0; j < 4; j++) Accumulate(sum, layers[j], weights[j]);
    sum.Normal = normalize(normal + sum.Normal);
    float snow = saturate((input.World.y - SnowLine) * 0.1) * smoothstep(0.5, 0.8, sum.Normal.y);
    sum.Base = lerp(sum.Base, 0.9, snow);
    sum.Roughness = lerp(sum.Roughness, 0.35, snow);
    return sum;
}

bool Shadow(float4x4 toShadow, float3 world, uint slice, out float lit) {
    float4 at = mul(toShadow, float4(world, 1));
    at.xyz /= at.w;
    lit = 1;
    if (any(at.xyz != saturate(at.xyz))) return false;
    float width, height, slices;
    ShadowMaps.GetDimensions(width, height, slices);
    lit = 0;
    [unroll] for (int y = -1; y <= 1; y++)
        [unroll] for (int x = -1; x <= 1; x++)
            lit += ShadowMaps.SampleCmpLevelZero(ShadowSampler, float3(at.xy + float2(x, y) / width, slice), at.z)
                 * (2 - abs(x)) * (2 - abs(y)) / 16;
    return true;
}

float3 Reflectance(Material m, float3 v, float3 l) {
    float3 h = normalize(v + l);
    float nl = saturate(dot(m.Normal, l)), nv = abs(dot(m.Normal, v)) + 1e-4, nh = saturate(dot(m.Normal, h)), lh = saturate(dot(l, h));
    float a2 = pow(max(m.Roughness, 0.04), 4), k = m.Roughness * m.Roughness / 2;
    float distribution = a2 / (PI * pow(mad(nh * nh, a2 - 1, 1), 2));
    float geometry = rcp(4 * lerp(nl, 1, k) * lerp(nv, 1, k));
    float3 fresnel = lerp(lerp(0.04, m.Base, m.Metallic), 1, pow(1 - lh, 5));
    float retro = 2 * m.Roughness * lh * lh - 0.5;
    float diffuse = (1 + retro * pow(1 - nl, 5)) * (1 + retro * pow(1 - nv, 5)) / PI;
    return (m.Base * (1 - m.Metallic) * diffuse + distribution * geometry * fresnel) * nl;
}

float3 SkyLight(Material m, float3 v) {
    uint width, height, levels;
    Sky.GetDimensions(0, width, height, levels);
    float3 specular = Sky.SampleLevel(LinearSampler, reflect(-v, m.Normal), m.Roughness * (levels - 1)).rgb;
    float3 diffuse = Sky.SampleLevel(LinearSampler, m.Normal, levels - 1).rgb;
    float grazing = pow(1 - max(m.Roughness, saturate(dot(m.Normal, v))), 3);
    return m.Occlusion * (diffuse * m.Base * (1 - m.Metallic) + specular * (lerp(0.04, m.Base, m.Metallic) + grazing));
}

Output main(Input input) {
    WorldDx = ddx(input.World);
    WorldDy = ddy(input.World);
    float4 splat = Splat.Sample(LinearSampler, input.Uv);
    clip(dot(splat, 1) - Dither(input.Position.xy) * 0.1);
    Material m = BlendLayers(input, splat);
    float3 v = normalize(Eye - input.World);

    float lit = 1;
    [loop] for (uint cascade = 0; cascade < 4; cascade++)
        if (Shadow(Cascades[cascade], input.World, cascade, lit)) break;
    float3 color = SkyLight(m, v) + SunColor * lit * Reflectance(m, v, -SunDirection);

    [loop] for (uint i = 0; i < LightCount; i++) {
        Light light = Lights[i];
        float3 l = light.Position - input.World;
        float strength = saturate(1 - length(l) / light.Range) / max(dot(l, l), 0.01);
        l = normalize(l);
        switch (light.Kind) {
        case -1:
            continue;
        case 2:
            Shadow(light.ToShadow, input.World, 4 + i, lit);
            strength *= lit;
        case 1:
            strength *= smoothstep(light.Cone, 1, dot(-l, light.Direction));
            break;
        }
        [flatten] if (strength > 0) color += light.Color * strength * Reflectance(m, v, l);
    }

    Output output;
    output.Color = float4(lerp(Fog.rgb, color, exp2(-Fog.a * distance(Eye, input.World))), 1);
    output.Normal = float4(m.Normal * 0.5 + 0.5, m.Roughness);
    return output;
}
