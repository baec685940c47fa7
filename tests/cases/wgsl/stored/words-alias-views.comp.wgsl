// report: the views ["Quads", "Words"] of @group(0) @binding(0) are now one buffer
struct Quads {
    word: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> quads: Quads;

@compute @workgroup_size(1)
fn main() {
    quads.word[0] = 1u;
    quads.word[1] = 2u;
    quads.word[2] = 3u;
    quads.word[3] = 4u;
    quads.word[4] = 9u;
}
