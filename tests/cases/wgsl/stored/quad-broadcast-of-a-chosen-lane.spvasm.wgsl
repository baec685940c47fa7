diagnostic(off, subgroup_uniformity);
enable subgroups;

struct Struct {
    member_0: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> buffer: Struct;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) local_invocation_index: u32) {
    let tmp1 = buffer.member_0[0];
    buffer.member_0[local_invocation_index + 1u] = select(
        select(
            select(quadBroadcast(local_invocation_index, 0u), quadBroadcast(local_invocation_index, 1u), tmp1 == 1u),
            quadBroadcast(local_invocation_index, 2u),
            tmp1 == 2u
        ),
        quadBroadcast(local_invocation_index, 3u),
        tmp1 == 3u
    );
}
