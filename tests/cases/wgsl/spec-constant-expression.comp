// A value derived from specialization constants sizes a workgroup array and feeds a store.
// Right: overrides with ids 0 and 1 survive; result = 13 at the defaults, and 11 with id 0 = 5 and id 1 = 2.
#version 450
layout(local_size_x = 1) in;
layout(constant_id = 0) const uint ROWS = 4u;
layout(constant_id = 1) const uint COLS = 3u;
const uint CELLS = ROWS * COLS + 1u;
shared uint grid[CELLS];
layout(set = 0, binding = 0, std430) buffer Out { uint result; };
void main() {
    grid[CELLS - 1u] = CELLS;
    result = grid[CELLS - 1u];
}
//@ has @id(0)
//@ has @id(1)
