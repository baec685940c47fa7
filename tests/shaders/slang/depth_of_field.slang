// A depth pyramid, and a gathered depth-of-field blur.
#include "scene.slangh"

struct Lens { float focus; float aperture; int rings; };

ConstantBuffer<Lens> lens;
Texture2D<float4> scene;
Texture2D<float> depths;
SamplerState clamped;
[format("r32f")] RWTexture2D<float> halfDepths;
[format("r32f")] RWTexture2D<float> quarterDepths;

groupshared float tile[8][8];

[shader("compute")]
[numthreads(8, 8, 1)]
void reduceDepth(uint2 id : SV_DispatchThreadID, uint2 local : SV_GroupThreadID) {
    let four = depths.Gather(clamped, (2 * float2(id) + 1) / camera.resolution);
    halfDepths[id] = tile[local.y][local.x] = min(min(four.x, four.y), min(four.z, four.w));
    GroupMemoryBarrierWithGroupSync();
    if (all(local % 2 == 0))
        quarterDepths[id / 2] = min(min(tile[local.y][local.x], tile[local.y][local.x + 1]),
                                    min(tile[local.y + 1][local.x], tile[local.y + 1][local.x + 1]));
}

float confusion(float2 uv) {
    return clamp(lens.aperture * (1 - lens.focus / camera.linearDepth(depths.SampleLevel(clamped, uv, 0))), -16, 16);
}

[shader("fragment")]
float4 blur(float2 uv : TEXCOORD) : SV_Target {
    let centre = confusion(uv);
    var sum = float4(scene.Sample(clamped, uv).rgb, 1);
    rings: for (int ring = 1; ring <= lens.rings; ring++) {
        for (int tap = 0; tap < ring * 6; tap++) {
            let radius = 16.0 * ring / lens.rings;
            let angle = PI * tap / (ring * 3);
            let at = uv + radius * float2(cos(angle), sin(angle)) / camera.resolution;
            if (any(at != saturate(at))) continue;
            var size = confusion(at);
            if (size > centre) size = min(size, 2 * abs(centre));
            let color = scene.SampleLevel(clamped, at, 0).rgb;
            sum += float4(color, 1) * smoothstep(radius - 1, radius + 1, abs(size)) * (1 + luminance(color));
            if (sum.a > 256) break rings;
        }
    }
    return sum / sum.a;
}
