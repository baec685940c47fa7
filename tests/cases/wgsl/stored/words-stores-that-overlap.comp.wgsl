// report: the views ["Bytes", "Words", "Shorts"] of @group(0) @binding(2) are now one buffer
struct Given {
    given: array<u32>,
}

struct Members {
    first_second_count: atomic<u32>,
    chosen: atomic<u32>,
}

struct Bytes {
    words: array<atomic<u32>>,
}

@group(0) @binding(0) var<storage, read> given: Given;
@group(0) @binding(1) var<storage, read_write> members: Members;
@group(0) @binding(2) var<storage, read_write> bytes: Bytes;

@compute @workgroup_size(1)
fn main() {
    let x = given.given[0];
    let y = given.given[1];
    let i = given.given[2] & 3u;
    let j = (given.given[3] & 3u) | i;
    atomicStore(
        &members.first_second_count,
        (((((x & 255u) | ((x & 255u) << 8u)) & 4294967040u) | (y & 255u)) & 65535u) | 65536u
    );
    let tmp1 = (i & 3u) * 8u;
    atomicAnd(&members.first_second_count, 65535u);
    atomicOr(&members.first_second_count, 131072u);
    let tmp2 = (j & 3u) * 8u;
    let tmp3 = 255u << tmp2;
    atomicAnd(&members.chosen, ~((255u << tmp1) | tmp3));
    atomicOr(&members.chosen, ((15u << tmp1) & ~tmp3) | (240u << tmp2));
    atomicStore(&bytes.words[0], y);
    atomicAnd(&bytes.words[1], 4294901760u);
    atomicOr(&bytes.words[1], 511u);
}
