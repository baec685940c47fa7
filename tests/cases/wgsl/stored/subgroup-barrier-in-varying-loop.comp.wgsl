// warning: a subgroup barrier is dropped where WGSL can have no barrier, so invocations that share memory across it race unless the device runs them in step (OpControlBarrier in function "main")
enable subgroups;

struct Data {
    w: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

@compute @workgroup_size(64)
fn main(
    @builtin(subgroup_id) gl_SubgroupID: u32,
    @builtin(local_invocation_index) gl_LocalInvocationIndex: u32,
) {
    for (var trip = 0u; trip <= gl_SubgroupID; trip++) {
        data.w[gl_LocalInvocationIndex] = data.w[gl_LocalInvocationIndex] + 1u;
    }
}
