struct Out {
    doubled: array<i32>,
}

struct In {
    source: array<i32>,
}

@group(0) @binding(1) var<storage, read_write> out: Out;
@group(0) @binding(0) var<storage, read> in: In;

@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) gl_GlobalInvocationID: vec3u) {
    out.doubled[gl_GlobalInvocationID.x] = 2 * in.source[gl_GlobalInvocationID.x];
}
