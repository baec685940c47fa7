@id(0) override COUNT: u32 = 300u;
override LOW_BYTE: u32 = derived + 0u;
override derived: u32 = COUNT & 255u;

struct Data {
    w: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

@compute @workgroup_size(1)
fn main() {
    data.w[0] = LOW_BYTE;
}
