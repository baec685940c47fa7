struct Block {
    low: array<u32, 48>,
    scales: array<vec2i, 9>,
    pair: vec2u,
    sum: u32,
}

struct Sources {
    sources: array<u32>,
}

struct Block_1 {
    low: array<u32, 48>,
    scales: array<vec2i, 9>,
    pair: vec2u,
    sum: u32,
}

struct Targets {
    targets: array<atomic<u32>>,
}

@group(0) @binding(1) var<storage, read_write> targets: Targets;
@group(0) @binding(0) var<storage, read> sources: Sources;

fn summed(block: ptr<function, Block>, seed: ptr<function, u32>) -> Block {
    for (var i = 0u; i < 48u; i = (i + 1u) & 255u) {
        (*block).sum = ((*block).sum + (*block).low[i]) & 65535u;
        *seed = (*seed ^ ((*block).low[i] << 1u)) & 255u;
    }
    (*block).scales[*seed % 9u] = extractBits(vec2i(-3, i32(*seed)), 0u, 8u);
    return *block;
}

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) gl_LocalInvocationIndex: u32) {
    var tmp1: array<u32, 48>;
    var param: Block;
    var seed = (250u + 2u * gl_LocalInvocationIndex) & 255u;
    var tmp2 = 0u;
    while tmp2 < 48u {
        let tmp3 = gl_LocalInvocationIndex * 70u + tmp2;
        tmp1[tmp2] = (sources.sources[tmp3 >> 2u] >> ((tmp3 & 3u) * 8u)) & 255u;
        tmp2++;
    }
    let tmp4 = gl_LocalInvocationIndex * 35u;
    let tmp5 = tmp4 >> 1u;
    let tmp6 = sources.sources[tmp5 + 12u];
    let tmp7 = (tmp4 & 1u) * 16u;
    let tmp8 = tmp7 + 8u;
    let tmp9 = tmp4 + 1u;
    let tmp10 = tmp9 >> 1u;
    let tmp11 = sources.sources[tmp10 + 12u];
    let tmp12 = (tmp9 & 1u) * 16u;
    let tmp13 = tmp12 + 8u;
    let tmp14 = sources.sources[tmp5 + 13u];
    let tmp15 = sources.sources[tmp10 + 13u];
    let tmp16 = sources.sources[tmp5 + 14u];
    let tmp17 = sources.sources[tmp10 + 14u];
    let tmp18 = sources.sources[tmp5 + 15u];
    let tmp19 = sources.sources[tmp10 + 15u];
    let tmp20 = sources.sources[tmp5 + 16u];
    let tmp21 = sources.sources[tmp10 + 16u];
    let tmp22 = Block_1(
        tmp1,
        array<vec2i, 9>(
            extractBits(vec2i(i32(tmp6 >> tmp7), i32(tmp6 >> tmp8)), 0u, 8u),
            extractBits(vec2i(i32(tmp11 >> tmp12), i32(tmp11 >> tmp13)), 0u, 8u),
            extractBits(vec2i(i32(tmp14 >> tmp7), i32(tmp14 >> tmp8)), 0u, 8u),
            extractBits(vec2i(i32(tmp15 >> tmp12), i32(tmp15 >> tmp13)), 0u, 8u),
            extractBits(vec2i(i32(tmp16 >> tmp7), i32(tmp16 >> tmp8)), 0u, 8u),
            extractBits(vec2i(i32(tmp17 >> tmp12), i32(tmp17 >> tmp13)), 0u, 8u),
            extractBits(vec2i(i32(tmp18 >> tmp7), i32(tmp18 >> tmp8)), 0u, 8u),
            extractBits(vec2i(i32(tmp19 >> tmp12), i32(tmp19 >> tmp13)), 0u, 8u),
            extractBits(vec2i(i32(tmp20 >> tmp7), i32(tmp20 >> tmp8)), 0u, 8u)
        ),
        vec2u(tmp21 >> tmp12, tmp21 >> tmp13) & vec2u(255u),
        (sources.sources[tmp5 + 17u] >> tmp7) & 65535u
    );
    param.low[0] = tmp22.low[0];
    param.low[1] = tmp22.low[1];
    param.low[2] = tmp22.low[2];
    param.low[3] = tmp22.low[3];
    param.low[4] = tmp22.low[4];
    param.low[5] = tmp22.low[5];
    param.low[6] = tmp22.low[6];
    param.low[7] = tmp22.low[7];
    param.low[8] = tmp22.low[8];
    param.low[9] = tmp22.low[9];
    param.low[10] = tmp22.low[10];
    param.low[11] = tmp22.low[11];
    param.low[12] = tmp22.low[12];
    param.low[13] = tmp22.low[13];
    param.low[14] = tmp22.low[14];
    param.low[15] = tmp22.low[15];
    param.low[16] = tmp22.low[16];
    param.low[17] = tmp22.low[17];
    param.low[18] = tmp22.low[18];
    param.low[19] = tmp22.low[19];
    param.low[20] = tmp22.low[20];
    param.low[21] = tmp22.low[21];
    param.low[22] = tmp22.low[22];
    param.low[23] = tmp22.low[23];
    param.low[24] = tmp22.low[24];
    param.low[25] = tmp22.low[25];
    param.low[26] = tmp22.low[26];
    param.low[27] = tmp22.low[27];
    param.low[28] = tmp22.low[28];
    param.low[29] = tmp22.low[29];
    param.low[30] = tmp22.low[30];
    param.low[31] = tmp22.low[31];
    param.low[32] = tmp22.low[32];
    param.low[33] = tmp22.low[33];
    param.low[34] = tmp22.low[34];
    param.low[35] = tmp22.low[35];
    param.low[36] = tmp22.low[36];
    param.low[37] = tmp22.low[37];
    param.low[38] = tmp22.low[38];
    param.low[39] = tmp22.low[39];
    param.low[40] = tmp22.low[40];
    param.low[41] = tmp22.low[41];
    param.low[42] = tmp22.low[42];
    param.low[43] = tmp22.low[43];
    param.low[44] = tmp22.low[44];
    param.low[45] = tmp22.low[45];
    param.low[46] = tmp22.low[46];
    param.low[47] = tmp22.low[47];
    param.scales[0] = tmp22.scales[0];
    param.scales[1] = tmp22.scales[1];
    param.scales[2] = tmp22.scales[2];
    param.scales[3] = tmp22.scales[3];
    param.scales[4] = tmp22.scales[4];
    param.scales[5] = tmp22.scales[5];
    param.scales[6] = tmp22.scales[6];
    param.scales[7] = tmp22.scales[7];
    param.scales[8] = tmp22.scales[8];
    param.pair = tmp22.pair;
    param.sum = tmp22.sum;
    var param_1 = seed;
    let tmp23 = summed(&param, &param_1);
    seed = param_1;
    let tmp24 = (3u - gl_LocalInvocationIndex) * 35u;
    let tmp25 = tmp24 >> 1u;
    let tmp26 = (tmp24 & 1u) * 16u;
    let tmp27 = tmp26 + 8u;
    let tmp28 = (255u << tmp26) | (255u << tmp27);
    let tmp29 = tmp24 + 1u;
    let tmp30 = tmp29 >> 1u;
    let tmp31 = (tmp29 & 1u) * 16u;
    atomicAnd(&targets.targets[tmp25], ~tmp28);
    atomicOr(&targets.targets[tmp25], (tmp23.low[0] << tmp26) | (tmp23.low[1] << tmp27));
    let tmp32 = tmp31 + 8u;
    let tmp33 = (255u << tmp31) | (255u << tmp32);
    let tmp34 = tmp25 + 1u;
    atomicAnd(&targets.targets[tmp30], ~tmp33);
    atomicOr(&targets.targets[tmp30], (tmp23.low[2] << tmp31) | (tmp23.low[3] << tmp32));
    let tmp35 = tmp30 + 1u;
    atomicAnd(&targets.targets[tmp34], ~tmp28);
    atomicOr(&targets.targets[tmp34], (tmp23.low[4] << tmp26) | (tmp23.low[5] << tmp27));
    let tmp36 = tmp25 + 2u;
    atomicAnd(&targets.targets[tmp35], ~tmp33);
    atomicOr(&targets.targets[tmp35], (tmp23.low[6] << tmp31) | (tmp23.low[7] << tmp32));
    let tmp37 = tmp30 + 2u;
    atomicAnd(&targets.targets[tmp36], ~tmp28);
    atomicOr(&targets.targets[tmp36], (tmp23.low[8] << tmp26) | (tmp23.low[9] << tmp27));
    let tmp38 = tmp25 + 3u;
    atomicAnd(&targets.targets[tmp37], ~tmp33);
    atomicOr(&targets.targets[tmp37], (tmp23.low[10] << tmp31) | (tmp23.low[11] << tmp32));
    let tmp39 = tmp30 + 3u;
    atomicAnd(&targets.targets[tmp38], ~tmp28);
    atomicOr(&targets.targets[tmp38], (tmp23.low[12] << tmp26) | (tmp23.low[13] << tmp27));
    let tmp40 = tmp25 + 4u;
    atomicAnd(&targets.targets[tmp39], ~tmp33);
    atomicOr(&targets.targets[tmp39], (tmp23.low[14] << tmp31) | (tmp23.low[15] << tmp32));
    let tmp41 = tmp30 + 4u;
    atomicAnd(&targets.targets[tmp40], ~tmp28);
    atomicOr(&targets.targets[tmp40], (tmp23.low[16] << tmp26) | (tmp23.low[17] << tmp27));
    let tmp42 = tmp25 + 5u;
    atomicAnd(&targets.targets[tmp41], ~tmp33);
    atomicOr(&targets.targets[tmp41], (tmp23.low[18] << tmp31) | (tmp23.low[19] << tmp32));
    let tmp43 = tmp30 + 5u;
    atomicAnd(&targets.targets[tmp42], ~tmp28);
    atomicOr(&targets.targets[tmp42], (tmp23.low[20] << tmp26) | (tmp23.low[21] << tmp27));
    let tmp44 = tmp25 + 6u;
    atomicAnd(&targets.targets[tmp43], ~tmp33);
    atomicOr(&targets.targets[tmp43], (tmp23.low[22] << tmp31) | (tmp23.low[23] << tmp32));
    let tmp45 = tmp30 + 6u;
    atomicAnd(&targets.targets[tmp44], ~tmp28);
    atomicOr(&targets.targets[tmp44], (tmp23.low[24] << tmp26) | (tmp23.low[25] << tmp27));
    let tmp46 = tmp25 + 7u;
    atomicAnd(&targets.targets[tmp45], ~tmp33);
    atomicOr(&targets.targets[tmp45], (tmp23.low[26] << tmp31) | (tmp23.low[27] << tmp32));
    let tmp47 = tmp30 + 7u;
    atomicAnd(&targets.targets[tmp46], ~tmp28);
    atomicOr(&targets.targets[tmp46], (tmp23.low[28] << tmp26) | (tmp23.low[29] << tmp27));
    let tmp48 = tmp25 + 8u;
    atomicAnd(&targets.targets[tmp47], ~tmp33);
    atomicOr(&targets.targets[tmp47], (tmp23.low[30] << tmp31) | (tmp23.low[31] << tmp32));
    let tmp49 = tmp30 + 8u;
    atomicAnd(&targets.targets[tmp48], ~tmp28);
    atomicOr(&targets.targets[tmp48], (tmp23.low[32] << tmp26) | (tmp23.low[33] << tmp27));
    let tmp50 = tmp25 + 9u;
    atomicAnd(&targets.targets[tmp49], ~tmp33);
    atomicOr(&targets.targets[tmp49], (tmp23.low[34] << tmp31) | (tmp23.low[35] << tmp32));
    let tmp51 = tmp30 + 9u;
    atomicAnd(&targets.targets[tmp50], ~tmp28);
    atomicOr(&targets.targets[tmp50], (tmp23.low[36] << tmp26) | (tmp23.low[37] << tmp27));
    let tmp52 = tmp25 + 10u;
    atomicAnd(&targets.targets[tmp51], ~tmp33);
    atomicOr(&targets.targets[tmp51], (tmp23.low[38] << tmp31) | (tmp23.low[39] << tmp32));
    let tmp53 = tmp30 + 10u;
    atomicAnd(&targets.targets[tmp52], ~tmp28);
    atomicOr(&targets.targets[tmp52], (tmp23.low[40] << tmp26) | (tmp23.low[41] << tmp27));
    let tmp54 = tmp25 + 11u;
    atomicAnd(&targets.targets[tmp53], ~tmp33);
    atomicOr(&targets.targets[tmp53], (tmp23.low[42] << tmp31) | (tmp23.low[43] << tmp32));
    let tmp55 = tmp30 + 11u;
    atomicAnd(&targets.targets[tmp54], ~tmp28);
    atomicOr(&targets.targets[tmp54], (tmp23.low[44] << tmp26) | (tmp23.low[45] << tmp27));
    let tmp56 = tmp25 + 12u;
    atomicAnd(&targets.targets[tmp55], ~tmp33);
    atomicOr(&targets.targets[tmp55], (tmp23.low[46] << tmp31) | (tmp23.low[47] << tmp32));
    let tmp57 = tmp30 + 12u;
    atomicAnd(&targets.targets[tmp56], ~tmp28);
    atomicOr(
        &targets.targets[tmp56], (u32(tmp23.scales[0].x & 255) << tmp26) | (u32(tmp23.scales[0].y & 255) << tmp27)
    );
    let tmp58 = tmp25 + 13u;
    atomicAnd(&targets.targets[tmp57], ~tmp33);
    atomicOr(
        &targets.targets[tmp57], (u32(tmp23.scales[1].x & 255) << tmp31) | (u32(tmp23.scales[1].y & 255) << tmp32)
    );
    let tmp59 = tmp30 + 13u;
    atomicAnd(&targets.targets[tmp58], ~tmp28);
    atomicOr(
        &targets.targets[tmp58], (u32(tmp23.scales[2].x & 255) << tmp26) | (u32(tmp23.scales[2].y & 255) << tmp27)
    );
    let tmp60 = tmp25 + 14u;
    atomicAnd(&targets.targets[tmp59], ~tmp33);
    atomicOr(
        &targets.targets[tmp59], (u32(tmp23.scales[3].x & 255) << tmp31) | (u32(tmp23.scales[3].y & 255) << tmp32)
    );
    let tmp61 = tmp30 + 14u;
    atomicAnd(&targets.targets[tmp60], ~tmp28);
    atomicOr(
        &targets.targets[tmp60], (u32(tmp23.scales[4].x & 255) << tmp26) | (u32(tmp23.scales[4].y & 255) << tmp27)
    );
    let tmp62 = tmp25 + 15u;
    atomicAnd(&targets.targets[tmp61], ~tmp33);
    atomicOr(
        &targets.targets[tmp61], (u32(tmp23.scales[5].x & 255) << tmp31) | (u32(tmp23.scales[5].y & 255) << tmp32)
    );
    let tmp63 = tmp30 + 15u;
    atomicAnd(&targets.targets[tmp62], ~tmp28);
    atomicOr(
        &targets.targets[tmp62], (u32(tmp23.scales[6].x & 255) << tmp26) | (u32(tmp23.scales[6].y & 255) << tmp27)
    );
    let tmp64 = tmp25 + 16u;
    atomicAnd(&targets.targets[tmp63], ~tmp33);
    atomicOr(
        &targets.targets[tmp63], (u32(tmp23.scales[7].x & 255) << tmp31) | (u32(tmp23.scales[7].y & 255) << tmp32)
    );
    let tmp65 = tmp30 + 16u;
    atomicAnd(&targets.targets[tmp64], ~tmp28);
    atomicOr(
        &targets.targets[tmp64], (u32(tmp23.scales[8].x & 255) << tmp26) | (u32(tmp23.scales[8].y & 255) << tmp27)
    );
    let tmp66 = tmp25 + 17u;
    atomicAnd(&targets.targets[tmp65], ~tmp33);
    atomicOr(&targets.targets[tmp65], (tmp23.pair.x << tmp31) | (tmp23.pair.y << tmp32));
    atomicAnd(&targets.targets[tmp66], ~(65535u << tmp26));
    atomicOr(&targets.targets[tmp66], tmp23.sum << tmp26);
}
