// warning: DenormFlushToZero is dropped, so denormals are left to the device (in function "main")
struct Struct {
    member_0: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> buffer: Struct;

@compute @workgroup_size(1)
fn main() {
    buffer.member_0[0] = bitcast<u32>(bitcast<f32>(buffer.member_0[5]) * 1.0);
    buffer.member_0[1] = 4194304u;
}
