enable f16;

struct Bytes {
    bytes: array<atomic<u32>>,
}

struct Cells {
    cells: array<atomic<u32>>,
}

struct Pixels {
    pixels: array<atomic<u32>>,
}

@group(0) @binding(0) var<storage, read_write> bytes: Bytes;
@group(0) @binding(1) var<storage, read_write> cells: Cells;
@group(0) @binding(2) var<storage, read_write> pixels: Pixels;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) gl_LocalInvocationIndex: u32) {
    let old = (atomicLoad(&bytes.bytes[gl_LocalInvocationIndex >> 2u]) >> ((gl_LocalInvocationIndex & 3u) * 8u)) & 255u;
    let tmp1 = gl_LocalInvocationIndex >> 2u;
    let tmp2 = (gl_LocalInvocationIndex & 3u) * 8u;
    atomicAnd(&bytes.bytes[tmp1], ~(255u << tmp2));
    atomicOr(&bytes.bytes[tmp1], ((old * 3u + gl_LocalInvocationIndex) & 255u) << tmp2);
    let tmp3 = gl_LocalInvocationIndex * 3u;
    let tmp4 = tmp3 >> 1u;
    let tmp5 = (tmp3 & 1u) * 16u;
    let tmp6 = gl_LocalInvocationIndex * 3u + 1u;
    let tmp7 = tmp6 >> 1u;
    let tmp8 = (tmp6 & 1u) * 16u;
    let tmp9 = u32((i32(atomicLoad(&cells.cells[tmp4]) >> tmp5) - i32(old)) & 255) << tmp5;
    atomicAnd(&cells.cells[tmp4], ~(255u << tmp5));
    atomicOr(&cells.cells[tmp4], tmp9);
    atomicAnd(&cells.cells[tmp7], ~(65535u << tmp8));
    atomicOr(&cells.cells[tmp7], bitcast<u32>(vec2h(f16(gl_LocalInvocationIndex) * 0.25h, 0.0h)) << tmp8);
    let tmp10 = gl_LocalInvocationIndex * 3u;
    let tmp11 = gl_LocalInvocationIndex * 3u;
    let tmp12 = extractBits(i32(atomicLoad(&cells.cells[(tmp10 >> 1u) + 1u]) >> ((tmp10 & 1u) * 16u)), 0u, 16u) / -3;
    let tmp13 = gl_LocalInvocationIndex * 3u;
    let tmp14 = (tmp13 >> 1u) + 1u;
    let tmp15 = (tmp13 & 1u) * 16u;
    let tmp16 = u32((tmp12 + extractBits(i32(atomicLoad(&cells.cells[tmp11 >> 1u]) >> ((tmp11 & 1u) * 16u)), 0u, 8u))
            & 65535)
        << tmp15;
    atomicAnd(&cells.cells[tmp14], ~(65535u << tmp15));
    atomicOr(&cells.cells[tmp14], tmp16);
    let tmp17 = vec4u(vec4i(vec4u(atomicLoad(&pixels.pixels[gl_LocalInvocationIndex])) >> vec4u(0u, 8u, 16u, 24u)).wzyx
        - vec4i(i32(old)));
    atomicStore(
        &pixels.pixels[gl_LocalInvocationIndex],
        insertBits(insertBits(insertBits(tmp17.x, tmp17.y, 8u, 8u), tmp17.z, 16u, 8u), tmp17.w, 24u, 8u)
    );
    let tmp18 = (64u + gl_LocalInvocationIndex / 4u) * 4u + gl_LocalInvocationIndex % 4u;
    let tmp19 = tmp18 >> 2u;
    let tmp20 = (tmp18 & 3u) * 8u;
    atomicAnd(&pixels.pixels[tmp19], ~(255u << tmp20));
    atomicOr(&pixels.pixels[tmp19], u32(i32(gl_LocalInvocationIndex * 5u) & 255) << tmp20);
}
