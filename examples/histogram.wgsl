// Counts how many samples fall into each of eight bins.

override scale = 8.0;

@group(0) @binding(0) var<storage> samples: array<f32>;
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>, 8>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&samples) {
        let bin = u32(samples[id.x] * scale);
        atomicAdd(&bins[bin], 1);
    }
}
