@id(3) override spec: u32 = 1u;
override derived: u32 = vec3u(spec, 1u, 1u).x;

struct Struct {
    member_0: atomic<u32>,
    member_1: u32,
}

@group(0) @binding(0) var<storage, read_write> buffer: Struct;

@compute @workgroup_size(spec)
fn main() {
    atomicAdd(&buffer.member_0, 1u);
    buffer.member_1 = derived;
}
