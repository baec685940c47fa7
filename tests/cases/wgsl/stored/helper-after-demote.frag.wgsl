// warning: a helper invocation that no demote made is told by its empty sample mask, which WebGPU does not promise ("gl_HelperInvocation")
struct Data {
    o: array<vec2f>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
var<private> gl_HelperInvocation: bool;
var<private> is_helper: bool;

fn leave() {
    gl_HelperInvocation = true;
    is_helper = true;
    discard;
}

@fragment
fn main(
    @location(0) @interpolate(flat) point: u32,
    @builtin(sample_mask) coverage_1: u32,
) {
    let coverage = array<u32, 1>(u32(coverage_1));
    is_helper = coverage[0] == 0u;
    gl_HelperInvocation = coverage[0] == 0u;
    let before = gl_HelperInvocation;
    if point == 2u || (point == 1u && before) {
        leave();
    }
    let across = dpdxFine(select(0.0, 1.0, is_helper));
    data.o[point] = vec2f(select(0.0, 1.0, before), across);
}
