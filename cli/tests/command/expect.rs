//! `--expect` and `--tolerance`.

use crate::Sandbox;
use crate::numpy::npy;

const RUN: &str = "run a.spvasm --buffer 0:0=[1,6,27]";

#[test]
fn a_difference_is_shown_by_member_and_index_after_saving() {
    let sandbox = Sandbox::new();
    let call = format!("{RUN} --expect 0:0=[0,9,111] --save 0:0=out.json");
    let parts = [
        "0:0",
        "1 of 3 numbers differs",
        "values[1]: expected 9, found 8",
    ];
    sandbox.fails(&call, 1, &parts);
    sandbox.succeeds(&format!("{call} --tolerance 1"));
    sandbox.fails(&format!("{call} --tolerance 0.9,50%"), 1, &parts);
    sandbox.succeeds(&format!("{RUN} --expect 0:0=out.json"));
}

#[test]
fn each_form_of_data_can_be_expected() {
    let sandbox = Sandbox::new();
    for (last, status) in [(111_u32, 0), (112, 1)] {
        let wide = [0, 8, i64::from(last)].map(i64::to_le_bytes).concat();
        sandbox.write("right.npy", npy("'<i8'", "(3,)", false, &wide));
        sandbox.write("right.bin", [0, 8, last].map(u32::to_le_bytes).concat());
        for data in ["right.npy", "right.bin", &format!("[null,8,{last}]")] {
            let outcome = sandbox.run(&format!("{RUN} --expect 0:0={data}"), &[]);
            assert_eq!(outcome.status, Some(status), "{data}: {}", outcome.stderr);
        }
    }
}

#[test]
fn nothing_passes_for_want_of_numbers() {
    let sandbox = Sandbox::new();
    sandbox.succeeds(&format!(r#"{RUN} --expect 0:0=[0,8,"..."]"#));
    for (flags, status, cause) in [
        ("--expect 0:0=[0,8]", 1, "expected 2 numbers, found 3"),
        ("--expect 0:0=[0,8,111,0]", 1, "expected 4 numbers, found 3"),
        ("--expect 0:0=zeros:0", 1, "expected 0 numbers"),
        ("--expect 0:0={}", 1, "no number to compare"),
        ("--expect 0:0=[null,null,null]", 1, "no number to compare"),
        ("--expect 0:1=[1]", 2, "not given"),
        ("--expect 0:0=[0,8,111] --tolerance nan", 2, "no tolerance"),
        ("--tolerance 1", 2, "--expect"),
    ] {
        sandbox.fails(&format!("{RUN} {flags}"), status, &[cause]);
    }
}
