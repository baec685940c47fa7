// report: the views ["narrow", "wide"] of @group(0) @binding(0) are now one buffer
// report: narrow_0 is at @group(0) @binding(0): element 0 of @group(0) @binding(0)
// report: narrow_1 is at @group(0) @binding(601): element 1 of @group(0) @binding(0)
// report: push is at @group(0) @binding(999): the push constants
struct Push {
    which_values_0: u32,
    which_values_1: u32,
}

struct Bytes {
    words: array<atomic<u32>>,
}

struct Bytes_1 {
    words: array<atomic<u32>>,
}

@group(0) @binding(0) var<storage, read_write> narrow_0: Bytes_1;
@group(0) @binding(601) var<storage, read_write> narrow_1: Bytes;
@group(0) @binding(999) var<uniform> push: Push;

@compute @workgroup_size(2)
fn main(@builtin(local_invocation_index) gl_LocalInvocationIndex: u32) {
    let tmp1 = (push.which_values_0 & 255u) % 2u;
    let tmp2 = gl_LocalInvocationIndex + 3u + 1u;
    let tmp3 = array<u32, 2>(push.which_values_0, push.which_values_1);
    let tmp4 = gl_LocalInvocationIndex >> 2u;
    let tmp5 = (gl_LocalInvocationIndex & 3u) * 8u;
    let tmp6 = ((atomicLoad(&narrow_1.words[gl_LocalInvocationIndex + 1u])
                + u32(extractBits(i32(tmp3[tmp2 >> 2u] >> ((tmp2 & 3u) * 8u)), 0u, 8u)))
            & 255u)
        << tmp5;
    let tmp7 = ~(255u << tmp5);
    switch tmp1 {
        case 0u: {
            atomicAnd(&narrow_0.words[tmp4], tmp7);
        }
        default: {
            atomicAnd(&narrow_1.words[tmp4], tmp7);
        }
    }
    switch tmp1 {
        case 0u: {
            atomicOr(&narrow_0.words[tmp4], tmp6);
        }
        default: {
            atomicOr(&narrow_1.words[tmp4], tmp6);
        }
    }
}
