diagnostic(off, subgroup_uniformity);
enable subgroups;

struct Data {
    w: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
var<private> subgroup_invocation_id: u32;

fn last_active_lane_below(end: u32) -> i32 {
    let tmp1 = vec4u(end);
    let tmp2 = vec4i(firstLeadingBit(
        subgroupBallot(true)
            & select(
                (vec4u(1u) << (max(tmp1, vec4u(0u, 32u, 64u, 96u)) & vec4u(31u))) - vec4u(1u),
                vec4u(4294967295u),
                tmp1 >= vec4u(32u, 64u, 96u, 128u)
            )
    )
        | vec4u(0u, 32u, 64u, 96u));
    return max(max(max(tmp2.x, tmp2.y), tmp2.z), tmp2.w);
}

fn subgroup_exclusive_max(value: u32) -> u32 {
    let before = last_active_lane_below(subgroup_invocation_id);
    var total = value;
    var link = before;
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, max(subgroupShuffle(total, source), total), is_linked);
        link = subgroupShuffle(link, source);
    }
    let is_linked_1 = before >= 0;
    let source_1 = select(subgroup_invocation_id, u32(before), is_linked_1);
    return select(0u, subgroupShuffle(total, source_1), is_linked_1);
}

@compute @workgroup_size(4)
fn main(
    @builtin(local_invocation_index) gl_LocalInvocationIndex: u32,
    @builtin(subgroup_invocation_id) subgroup_invocation_id_1: u32,
) {
    subgroup_invocation_id = subgroup_invocation_id_1;
    data.w[gl_LocalInvocationIndex] = subgroup_exclusive_max(9u - data.w[gl_LocalInvocationIndex]);
}
