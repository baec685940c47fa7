@id(1) override PARTS: u32 = 0u;
@id(0) override TOTAL: u32 = 64u;
@id(3) override STEP: i32 = 0;
@id(2) override LEAST: i32 = -2147483648;
override derived: bool = PARTS != 0u;
override derived_1: u32 = TOTAL / max(PARTS, 1u);
override derived_2: u32 = TOTAL % max(PARTS, 1u);
override derived_3: bool = STEP < -1;
override derived_4: u32 = u32(derived_6) + 0u;
override derived_5: u32 = derived_7 + derived_8;
override derived_6: i32 = LEAST / select(STEP, 1, (STEP == 0) | ((LEAST == -2147483648) & (STEP == -1)));
override derived_7: u32 = u32(derived_9) + 0u;
override derived_8: u32 = TOTAL >> (PARTS & 31u);
override derived_9: i32 = select(
    (LEAST % select(STEP, 1, (STEP == 0) | ((LEAST == -2147483648) & (STEP == -1)))),
    (LEAST % select(STEP, 1, (STEP == 0) | ((LEAST == -2147483648) & (STEP == -1))))
        + select(STEP, 1, (STEP == 0) | ((LEAST == -2147483648) & (STEP == -1))),
    ((LEAST % select(STEP, 1, (STEP == 0) | ((LEAST == -2147483648) & (STEP == -1)))) != 0)
        & (((LEAST % select(STEP, 1, (STEP == 0) | ((LEAST == -2147483648) & (STEP == -1))))
            ^ select(STEP, 1, (STEP == 0) | ((LEAST == -2147483648) & (STEP == -1)))) < 0)
);

struct Data {
    w: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

@compute @workgroup_size(1)
fn main() {
    if derived {
        data.w[0] = derived_1;
        data.w[1] = derived_2;
    } else {
        data.w[0] = 99u;
    }
    if derived_3 {
        data.w[2] = derived_4;
        data.w[3] = derived_5;
    }
}
