diagnostic(off, subgroup_uniformity);
enable subgroups;

struct Out {
    o: array<array<vec4u, 2>, 24>,
}

@group(0) @binding(0) var<storage, read_write> out: Out;
var<private> gl_GlobalInvocationID: vec3u;

fn place() -> vec3u {
    return gl_GlobalInvocationID + vec3u(4u, 3u, 2u);
}

@compute @workgroup_size(4, 3, 2)
fn main(
    @builtin(global_invocation_id) gl_GlobalInvocationID_1: vec3u,
    @builtin(local_invocation_index) gl_LocalInvocationIndex: u32,
    @builtin(local_invocation_id) gl_LocalInvocationID: vec3u,
    @builtin(subgroup_invocation_id) gl_SubgroupInvocationID: u32,
) {
    gl_GlobalInvocationID = gl_GlobalInvocationID_1;
    out.o[gl_LocalInvocationIndex][0] = vec4u(gl_LocalInvocationID, gl_SubgroupInvocationID);
    out.o[gl_LocalInvocationIndex][1] = vec4u(place(), select(0u, 1u, subgroupElect()));
}
