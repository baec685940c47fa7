struct In {
    rounds: u32,
}

struct Out {
    o: array<u32, 4>,
}

@group(0) @binding(0) var<storage, read> in: In;
@group(0) @binding(1) var<storage, read_write> out: Out;
var<workgroup> count: u32;
var<workgroup> ring: array<u32, 4>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_id) gl_LocalInvocationID: vec3u) {
    let id = gl_LocalInvocationID.x;
    if id == 0u {
        count = in.rounds;
    }
    ring[id] = id;
    workgroupBarrier();
    var k = 0u;
    loop {
        let tmp1 = k;
        if tmp1 >= workgroupUniformLoad(&count) {
            break;
        }
        let next = ring[(id + 1u) & 3u];
        workgroupBarrier();
        ring[id] = ring[id] + next;
        workgroupBarrier();
        continuing {
            k++;
        }
    }
    out.o[id] = ring[id];
}
