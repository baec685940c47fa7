// warning: a barrier orders buffers and textures only within a workgroup (OpMemoryBarrier in function "publish(")
// warning: a fence is dropped where WGSL can have no barrier, so other invocations may see the accesses around it in either order (OpMemoryBarrier in function "publish(")
struct Data {
    w: array<atomic<u32>>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

fn publish() {
    atomicStore(&data.w[1], 77u);
    atomicAdd(&data.w[0], 1u);
}

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) gl_LocalInvocationIndex: u32) {
    if gl_LocalInvocationIndex == 0u {
        publish();
    }
    workgroupBarrier();
    storageBarrier();
    atomicStore(&data.w[2u + gl_LocalInvocationIndex], atomicLoad(&data.w[1]));
}
