@id(0) override spec_0: u32 = 4057180101u;
override derived: u32 = select(spec_0, 1u, spec_0_is_unset);
override WIDTH: u32 = select(spec_0, 8u, spec_0_is_unset);
override spec_0_is_unset: bool = spec_0 == 4057180101u;

struct Data {
    w: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

@compute @workgroup_size(derived)
fn main(@builtin(local_invocation_index) gl_LocalInvocationIndex: u32) {
    data.w[gl_LocalInvocationIndex] = WIDTH;
}
