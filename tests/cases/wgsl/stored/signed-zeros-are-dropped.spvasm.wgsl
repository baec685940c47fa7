// warning: FPFastMathDefault is dropped, so signed zeros, infinities, NaNs and the order of float arithmetic are left to the device (in function "main")
struct Struct {
    member_0: array<f32>,
}

@group(0) @binding(0) var<storage, read> buffer: Struct;
@group(0) @binding(1) var<storage, read_write> buffer_1: Struct;

@compute @workgroup_size(1)
fn main() {
    let tmp1 = buffer.member_0[0];
    let tmp2 = -tmp1;
    buffer_1.member_0[0] = min(tmp1, tmp2);
    buffer_1.member_0[1] = max(tmp2, tmp1);
    buffer_1.member_0[2] = -0.0;
    buffer_1.member_0[3] = 0.0;
}
