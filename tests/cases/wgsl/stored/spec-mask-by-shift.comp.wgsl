@id(0) override LOW_BITS: u32 = 4u;
override derived: u32 = (4294967295u & (4294967295u >> (LOW_BITS & 31u))) << (LOW_BITS & 31u);
override derived_1: u32 = u32(derived_2) + 0u;
override derived_2: i32 = i32((4294967293u & (4294967295u >> (LOW_BITS & 31u))) << (LOW_BITS & 31u));

struct Data {
    w: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

@compute @workgroup_size(1)
fn main() {
    data.w[0] = data.w[0] & derived;
    data.w[1] = derived_1;
}
