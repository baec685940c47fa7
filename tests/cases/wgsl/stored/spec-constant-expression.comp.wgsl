@id(0) override ROWS: u32 = 4u;
@id(1) override COLS: u32 = 3u;
override derived: u32 = CELLS - 1u;
override CELLS: u32 = derived_2 + 1u;
override derived_1: u32 = CELLS - 1u;
override derived_2: u32 = ROWS * COLS;

struct Out {
    result: u32,
}

@group(0) @binding(0) var<storage, read_write> out: Out;
var<workgroup> grid: array<u32, CELLS>;

fn runtime_u32(a: u32) -> u32 {
    return a;
}

@compute @workgroup_size(1)
fn main() {
    grid[runtime_u32(derived)] = CELLS;
    out.result = grid[runtime_u32(derived_1)];
}
