struct Out {
    turn: mat2x2f,
}

const constant = mat2x2f(vec2f(1.0, 2.0), vec2f(3.0, 4.0));

@group(0) @binding(0) var<storage, read_write> out: Out;

@compute @workgroup_size(1)
fn main() {
    out.turn = transpose(constant);
    out.turn[1].x = 9.0;
}
