// warning: coherent or volatile memory is now so only within a workgroup ("List")
// warning: a fence is dropped where WGSL can have no barrier, so other invocations may see the accesses around it in either order (OpMemoryBarrier in function "main")
struct List {
    count: atomic<u32>,
    items: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> list: List;

@fragment
fn main(@builtin(position) gl_FragCoord: vec4f) -> @location(0) vec4f {
    var color: vec4f;
    list.items[u32(gl_FragCoord.x)] = 1u;
    atomicAdd(&list.count, 1u);
    color = vec4f(1.0);
    return color;
}
