struct Bin {
    hits: u32,
    weight: u32,
}

struct Bin_1 {
    hits: atomic<u32>,
    weight: u32,
}

struct Data {
    bin: Bin_1,
    result: u32,
}

struct Bin_2 {
    hits: u32,
    weight: u32,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

@compute @workgroup_size(1)
fn main() {
    var seen: Bin;
    atomicAdd(&data.bin.hits, 1u);
    let tmp1 = atomicLoad(&data.bin.hits);
    let tmp2 = Bin_2(tmp1, data.bin.weight);
    seen.hits = tmp2.hits;
    seen.weight = tmp2.weight;
    data.result = seen.hits * seen.weight;
}
