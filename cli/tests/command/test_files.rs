//! `shir test`

use crate::Sandbox;
use crate::names::CHASE;

const PASSING: &str = r#"shader = "a.spvasm"
[buffers]
numbers = { values = [1, 6, 27] }
[[dispatch]]
[expect]
numbers = [0, 8, 111]
"#;

/// The same with a number for each of the shader's invocations, which all read one.
fn whole() -> String {
    let rest = ", 1".repeat(61);
    PASSING
        .replace("27]", &format!("27{rest}]"))
        .replace("111]", "111, '...']")
}

/// Checks the status, and that what is printed holds each of `parts`.
#[track_caller]
fn reports(sandbox: &Sandbox, arguments: &str, status: i32, parts: &[&str]) {
    let outcome = sandbox.run(&format!("test {arguments}"), &[]);
    let text = String::from_utf8(outcome.stdout).unwrap() + &outcome.stderr;
    assert_eq!(outcome.status, Some(status), "{text}");
    for part in parts {
        assert!(text.contains(part), "no {part:?} in\n{text}");
    }
}

/// A folder with the example's shader, and the example as `edit` leaves it.
fn with_sum(edit: impl Fn(&str) -> String) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "t/sum.spvasm",
        edit(include_str!("../../../examples/sum.spvasm")),
    );
    sandbox.write(
        "t/sum.toml",
        edit(include_str!("../../../examples/sum.toml")),
    );
    sandbox
}

#[test]
fn the_example_passes_at_each_subgroup_size() {
    let sandbox = with_sum(str::to_owned);
    sandbox.write("t/Cargo.toml", include_str!("../../../examples/Cargo.toml"));
    let parts = [
        "running 3 tests",
        "sum.toml (subgroups of 4) ... ok",
        "test result: ok. 3 passed; 0 failed; 0 filtered out",
    ];
    reports(&sandbox, "t", 0, &parts);
    reports(
        &sandbox,
        "t --filter 64",
        0,
        &["1 passed; 0 failed; 2 filtered out"],
    );
}

#[test]
fn a_sweep_finds_the_size_that_a_shader_counts_on() {
    let sandbox = with_sum(|it| {
        it.replace(
            "OpLoad %uint %gl_NumSubgroups",
            "OpIAdd %uint %uint_1 %uint_1",
        )
    });
    let parts = [
        "(subgroups of 4) ... FAILED",
        "(subgroups of 32) ... ok",
        "sums[0]: expected",
        "dispatch 1 of 2",
    ];
    reports(&sandbox, "t/sum.toml", 1, &parts);
}

#[test]
fn a_folder_goes_on_past_a_failure_and_past_a_broken_file() {
    let sandbox = Sandbox::new();
    let wide = format!("\u{feff}{}", whole().replace('\n', "\r\n"));
    sandbox.write(
        "good.TOML",
        Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes)),
    );
    sandbox.write("bad.toml", whole().replace("111", "112"));
    sandbox.write("deep/broken.toml", "shader = ");
    let parts = [
        "good.TOML ... ok",
        "bad.toml ... FAILED",
        "values[2]: expected 112, found 111",
        "broken.toml:1:",
        "test result: FAILED. 1 passed; 2 failed",
    ];
    reports(&sandbox, ".", 1, &parts);
}

#[test]
fn a_test_that_is_mistyped_or_tests_nothing_fails() {
    let sandbox = Sandbox::new();
    sandbox.write("other/Cargo.toml", "[package]");
    reports(
        &sandbox,
        "other",
        1,
        &["holds no `.toml` file that is a test"],
    );
    reports(&sandbox, "absent.toml", 1, &["absent.toml"]);
    for (from, to, cause) in [
        ("[expect]", "[expected]", "unknown field `expected`"),
        (
            "[[dispatch]]",
            "[[dispatch]]\ngroup = 2",
            "unknown field `group`",
        ),
        ("values =", "value =", "unknown field `value`"),
        ("[[dispatch]]", "", "runs nothing"),
        (
            "[[dispatch]]",
            "[[dispatch]]\ngroups = [1, 0]",
            "at least 1",
        ),
        (
            "[buffers]",
            "subgroup_sizes = []\n[buffers]",
            "runs nothing",
        ),
        (
            "[buffers]",
            "subgroup_sizes = [5]\n[buffers]",
            "power of two",
        ),
        (
            "[buffers]",
            "[buffers]\nspare = 'zeros:4'",
            "\"spare\" is given, but",
        ),
        ("[buffers]", "[buffers]\n'0:0' = [1]", "given twice"),
        (
            "[[dispatch]]",
            "[[dispatch]]\npush = 1",
            "uses no push constants",
        ),
        (
            "[[dispatch]]",
            "[[dispatch]]\nbind.numbers = 'x'",
            "\"x\" is bound",
        ),
        ("numbers = [0", "number = [0", "\"number\" is expected"),
        ("[0, 8, 111]", "['...']", "no number to compare"),
        ("[0, 8, 111]", "[0.5]", "0.5 is no u32\n"),
        ("values = [1, 6, 27]", "random = 3", "needs a `seed`"),
        ("[expect]\nnumbers = [0, 8, 111]", "", "nothing is tested"),
    ] {
        sandbox.write("a.toml", PASSING.replace(from, to));
        reports(
            &sandbox,
            "a.toml --no-check",
            1,
            &[cause, "0 passed; 1 failed"],
        );
    }
    reports(&sandbox, "a.toml --filter zzz", 1, &["no test's name"]);
}

#[test]
fn shaders_share_buffers_constants_and_addresses() {
    let sandbox = Sandbox::new();
    sandbox.write("chase.spvasm", CHASE);
    sandbox.write("start.bin", [1; 64].map(u32::to_le_bytes).concat());
    let test = r#"
        [buffers]
        numbers = "start.bin"
        first = { values = { next = "&second" } }
        second = { values = { value = 2 } }
        [[dispatch]]
        shader = "chase.spvasm"
        spec = { GAIN = 3 }
        push = { head = "&first" }
        bind = { result = "total" }
        [[dispatch]]
        shader = "a.spvasm"
        [buffers.total]
        zeros = 1
        [expect]
        total = { values = 7, tolerance = 1 }
        second = { values = { value = 6 } }
        numbers = "zeros:256""#;
    sandbox.write("a.toml", test);
    reports(&sandbox, "a.toml", 0, &["1 passed"]);
    sandbox.write("a.toml", test.replace(", tolerance = 1", ""));
    reports(&sandbox, "a.toml", 1, &["expected 7, found 6"]);
}

#[test]
fn checks_are_on_unless_the_file_or_a_flag_says_otherwise() {
    let without_barrier = |text: &str| {
        let lines = text.lines().filter(|it| !it.contains("OpControlBarrier"));
        Vec::from_iter(lines).join("\n")
    };
    let sandbox = with_sum(without_barrier);
    // With one subgroup, the invocation that reads is the only one that writes.
    let parts = ["error[data-race]", "(subgroups of 64) ... ok", "2 failed"];
    reports(&sandbox, "t", 1, &parts);
    // The sums are right all the same, since a workgroup runs in lockstep.
    reports(&sandbox, "t --no-check", 0, &["3 passed"]);
    let sandbox =
        with_sum(|it| without_barrier(it).replace("[buffers]", "check = false\n[buffers]"));
    reports(&sandbox, "t", 0, &["3 passed"]);
}

#[test]
fn a_nan_is_a_fault_on_request_and_what_is_printed_is_shown_with_a_failure() {
    let shader = r#"
        OpCapability Shader
        %print = OpExtInstImport "NonSemantic.DebugPrintf"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %data
        OpExecutionMode %main LocalSize 1 1 1
        %text = OpString "dividing"
        OpDecorate %Data Block
        OpMemberDecorate %Data 0 Offset 0
        OpDecorate %data DescriptorSet 0
        OpDecorate %data Binding 0
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %u32 = OpTypeInt 32 0
        %f32 = OpTypeFloat 32
        %Data = OpTypeStruct %f32
        %to_data = OpTypePointer StorageBuffer %Data
        %to_f32 = OpTypePointer StorageBuffer %f32
        %zero = OpConstant %u32 0
        %data = OpVariable %to_data StorageBuffer
        %main = OpFunction %void None %fn
        %entry = OpLabel
        %printed = OpExtInst %void %print 1 %text
        %place = OpAccessChain %to_f32 %data %zero
        %value = OpLoad %f32 %place
        %ratio = OpFDiv %f32 %value %value
        OpStore %place %ratio
        OpReturn
        OpFunctionEnd"#;
    let test = "shader = 'a.spvasm'\nbuffers.'0:0' = 0\nexpect.'0:0' = nan\n[[dispatch]]";
    let sandbox = Sandbox::new();
    sandbox.write("a.spvasm", shader);
    sandbox.write("a.toml", test);
    sandbox.write("strict.toml", format!("check = 'nan'\n{test}"));
    assert!(!sandbox.prints("test a.toml").contains("dividing"));
    reports(&sandbox, "a.toml --show-output", 0, &["\ndividing\n"]);
    for arguments in ["a.toml --check-nan", "strict.toml"] {
        reports(
            &sandbox,
            arguments,
            1,
            &["\ndividing\n", "NaN", "found 1 fault"],
        );
    }
}

#[cfg(unix)]
#[test]
fn a_broken_link_stops_the_search_only_if_it_is_named_as_a_test() {
    let sandbox = with_sum(str::to_owned);
    let link = |target, name| std::os::unix::fs::symlink(target, sandbox.path(name)).unwrap();
    link("nowhere", "t/.#sum.toml");
    link("nowhere", "t/result");
    link(".", "t/again");
    reports(&sandbox, "t", 0, &["3 passed"]);
    link("nowhere", "t/lost.toml");
    reports(&sandbox, "t", 1, &["lost.toml"]);
}
