// warning: a barrier orders buffers and textures only within a workgroup (OpMemoryBarrier in function "main")
struct Cell {
    count: atomic<u32>,
    low: i32,
    span: array<atomic<u32>, 2>,
}

struct Cell_1 {
    count: u32,
    low: i32,
    span: vec2u,
}

struct Data {
    total: u32,
    signed_max: atomic<i32>,
    unsigned_max: atomic<u32>,
    flags: atomic<u32>,
    lanes: array<atomic<i32>, 4>,
    cells: array<Cell, 4>,
    copy: Cell_1,
    plain: array<u32, 8>,
}

struct Cell_2 {
    count: u32,
    low: atomic<i32>,
    span: vec2u,
}

struct Cell_3 {
    count: u32,
    low: i32,
    span: vec2u,
}

const constant = array<u32, 4>(0u, 0u, 0u, 0u);

@group(0) @binding(0) var<storage, read_write> data: Data;
var<workgroup> histogram: array<atomic<u32>, 4>;
var<workgroup> local: Cell_2;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) gl_LocalInvocationIndex: u32) {
    if gl_LocalInvocationIndex == 0u {
        atomicStore(&histogram[0], constant[0]);
        atomicStore(&histogram[1], constant[1]);
        atomicStore(&histogram[2], constant[2]);
        atomicStore(&histogram[3], constant[3]);
        let tmp1 = atomicLoad(&data.cells[1].count);
        let tmp2 = data.cells[1].low;
        let tmp3 = atomicLoad(&data.cells[1].span[0]);
        let tmp4 = Cell_1(tmp1, tmp2, vec2u(tmp3, atomicLoad(&data.cells[1].span[1])));
        local.count = tmp4.count;
        atomicStore(&local.low, tmp4.low);
        local.span = tmp4.span;
    }
    workgroupBarrier();
    atomicAdd(&histogram[gl_LocalInvocationIndex % 3u], gl_LocalInvocationIndex);
    atomicMin(&local.low, 3 - i32(gl_LocalInvocationIndex));
    atomicMax(&data.signed_max, i32(gl_LocalInvocationIndex) - 10);
    atomicMax(&data.unsigned_max, u32(-i32(gl_LocalInvocationIndex)));
    atomicOr(&data.flags, 1u << gl_LocalInvocationIndex);
    atomicXor(&data.lanes[gl_LocalInvocationIndex & 3u], i32(gl_LocalInvocationIndex));
    atomicAdd(&data.cells[gl_LocalInvocationIndex & 3u].count, 1u);
    atomicAnd(&data.cells[2].span[1], ~gl_LocalInvocationIndex);
    storageBarrier();
    workgroupBarrier();
    let tmp5 = atomicLoad(&histogram[gl_LocalInvocationIndex & 3u]);
    let tmp6 = tmp5 + atomicLoad(&data.flags);
    data.plain[gl_LocalInvocationIndex] = tmp6 + u32(atomicLoad(&data.lanes[1]));
    if gl_LocalInvocationIndex == 0u {
        let tmp7 = local.count;
        let tmp8 = atomicLoad(&local.low);
        let tmp9 = Cell_3(tmp7, tmp8, local.span);
        data.copy.count = tmp9.count;
        data.copy.low = tmp9.low;
        data.copy.span = tmp9.span;
        let tmp10 = atomicExchange(&histogram[3], 5u);
        data.total = tmp10 + atomicLoad(&data.cells[2].span[1]);
        let tmp11 = atomicLoad(&data.cells[0].count);
        let tmp12 = data.cells[0].low;
        let tmp13 = atomicLoad(&data.cells[0].span[0]);
        let tmp14 = Cell_1(tmp11, tmp12, vec2u(tmp13, atomicLoad(&data.cells[0].span[1])));
        atomicStore(&data.cells[3].count, tmp14.count);
        data.cells[3].low = tmp14.low;
        atomicStore(&data.cells[3].span[0], tmp14.span.x);
        atomicStore(&data.cells[3].span[1], tmp14.span.y);
    }
}
