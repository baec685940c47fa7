enable subgroups;

struct Data {
    w: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
var<workgroup> cell: array<u32, 4>;

@compute @workgroup_size(64)
fn main(
    @builtin(subgroup_invocation_id) gl_SubgroupInvocationID: u32,
    @builtin(subgroup_id) gl_SubgroupID: u32,
    @builtin(local_invocation_index) gl_LocalInvocationIndex: u32,
) {
    var own: u32;
    var sum: u32;
    let tmp1 = gl_SubgroupID != 0u;
    var tmp2: bool;
    if !tmp1 {
        let tmp3 = gl_SubgroupInvocationID < 4u;
        if tmp3 {
            own = data.w[gl_SubgroupInvocationID];
            cell[gl_SubgroupInvocationID] = own;
        }
        tmp2 = tmp3;
    }
    workgroupBarrier();
    storageBarrier();
    if !tmp1 {
        if tmp2 {
            sum = cell[0] + cell[1] + cell[2] + cell[3];
        }
    }
    workgroupBarrier();
    storageBarrier();
    if !tmp1 {
        if tmp2 {
            cell[gl_SubgroupInvocationID] = sum + own;
        }
    }
    workgroupBarrier();
    storageBarrier();
    if tmp1 {
        data.w[8u + gl_LocalInvocationIndex] = 0u;
    } else if tmp2 {
        data.w[4u + gl_SubgroupInvocationID] = cell[gl_SubgroupInvocationID | 1u];
        if gl_SubgroupInvocationID == 0u {
            data.w[0] = sum;
        }
    }
}
