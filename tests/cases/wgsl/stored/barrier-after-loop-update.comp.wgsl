struct Data {
    w: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
var<workgroup> s: array<u32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) gl_LocalInvocationIndex: u32) {
    let next = gl_LocalInvocationIndex + 1u;
    var k = 0u;
    loop {
        if k >= 2u { break; }
        k++;
        continuing {
            workgroupBarrier();
        }
    }
    s[gl_LocalInvocationIndex] = next;
    workgroupBarrier();
    data.w[gl_LocalInvocationIndex] = s[63u - gl_LocalInvocationIndex];
}
