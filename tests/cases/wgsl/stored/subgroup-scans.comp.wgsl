diagnostic(off, subgroup_uniformity);
enable subgroups;

struct Out {
    o: array<array<vec4u, 7>, 24>,
}

@group(0) @binding(0) var<storage, read_write> out: Out;
var<private> subgroup_invocation_id: u32;

fn is_nan_vec2f(a: vec2f) -> vec2<bool> {
    return (bitcast<vec2u>(vec2f(a)) & vec2u(0x7fffffff)) > vec2u(0x7f800000);
}

fn max_number_vec2f(a: vec2f, b: vec2f) -> vec2f {
    return select(select(max(a, b), a, is_nan_vec2f(b)), b, is_nan_vec2f(a));
}

fn from_bits_f32(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

fn is_nan_f32(a: f32) -> bool {
    return (bitcast<u32>(f32(a)) & u32(0x7fffffff)) > u32(0x7f800000);
}

fn min_number_f32(a: f32, b: f32) -> f32 {
    return select(select(min(a, b), a, is_nan_f32(b)), b, is_nan_f32(a));
}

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

fn subgroup_inclusive_min(value: u32) -> u32 {
    let before = last_active_lane_below(subgroup_invocation_id);
    var total = value;
    var link = before;
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, min(subgroupShuffle(total, source), total), is_linked);
        link = subgroupShuffle(link, source);
    }
    return total;
}

fn subgroup_exclusive_min(value: u32) -> u32 {
    let before = last_active_lane_below(subgroup_invocation_id);
    var total = value;
    var link = before;
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, min(subgroupShuffle(total, source), total), is_linked);
        link = subgroupShuffle(link, source);
    }
    let is_linked_1 = before >= 0;
    let source_1 = select(subgroup_invocation_id, u32(before), is_linked_1);
    return select(4294967295u, subgroupShuffle(total, source_1), is_linked_1);
}

fn subgroup_inclusive_max(value: u32) -> u32 {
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
    return total;
}

fn subgroup_exclusive_and(value: u32) -> u32 {
    let before = last_active_lane_below(subgroup_invocation_id);
    var total = value;
    var link = before;
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, subgroupShuffle(total, source) & total, is_linked);
        link = subgroupShuffle(link, source);
    }
    let is_linked_1 = before >= 0;
    let source_1 = select(subgroup_invocation_id, u32(before), is_linked_1);
    return select(4294967295u, subgroupShuffle(total, source_1), is_linked_1);
}

fn subgroup_exclusive_min_1(value: vec2i) -> vec2i {
    let before = last_active_lane_below(subgroup_invocation_id);
    var total = value;
    var link = before;
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, min(subgroupShuffle(total, source), total), vec2<bool>(is_linked));
        link = subgroupShuffle(link, source);
    }
    let is_linked_1 = before >= 0;
    let source_1 = select(subgroup_invocation_id, u32(before), is_linked_1);
    return select(vec2i(2147483647), subgroupShuffle(total, source_1), vec2<bool>(is_linked_1));
}

fn subgroup_exclusive_max(value: i32) -> i32 {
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
    return select(-2147483648, subgroupShuffle(total, source_1), is_linked_1);
}

fn subgroup_inclusive_xor(value: i32) -> i32 {
    let before = last_active_lane_below(subgroup_invocation_id);
    var total = value;
    var link = before;
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, subgroupShuffle(total, source) ^ total, is_linked);
        link = subgroupShuffle(link, source);
    }
    return total;
}

fn subgroup_exclusive_max_1(value: vec2f) -> vec2f {
    let before = last_active_lane_below(subgroup_invocation_id);
    var total = value;
    var link = before;
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, max_number_vec2f(subgroupShuffle(total, source), total), vec2<bool>(is_linked));
        link = subgroupShuffle(link, source);
    }
    let is_linked_1 = before >= 0;
    let source_1 = select(subgroup_invocation_id, u32(before), is_linked_1);
    return select(vec2f(from_bits_f32(0xff800000u)), subgroupShuffle(total, source_1), vec2<bool>(is_linked_1));
}

fn subgroup_exclusive_min_2(value: f32) -> f32 {
    let before = last_active_lane_below(subgroup_invocation_id);
    var total = value;
    var link = before;
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, min_number_f32(subgroupShuffle(total, source), total), is_linked);
        link = subgroupShuffle(link, source);
    }
    let is_linked_1 = before >= 0;
    let source_1 = select(subgroup_invocation_id, u32(before), is_linked_1);
    return select(from_bits_f32(0x7f800000u), subgroupShuffle(total, source_1), is_linked_1);
}

fn subgroup_inclusive_min_1(value: f32) -> f32 {
    let before = last_active_lane_below(subgroup_invocation_id);
    var total = value;
    var link = before;
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, min_number_f32(subgroupShuffle(total, source), total), is_linked);
        link = subgroupShuffle(link, source);
    }
    return total;
}

fn subgroup_exclusive_and_1(value: bool) -> bool {
    let before = last_active_lane_below(subgroup_invocation_id);
    var total = value;
    var link = before;
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, (bool(subgroupShuffle(u32(total), source)) && total), is_linked);
        link = subgroupShuffle(link, source);
    }
    let is_linked_1 = before >= 0;
    let source_1 = select(subgroup_invocation_id, u32(before), is_linked_1);
    return select(true, bool(subgroupShuffle(u32(total), source_1)), is_linked_1);
}

fn subgroup_inclusive_or(value: bool) -> bool {
    let before = last_active_lane_below(subgroup_invocation_id);
    var total = value;
    var link = before;
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, (bool(subgroupShuffle(u32(total), source)) || total), is_linked);
        link = subgroupShuffle(link, source);
    }
    return total;
}

fn subgroup_exclusive_xor(value: vec2<bool>) -> vec2<bool> {
    let before = last_active_lane_below(subgroup_invocation_id);
    var total = value;
    var link = before;
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, vec2<bool>(subgroupShuffle(vec2u(total), source)) != total, vec2<bool>(is_linked));
        link = subgroupShuffle(link, source);
    }
    let is_linked_1 = before >= 0;
    let source_1 = select(subgroup_invocation_id, u32(before), is_linked_1);
    return select(vec2<bool>(false), vec2<bool>(subgroupShuffle(vec2u(total), source_1)), vec2<bool>(is_linked_1));
}

fn subgroup_clustered_add(value: u32, size: u32) -> u32 {
    let before = last_active_lane_below(subgroup_invocation_id);
    let tmp1 = subgroup_invocation_id - subgroup_invocation_id % size;
    var total = value;
    var link = select(-1, before, before >= i32(tmp1));
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, subgroupShuffle(total, source) + total, is_linked);
        link = subgroupShuffle(link, source);
    }
    let tmp2 = last_active_lane_below(tmp1 + size);
    let is_linked_1 = tmp2 >= 0;
    let source_1 = select(subgroup_invocation_id, u32(tmp2), is_linked_1);
    return subgroupShuffle(total, source_1);
}

fn subgroup_clustered_mul(value: u32, size: u32) -> u32 {
    let before = last_active_lane_below(subgroup_invocation_id);
    let tmp1 = subgroup_invocation_id - subgroup_invocation_id % size;
    var total = value;
    var link = select(-1, before, before >= i32(tmp1));
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, subgroupShuffle(total, source) * total, is_linked);
        link = subgroupShuffle(link, source);
    }
    let tmp2 = last_active_lane_below(tmp1 + size);
    let is_linked_1 = tmp2 >= 0;
    let source_1 = select(subgroup_invocation_id, u32(tmp2), is_linked_1);
    return subgroupShuffle(total, source_1);
}

fn subgroup_clustered_min(value: i32, size: u32) -> i32 {
    let before = last_active_lane_below(subgroup_invocation_id);
    let tmp1 = subgroup_invocation_id - subgroup_invocation_id % size;
    var total = value;
    var link = select(-1, before, before >= i32(tmp1));
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, min(subgroupShuffle(total, source), total), is_linked);
        link = subgroupShuffle(link, source);
    }
    let tmp2 = last_active_lane_below(tmp1 + size);
    let is_linked_1 = tmp2 >= 0;
    let source_1 = select(subgroup_invocation_id, u32(tmp2), is_linked_1);
    return subgroupShuffle(total, source_1);
}

fn subgroup_clustered_or(value: u32, size: u32) -> u32 {
    let before = last_active_lane_below(subgroup_invocation_id);
    let tmp1 = subgroup_invocation_id - subgroup_invocation_id % size;
    var total = value;
    var link = select(-1, before, before >= i32(tmp1));
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, subgroupShuffle(total, source) | total, is_linked);
        link = subgroupShuffle(link, source);
    }
    let tmp2 = last_active_lane_below(tmp1 + size);
    let is_linked_1 = tmp2 >= 0;
    let source_1 = select(subgroup_invocation_id, u32(tmp2), is_linked_1);
    return subgroupShuffle(total, source_1);
}

fn subgroup_clustered_add_1(value: f32, size: u32) -> f32 {
    let before = last_active_lane_below(subgroup_invocation_id);
    let tmp1 = subgroup_invocation_id - subgroup_invocation_id % size;
    var total = value;
    var link = select(-1, before, before >= i32(tmp1));
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, subgroupShuffle(total, source) + total, is_linked);
        link = subgroupShuffle(link, source);
    }
    let tmp2 = last_active_lane_below(tmp1 + size);
    let is_linked_1 = tmp2 >= 0;
    let source_1 = select(subgroup_invocation_id, u32(tmp2), is_linked_1);
    return subgroupShuffle(total, source_1);
}

fn subgroup_clustered_and(value: bool, size: u32) -> bool {
    let before = last_active_lane_below(subgroup_invocation_id);
    let tmp1 = subgroup_invocation_id - subgroup_invocation_id % size;
    var total = value;
    var link = select(-1, before, before >= i32(tmp1));
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, (bool(subgroupShuffle(u32(total), source)) && total), is_linked);
        link = subgroupShuffle(link, source);
    }
    let tmp2 = last_active_lane_below(tmp1 + size);
    let is_linked_1 = tmp2 >= 0;
    let source_1 = select(subgroup_invocation_id, u32(tmp2), is_linked_1);
    return bool(subgroupShuffle(u32(total), source_1));
}

fn subgroup_exclusive_or(value: u32) -> u32 {
    let before = last_active_lane_below(subgroup_invocation_id);
    var total = value;
    var link = before;
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, subgroupShuffle(total, source) | total, is_linked);
        link = subgroupShuffle(link, source);
    }
    let is_linked_1 = before >= 0;
    let source_1 = select(subgroup_invocation_id, u32(before), is_linked_1);
    return select(0u, subgroupShuffle(total, source_1), is_linked_1);
}

fn subgroup_clustered_max(value: u32, size: u32) -> u32 {
    let before = last_active_lane_below(subgroup_invocation_id);
    let tmp1 = subgroup_invocation_id - subgroup_invocation_id % size;
    var total = value;
    var link = select(-1, before, before >= i32(tmp1));
    loop {
        let is_linked = link >= 0;
        let source = select(subgroup_invocation_id, u32(link), is_linked);
        if !subgroupAny(is_linked) {
            break;
        }
        total = select(total, max(subgroupShuffle(total, source), total), is_linked);
        link = subgroupShuffle(link, source);
    }
    let tmp2 = last_active_lane_below(tmp1 + size);
    let is_linked_1 = tmp2 >= 0;
    let source_1 = select(subgroup_invocation_id, u32(tmp2), is_linked_1);
    return subgroupShuffle(total, source_1);
}

@compute @workgroup_size(24)
fn main(
    @builtin(local_invocation_index) gl_LocalInvocationIndex: u32,
    @builtin(subgroup_invocation_id) subgroup_invocation_id_1: u32,
    @builtin(subgroup_size) subgroup_size: u32,
) {
    subgroup_invocation_id = subgroup_invocation_id_1;
    let u = (gl_LocalInvocationIndex * 2654435761u) ^ 40503u;
    let i = i32(u);
    let f = f32(i >> 20u);
    let odd = (u & 64u) != 0u;
    if gl_LocalInvocationIndex % 3u != 0u && gl_LocalInvocationIndex != 10u {
        out.o[gl_LocalInvocationIndex][0] = vec4u(
            subgroup_inclusive_min(u), subgroup_exclusive_min(u), subgroup_inclusive_max(u), subgroup_exclusive_and(u)
        );
        out.o[gl_LocalInvocationIndex][1] = vec4u(
            vec2u(subgroup_exclusive_min_1(vec2i(i, -i))),
            u32(subgroup_exclusive_max(i)),
            u32(subgroup_inclusive_xor(i))
        );
        out.o[gl_LocalInvocationIndex][2] = bitcast<vec4u>(
            vec4f(subgroup_exclusive_max_1(vec2f(f, -f)), subgroup_exclusive_min_2(f), subgroup_inclusive_min_1(f))
        );
        out.o[gl_LocalInvocationIndex][3] = vec4u(
            select(0u, 1u, subgroup_exclusive_and_1(odd)),
            select(0u, 1u, subgroup_inclusive_or(odd)),
            select(vec2u(0u), vec2u(1u), subgroup_exclusive_xor(vec2<bool>(odd, true)))
        );
        out.o[gl_LocalInvocationIndex][4] = vec4u(
            subgroup_clustered_add(u, 4u),
            subgroup_clustered_mul(u, 2u),
            u32(subgroup_clustered_min(i, 4u)),
            subgroup_clustered_or(u, 1u)
        );
        out.o[gl_LocalInvocationIndex][5] = vec4u(
            u32(i32(subgroup_clustered_add_1(f, 2u))),
            select(0u, 1u, subgroup_clustered_and(odd, 2u)),
            subgroup_exclusive_or(u),
            subgroup_clustered_max(u, 4u)
        );
    }
    let tmp1 = 3u;
    let tmp2 = 1u;
    out.o[gl_LocalInvocationIndex][6] = vec4u(
        subgroupShuffle(u, (subgroup_invocation_id + 3u) & (subgroup_size - 1u)),
        subgroupShuffle(u, (subgroup_invocation_id & ~tmp1) | ((subgroup_invocation_id + 5u) & tmp1)),
        select(
            0u,
            1u,
            bool(subgroupShuffle(u32(odd), (subgroup_invocation_id & ~tmp2) | ((subgroup_invocation_id + 1u) & tmp2)))
        ),
        0u
    );
}
