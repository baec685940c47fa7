// report: the views ["Columns", "Scalars"] of @group(0) @binding(1) are now one buffer
// report: the views ["Quads", "Words", "Frame"] of @group(0) @binding(0) are now one buffer
// report: the views ["HalfQuads", "Halves"] of @group(0) @binding(2) are now one buffer
enable f16;

struct Columns {
    data: array<vec4f, 4>,
}

struct Quads {
    words: array<atomic<u32>>,
}

struct HalfQuads {
    data: array<f16>,
}

@group(0) @binding(0) var<storage, read_write> quads: Quads;
@group(0) @binding(1) var<uniform> columns: Columns;
@group(0) @binding(2) var<storage, read_write> halfquads: HalfQuads;

fn runtime_vec2h(a: vec2h) -> vec2h {
    return a;
}

@compute @workgroup_size(1)
fn main() {
    let tmp1 = bitcast<vec4u>(
        vec4f(columns.data[2].x, columns.data[2].y, columns.data[2].z, columns.data[2].w) + vec4f(columns.data[3].x)
    );
    atomicStore(&quads.words[4], tmp1.x);
    atomicStore(&quads.words[5], tmp1.y);
    atomicStore(&quads.words[6], tmp1.z);
    atomicStore(&quads.words[7], tmp1.w);
    atomicStore(&quads.words[0], 7u);
    let tmp2 = -5;
    var tmp3 = atomicLoad(&quads.words[0]);
    loop {
        let tmp4 = u32(min(i32(tmp3), tmp2));
        var tmp5: u32;
        loop {
            let tmp6 = atomicCompareExchangeWeak(&quads.words[0], tmp3, tmp4);
            tmp5 = tmp6.old_value;
            if tmp6.exchanged || tmp5 != tmp3 { break; }
        }
        if tmp5 == tmp3 {
            break;
        }
        tmp3 = tmp5;
    }
    atomicStore(&quads.words[20], tmp3);
    atomicStore(&quads.words[21], atomicAdd(&quads.words[0], 9u));
    atomicAnd(&quads.words[1], 65535u);
    atomicOr(&quads.words[1], bitcast<u32>(runtime_vec2h(vec2h(1.5h, 0.0h))) << 16u);
    atomicStore(&quads.words[22], atomicLoad(&quads.words[1]) >> 16u);
    let tmp7 = bitcast<f32>(atomicLoad(&quads.words[4]));
    let tmp8 = vec2f(tmp7, bitcast<f32>(atomicLoad(&quads.words[8])));
    let tmp9 = bitcast<f32>(atomicLoad(&quads.words[5]));
    let tmp10 = tmp8 + vec2f(tmp9, bitcast<f32>(atomicLoad(&quads.words[9]))).yx;
    atomicStore(&quads.words[6], bitcast<u32>(tmp10.x));
    atomicStore(&quads.words[10], bitcast<u32>(tmp10.y));
    let tmp11 = vec3u(vec3i(
        i32(arrayLength(&quads.words)),
        i32(arrayLength(&quads.words) / 4u),
        i32((max(arrayLength(&quads.words), 12u) - 12u) / 4u)
    ));
    atomicStore(&quads.words[24], tmp11.x);
    atomicStore(&quads.words[25], tmp11.y);
    atomicStore(&quads.words[26], tmp11.z);
    halfquads.data[4] = 1.0h;
    halfquads.data[5] = 2.0h;
    halfquads.data[6] = 3.0h;
    halfquads.data[7] = 4.0h;
    halfquads.data[1] = halfquads.data[6];
}
