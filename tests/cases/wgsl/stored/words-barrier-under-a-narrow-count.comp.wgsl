struct Row {
    rounds_sums: array<atomic<u32>>,
}

@group(0) @binding(0) var<storage, read_write> row: Row;
var<workgroup> tile: array<u32, 64>;
var<workgroup> broadcast: u32;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) gl_LocalInvocationIndex: u32) {
    var sum = 0u;
    var k = 0u;
    loop {
        let tmp1 = k;
        storageBarrier();
        if gl_LocalInvocationIndex == 0u {
            broadcast = atomicLoad(&row.rounds_sums[0]);
        }
        if tmp1 > ((workgroupUniformLoad(&broadcast) & 255u) & 7u) {
            break;
        }
        tile[gl_LocalInvocationIndex] = gl_LocalInvocationIndex + k;
        workgroupBarrier();
        sum += tile[63u - gl_LocalInvocationIndex];
        workgroupBarrier();
        continuing {
            k++;
        }
    }
    let tmp2 = gl_LocalInvocationIndex + 1u;
    let tmp3 = tmp2 >> 2u;
    let tmp4 = (tmp2 & 3u) * 8u;
    let tmp5 = (sum & 255u) << tmp4;
    atomicAnd(&row.rounds_sums[tmp3], ~(255u << tmp4));
    atomicOr(&row.rounds_sums[tmp3], tmp5);
}
