//! `--check`, `--check-nan`, and what a shader prints.

use crate::Sandbox;

const PRINTS: &str = "shir 1
^printf = spirv.ext_inst_import \"NonSemantic.DebugPrintf\"
^format = spirv.string \"%u\u{1b}[2J\\n\"
!Data = struct @Block { value: u32 @Offset(0) }
%data:ptr<StorageBuffer, !Data> = var @DescriptorSet(0) @Binding(0)
%index:ptr<Input, u32> = var @BuiltIn(LocalInvocationIndex)
%main = @compute @workgroup_size(2u, 1u, 1u) func():void { $B1: {
  %i:u32 = load %index
  %printed:void = spirv.ext_inst ^printf, DebugPrintf, ^format, %i
  %to:ptr<StorageBuffer, u32> = access %data, 0u
  store %to, 7u
} }";

#[test]
fn the_manual_shows_what_the_command_says() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "examples/smooth_buggy.spvasm",
        include_str!("../../../examples/smooth_buggy.spvasm"),
    );
    let page = include_str!("../../../docs/checks.md");
    let shown = page
        .split("```")
        .find_map(|it| it.strip_prefix("console\n$ shir "));
    let (call, said) = shown.unwrap().split_once('\n').unwrap();
    let outcome = sandbox.run(
        &format!("{} --save 0:0=out.bin", call.replace('\'', "")),
        &[],
    );
    assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(1), said));
    assert!(!sandbox.path("out.bin").exists());
    for source in [
        include_str!("../../../examples/smooth_buggy.comp"),
        include_str!("../../../examples/smooth.comp"),
    ] {
        assert!(source.lines().skip(7).all(|it| page.contains(it.trim())));
    }
}

#[test]
fn a_picture_is_checked_too() {
    let sandbox = Sandbox::new();
    let source = include_str!("../../../tests/cases/checks/stored/alpha-never-written.frag.shir");
    sandbox.write("a.shir", source);
    sandbox.succeeds("draw a.shir --size 3x3 -o plain.png");
    let said = ["error[uninitialized]: `color[3]`", "it happened 9 times"];
    sandbox.fails("draw a.shir --size 3x3 -o a.png --check", 1, &said);
}

#[test]
fn only_check_nan_looks_for_a_nan() {
    let sandbox = Sandbox::new();
    let source = include_str!("../../../tests/cases/checks/stored/nan-from-zero-length.comp.shir");
    sandbox.write("a.shir", source);
    sandbox.succeeds("run a.shir --buffer 0:0=zeros:512 --check");
    let said = ["error[nan]", "nan-from-zero-length.comp:12", "normalize"];
    sandbox.fails("run a.shir --buffer 0:0=zeros:512 --check-nan", 1, &said);
}

#[test]
fn messages_go_to_standard_output_unless_a_file_does() {
    let sandbox = Sandbox::new();
    sandbox.write("a.shir", PRINTS);
    let printed = "0\\u{1b}[2J\n1\\u{1b}[2J\n";
    let outcome = sandbox.succeeds("run a.shir --buffer 0:0=zeros:4");
    assert_eq!(
        (&outcome.stdout[..], outcome.stderr.as_str()),
        (printed.as_bytes(), "")
    );
    let outcome = sandbox.succeeds("run a.shir --buffer 0:0=zeros:4 --save 0:0=-");
    assert_eq!(
        (&outcome.stdout[..], outcome.stderr.as_str()),
        (&b"{\"value\":7}\n"[..], printed)
    );
    let outcome = sandbox.succeeds("run a.shir --buffer 0:0=zeros:4 --groups 5001");
    assert!(
        outcome
            .stderr
            .contains("only the first 10000 messages are printed, and 2 more")
    );
}
