@id(7) override spec: u32 = 4u;

struct Out {
    count: atomic<u32>,
}

@group(0) @binding(0) var<storage, read_write> out: Out;

@compute @workgroup_size(spec)
fn main() {
    atomicAdd(&out.count, 1u);
}
