struct Count {
    runs: atomic<u32>,
}

@group(0) @binding(0) var<storage, read_write> count: Count;

@fragment
fn main(
    @location(1) @interpolate(flat) kind: u32,
    @builtin(sample_index) sample_index: u32,
) -> @location(0) vec4f {
    var color: vec4f;
    if kind == 0u {
        atomicAdd(&count.runs, 1u);
    }
    color = vec4f(1.0);
    return color;
}
