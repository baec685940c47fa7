struct Out {
    o: array<u32>,
}

struct Block {
    q_s: u32,
}

struct In {
    b: array<Block>,
}

@group(0) @binding(1) var<storage, read_write> out: Out;
@group(0) @binding(0) var<storage, read> in: In;

@compute @workgroup_size(1)
fn main() {
    out.o[0] = (in.b[0].q_s & 255u) + ((in.b[0].q_s >> 8u) & 255u) + (in.b[0].q_s >> 16u);
}
