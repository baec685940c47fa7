struct Data {
    owner: atomic<u32>,
    previous: u32,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

@compute @workgroup_size(1)
fn main() {
    var tmp1: u32;
    loop {
        let tmp2 = atomicCompareExchangeWeak(&data.owner, 0u, 9u);
        tmp1 = tmp2.old_value;
        if tmp2.exchanged || tmp1 != 0u { break; }
    }
    data.previous = tmp1;
}
