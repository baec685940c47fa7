struct Words {
    words: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> words: Words;
var<workgroup> pending: atomic<u32>;
var<workgroup> tile: array<u32, 64>;
var<workgroup> broadcast: u32;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) gl_LocalInvocationIndex: u32) {
    if gl_LocalInvocationIndex == 63u {
        atomicStore(&pending, 3u);
    }
    words.words[gl_LocalInvocationIndex] = gl_LocalInvocationIndex;
    workgroupBarrier();
    loop {
        workgroupBarrier();
        if gl_LocalInvocationIndex == 0u {
            broadcast = atomicLoad(&pending);
        }
        if workgroupUniformLoad(&broadcast) <= 0u {
            break;
        }
        tile[gl_LocalInvocationIndex] = words.words[gl_LocalInvocationIndex] * 3u;
        workgroupBarrier();
        words.words[gl_LocalInvocationIndex] =
            words.words[gl_LocalInvocationIndex] + tile[(gl_LocalInvocationIndex + 1u) % 64u];
        if gl_LocalInvocationIndex == 63u {
            atomicAdd(&pending, 4294967295u);
        }
        workgroupBarrier();
    }
}
