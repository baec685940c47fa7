// warning: the specialization constants of id 0 have different defaults, so the value with the bits 0xf1d3a7c5 now means that it is not set: `--spec` fixes one value for all ("count")
// warning: the specialization constants of id 0 have different types, so its override is an integer that holds their bits ("count")
@id(0) override spec_0: i32 = -237787195;
override count: i32 = select(spec_0, 3, spec_0_is_unset);
override is_on: bool = select(derived_1, true, spec_0_is_unset);
override spec_0_is_unset: bool = spec_0 == -237787195;
override derived_1: bool = spec_0 != 0;

struct Struct {
    member_0: i32,
    member_1: f32,
    member_2: i32,
}

@group(0) @binding(0) var<storage, read_write> buffer: Struct;

fn runtime_f32(a: f32) -> f32 {
    return a;
}

fn scale() -> f32 {
    return select(runtime_f32(derived()), 2.5, spec_0_is_unset);
}

fn runtime_i32(a: i32) -> i32 {
    return a;
}

fn derived() -> f32 {
    return bitcast<f32>(runtime_i32(spec_0));
}

@compute @workgroup_size(1)
fn main() {
    buffer = Struct(count, scale(), select(0, 1, is_on));
}
