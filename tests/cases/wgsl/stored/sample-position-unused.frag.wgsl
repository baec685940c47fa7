struct Count {
    runs: atomic<u32>,
}

@group(0) @binding(0) var<storage, read_write> count: Count;

@fragment
fn main(@builtin(sample_index) sample_index: u32) -> @location(0) vec4f {
    var color: vec4f;
    atomicAdd(&count.runs, 1u);
    color = vec4f(1.0);
    return color;
}
