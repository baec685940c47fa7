struct FragmentOutput {
    @location(0) targets: vec4f,
    @location(1) targets_1: vec4f,
    @builtin(frag_depth) frag_depth: f32,
    @builtin(sample_mask) sample_mask: u32,
}

struct Tap {
    at: vec2f,
    weight: f32,
}

struct Surface {
    normal: vec3f,
    cell: vec2i,
}

@fragment
fn main(
    @location(0) at: vec2f,
    @location(1) weight: f32,
    @location(2) at_1: vec2f,
    @location(3) weight_1: f32,
    @location(4) @interpolate(linear, centroid) normal: vec3f,
    @location(5) @interpolate(flat) cell: vec2i,
    @location(7) uv_1: vec4f,
    @builtin(front_facing) gl_FrontFacing: bool,
    @builtin(position) gl_FragCoord: vec4f,
    @builtin(sample_mask) gl_SampleMaskIn_1: u32,
    @builtin(sample_index) gl_SampleID_1: u32,
) -> FragmentOutput {
    let taps = array<Tap, 2>(Tap(at, weight), Tap(at_1, weight_1));
    let surface = Surface(normal, cell);
    let uv = uv_1.xy;
    let fog = uv_1.z;
    let gl_SampleMaskIn = array<i32, 1>(i32(gl_SampleMaskIn_1));
    let gl_SampleID = i32(gl_SampleID_1);
    var targets: array<vec4f, 2>;
    var gl_FragDepth: f32;
    var gl_SampleMask: array<i32, 1>;
    var tmp1: vec3f;
    targets[0] = vec4f(taps[surface.cell.x].at, uv) * taps[1].weight;
    if gl_FrontFacing {
        tmp1 = surface.normal;
    } else {
        tmp1 = -surface.normal;
    }
    targets[1] = vec4f(tmp1, fog);
    gl_FragDepth = gl_FragCoord.z;
    gl_SampleMask[0] = gl_SampleMaskIn[0] & gl_SampleID;
    return FragmentOutput(targets[0], targets[1], gl_FragDepth, u32(gl_SampleMask[0]));
}
