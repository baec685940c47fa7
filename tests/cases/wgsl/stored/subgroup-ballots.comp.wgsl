diagnostic(off, subgroup_uniformity);
enable subgroups;

struct Out {
    o: array<array<vec4u, 7>, 16>,
}

@group(0) @binding(0) var<storage, read_write> out: Out;
var<private> gl_SubgroupEqMask: vec4u;
var<private> gl_SubgroupLtMask: vec4u;
var<private> gl_SubgroupGeMask: vec4u;
var<private> gl_SubgroupGtMask: vec4u;
var<private> gl_SubgroupLeMask: vec4u;

@compute @workgroup_size(16)
fn main(
    @builtin(local_invocation_index) gl_LocalInvocationIndex: u32,
    @builtin(subgroup_invocation_id) gl_SubgroupInvocationID: u32,
    @builtin(subgroup_size) subgroup_size: u32,
) {
    let tmp1 = vec4u(gl_SubgroupInvocationID + 1u);
    let tmp2 = vec4u(gl_SubgroupInvocationID);
    gl_SubgroupEqMask = select(
        (vec4u(1u) << (max(tmp1, vec4u(0u, 32u, 64u, 96u)) & vec4u(31u))) - vec4u(1u),
        vec4u(4294967295u),
        tmp1 >= vec4u(32u, 64u, 96u, 128u)
    )
        ^ select(
            (vec4u(1u) << (max(tmp2, vec4u(0u, 32u, 64u, 96u)) & vec4u(31u))) - vec4u(1u),
            vec4u(4294967295u),
            tmp2 >= vec4u(32u, 64u, 96u, 128u)
        );
    let tmp3 = vec4u(gl_SubgroupInvocationID);
    gl_SubgroupLtMask = select(
        (vec4u(1u) << (max(tmp3, vec4u(0u, 32u, 64u, 96u)) & vec4u(31u))) - vec4u(1u),
        vec4u(4294967295u),
        tmp3 >= vec4u(32u, 64u, 96u, 128u)
    );
    let tmp4 = vec4u(subgroup_size);
    let tmp5 = vec4u(gl_SubgroupInvocationID);
    gl_SubgroupGeMask = select(
        (vec4u(1u) << (max(tmp4, vec4u(0u, 32u, 64u, 96u)) & vec4u(31u))) - vec4u(1u),
        vec4u(4294967295u),
        tmp4 >= vec4u(32u, 64u, 96u, 128u)
    )
        ^ select(
            (vec4u(1u) << (max(tmp5, vec4u(0u, 32u, 64u, 96u)) & vec4u(31u))) - vec4u(1u),
            vec4u(4294967295u),
            tmp5 >= vec4u(32u, 64u, 96u, 128u)
        );
    let tmp6 = vec4u(subgroup_size);
    let tmp7 = vec4u(gl_SubgroupInvocationID + 1u);
    gl_SubgroupGtMask = select(
        (vec4u(1u) << (max(tmp6, vec4u(0u, 32u, 64u, 96u)) & vec4u(31u))) - vec4u(1u),
        vec4u(4294967295u),
        tmp6 >= vec4u(32u, 64u, 96u, 128u)
    )
        ^ select(
            (vec4u(1u) << (max(tmp7, vec4u(0u, 32u, 64u, 96u)) & vec4u(31u))) - vec4u(1u),
            vec4u(4294967295u),
            tmp7 >= vec4u(32u, 64u, 96u, 128u)
        );
    let tmp8 = vec4u(gl_SubgroupInvocationID + 1u);
    gl_SubgroupLeMask = select(
        (vec4u(1u) << (max(tmp8, vec4u(0u, 32u, 64u, 96u)) & vec4u(31u))) - vec4u(1u),
        vec4u(4294967295u),
        tmp8 >= vec4u(32u, 64u, 96u, 128u)
    );
    let odd = subgroupBallot(gl_LocalInvocationIndex % 3u == 1u);
    let tmp9 = vec4u(subgroup_size);
    let tmp10 = countOneBits(
        odd
            & select(
                (vec4u(1u) << (max(tmp9, vec4u(0u, 32u, 64u, 96u)) & vec4u(31u))) - vec4u(1u),
                vec4u(4294967295u),
                tmp9 >= vec4u(32u, 64u, 96u, 128u)
            )
    );
    let tmp11 = vec4u(gl_SubgroupInvocationID + 1u);
    let tmp12 = countOneBits(
        odd
            & select(
                (vec4u(1u) << (max(tmp11, vec4u(0u, 32u, 64u, 96u)) & vec4u(31u))) - vec4u(1u),
                vec4u(4294967295u),
                tmp11 >= vec4u(32u, 64u, 96u, 128u)
            )
    );
    let tmp13 = vec4u(gl_SubgroupInvocationID);
    let tmp14 = countOneBits(
        odd
            & select(
                (vec4u(1u) << (max(tmp13, vec4u(0u, 32u, 64u, 96u)) & vec4u(31u))) - vec4u(1u),
                vec4u(4294967295u),
                tmp13 >= vec4u(32u, 64u, 96u, 128u)
            )
    );
    out.o[gl_LocalInvocationIndex][0] = vec4u(
        tmp10.x + tmp10.y + tmp10.z + tmp10.w,
        tmp12.x + tmp12.y + tmp12.z + tmp12.w,
        tmp14.x + tmp14.y + tmp14.z + tmp14.w,
        odd.x
    );
    let tmp15 = vec4u(subgroup_size);
    let tmp16 = firstTrailingBit(
        odd
            & select(
                (vec4u(1u) << (max(tmp15, vec4u(0u, 32u, 64u, 96u)) & vec4u(31u))) - vec4u(1u),
                vec4u(4294967295u),
                tmp15 >= vec4u(32u, 64u, 96u, 128u)
            )
    )
        | vec4u(0u, 32u, 64u, 96u);
    let tmp17 = vec4u(subgroup_size);
    let tmp18 = vec4i(firstLeadingBit(
        odd
            & select(
                (vec4u(1u) << (max(tmp17, vec4u(0u, 32u, 64u, 96u)) & vec4u(31u))) - vec4u(1u),
                vec4u(4294967295u),
                tmp17 >= vec4u(32u, 64u, 96u, 128u)
            )
    )
        | vec4u(0u, 32u, 64u, 96u));
    out.o[gl_LocalInvocationIndex][1] = vec4u(
        min(min(min(tmp16.x, tmp16.y), tmp16.z), tmp16.w),
        u32(max(max(max(tmp18.x, tmp18.y), tmp18.z), tmp18.w)),
        select(0u, 1u, extractBits(odd[gl_SubgroupInvocationID >> 5u], gl_SubgroupInvocationID & 31u, 1u) != 0u),
        select(0u, 1u, extractBits(odd.x, 2u, 1u) != 0u)
    );
    let tmp19 = gl_LocalInvocationIndex / 8u;
    let tmp20 = vec2f(1.0, f32(gl_LocalInvocationIndex));
    let tmp21 = select(0u, 1u, gl_LocalInvocationIndex < 99u);
    out.o[gl_LocalInvocationIndex][2] = vec4u(
        select(0u, 1u, subgroupAll(tmp19 == subgroupBroadcastFirst(tmp19))),
        select(0u, 1u, subgroupAll(all(tmp20 == subgroupBroadcastFirst(tmp20)))),
        select(0u, 1u, subgroupAll(tmp21 == subgroupBroadcastFirst(tmp21))),
        select(0u, 1u, subgroupElect())
    );
    out.o[gl_LocalInvocationIndex][3] = vec4u(
        subgroupInclusiveAdd(gl_LocalInvocationIndex),
        subgroupExclusiveMul(gl_LocalInvocationIndex + 1u),
        u32(subgroupMin(3 - i32(gl_LocalInvocationIndex))),
        select(0u, 1u, bool(subgroupXor(u32(gl_LocalInvocationIndex > 2u))))
    );
    out.o[gl_LocalInvocationIndex][4] = vec4u(
        subgroupShuffleXor(gl_LocalInvocationIndex, 1u),
        subgroupBroadcast(gl_LocalInvocationIndex, 2u),
        quadSwapY(gl_LocalInvocationIndex),
        select(0u, 1u, bool(subgroupBroadcastFirst(u32(gl_LocalInvocationIndex > 3u))))
    );
    out.o[gl_LocalInvocationIndex][5] =
        vec4u(gl_SubgroupEqMask.x, gl_SubgroupLtMask.x, gl_SubgroupGeMask.x, gl_SubgroupGtMask.x ^ gl_SubgroupLeMask.y);
    if gl_SubgroupInvocationID > 1u {
        out.o[gl_LocalInvocationIndex][6].x = subgroupAdd(gl_LocalInvocationIndex);
    }
}
