//! `shir convert`, `validate`, and what all subcommands share.

use std::fs;
use std::io::Write;

use spirv_syntax::binary::MAGIC;

use crate::{EXAMPLE, Sandbox};

#[test]
fn every_format_gives_the_same_binary() {
    let sandbox = Sandbox::new();
    sandbox.succeeds("convert a.spvasm -o b.spv");
    let binary = sandbox.read("b.spv");
    assert!(binary.starts_with(&MAGIC.to_le_bytes()));
    for name in ["c.spv", "c.spvasm", "c.shir", "d.SPV"] {
        sandbox.succeeds(&format!("convert b.spv -o {name}"));
        assert_eq!(sandbox.binary(name), binary, "{name}");
    }
    assert_eq!(
        sandbox.succeeds("convert b.spv").stdout,
        sandbox.read("c.shir")
    );
    sandbox.succeeds("convert b.spv -o e.spv --to spvasm");
    assert_eq!(sandbox.read("e.spv"), sandbox.read("c.spvasm"));
}

#[test]
fn standard_input_may_be_of_any_format() {
    let sandbox = Sandbox::new();
    for format in ["spv", "spvasm", "shir"] {
        let input = sandbox
            .succeeds(&format!("convert a.spvasm --to {format}"))
            .stdout;
        let outcome = sandbox.run("convert - --to spv -o -", &input);
        assert_eq!(
            outcome.stdout,
            sandbox.binary("a.spvasm"),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn the_flag_overrides_the_version_comment() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.binary("a.spvasm")[4..8], [0, 3, 1, 0]);
    let older = EXAMPLE.replace("Version: 1.3", "Version: 1.0");
    sandbox.write("b.spvasm", older);
    assert_eq!(
        sandbox.binary("b.spvasm --spirv-version 1.3")[4..8],
        [0, 3, 1, 0]
    );
}

#[test]
fn text_reads_alike_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let clean = sandbox.binary("a.spvasm");
    let ir = String::from_utf8(sandbox.succeeds("convert a.spvasm").stdout).unwrap();
    for (name, text) in [("b.SPVASM", EXAMPLE), ("b.Shir", &ir), ("b.txt", EXAMPLE)] {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let variants: [Vec<u8>; 4] = [
            text.replace("  ", "\t").into(),
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            windows.into(),
        ];
        for variant in variants {
            sandbox.write(name, variant);
            assert_eq!(sandbox.binary(name), clean, "{name}");
        }
    }
}

#[test]
fn a_binary_is_known_by_its_magic_number_in_either_order() {
    let sandbox = Sandbox::new();
    let binary = sandbox.binary("a.spvasm");
    let swapped: Vec<u8> = binary
        .chunks(4)
        .flat_map(|word| word.iter().rev())
        .copied()
        .collect();
    sandbox.write("misnamed.spvasm", &binary);
    sandbox.write("swapped", swapped);
    assert_eq!(sandbox.binary("misnamed.spvasm"), binary);
    assert_eq!(sandbox.binary("swapped"), binary);
}

#[test]
fn a_refused_file_is_explained_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    let binary = sandbox.binary("a.spvasm");
    let cases: [(&str, &[u8], &str); 9] = [
        ("empty.spv", b"", "empty"),
        ("blank.shir", b"\xef\xbb\xbf\r\n", "empty"),
        ("glsl.spv", b"#version 450\nvoid main() {}", "GLSL"),
        ("glsl.shir", b"#version 450\nvoid main() {}", "GLSL"),
        (
            "a.comp",
            b"[numthreads(1, 1, 1)] void main(uint i : SV_GroupIndex) {}",
            "HLSL",
        ),
        ("picture.spv", b"\x89PNG\r\n", "not SPIR-V"),
        ("short.spv", &binary[..binary.len() - 2], "cut short"),
        (
            "redirected.spv",
            b"\xff\xfe\x03\0\x02\0#\0\x07\0",
            "PowerShell",
        ),
        ("latin1.spvasm", b"OpExtension \"\xe9\"", "not valid UTF-8"),
    ];
    sandbox.write("out/old.spv", "old");
    for (name, contents, cause) in cases {
        sandbox.write(name, contents);
        sandbox.fails(&format!("validate {name}"), 1, &[name, cause]);
        sandbox.fails(&format!("convert {name} -o out/old.spv"), 1, &[name, cause]);
        sandbox.fails(&format!("convert {name} -o out/new.spv"), 1, &[name, cause]);
    }
    sandbox.fails("convert missing.spv", 1, &["missing.spv"]);
    assert_eq!(sandbox.files("out"), ["old.spv"]);
    assert_eq!(sandbox.read("out/old.spv"), b"old");
}

#[test]
fn errors_in_text_show_the_line() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "typo.spvasm",
        EXAMPLE.replace("Capability Shader", "Capability Shadr"),
    );
    sandbox.fails(
        "validate typo.spvasm",
        1,
        &["typo.spvasm:6:30", "OpCapability Shadr", "^^^^^"],
    );

    sandbox.write(
        "id.spvasm",
        EXAMPLE.replace("OpStore %slot %steps", "OpStore %slot %stepz"),
    );
    sandbox.fails(
        "validate id.spvasm",
        1,
        &["id.spvasm:77:17", "OpStore %slot %stepz"],
    );

    let ir = String::from_utf8(sandbox.succeeds("convert a.spvasm").stdout).unwrap();
    let position = format!("typo.shir:{}:3", ir.lines().count() + 1);
    sandbox.write("typo.shir", ir + "  nonsense\n");
    sandbox.fails("validate typo.shir", 1, &[&position, "|   nonsense"]);
}

#[test]
fn wrong_calls_exit_with_2() {
    let sandbox = Sandbox::new();
    let cases = [
        ("convert", "<IN>"),
        ("convert a.spvasm -o b.txt", "--to FORMAT"),
        ("convert a.spvasm --to glsl", "spvasm"),
        ("convert a.spvasm a.spvasm", "--out-dir"),
        ("convert .", "--out-dir"),
        ("convert a.spvasm -o .", "--out-dir"),
        ("convert a.spvasm --out-dir out", "--to"),
        ("convert - --to spv --out-dir out", "standard input"),
        ("validate a.spvasm --spirv-version 2.0", "1.0 to 1.6"),
    ];
    for (arguments, hint) in cases {
        sandbox.fails(arguments, 2, &[hint]);
    }
    assert_eq!(sandbox.files("."), ["a.spvasm"]);
}

#[test]
fn a_batch_keeps_subfolders_and_goes_on_past_a_failure() {
    let sandbox = Sandbox::new();
    let binary = sandbox.binary("a.spvasm");
    sandbox.write("in/b.comp.spv", &binary);
    sandbox.write("in/bad.spv", "");
    sandbox.write("in/notes.txt", "not a shader");
    sandbox.write("in/sub/c.comp", &binary);
    // The second run must not take the first one's output as input.
    for _ in 0..2 {
        let arguments = "convert in a.spvasm --to shir --out-dir in/out";
        sandbox.fails(
            arguments,
            1,
            &["bad.spv", "1 of 4 files failed, 3 converted"],
        );
        assert_eq!(
            sandbox.files("in/out"),
            ["a.shir", "b.comp.shir", "sub/c.comp.shir"]
        );
    }
    assert_eq!(
        sandbox.succeeds("validate in/out").stderr,
        "3 files valid\n"
    );
    fs::create_dir(sandbox.path("none")).unwrap();
    sandbox.fails("validate none", 1, &["holds no"]);
}

#[test]
fn inputs_that_would_share_an_output_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("other/a.spvasm", EXAMPLE);
    sandbox.write("other/b.spvasm", EXAMPLE);
    let arguments = "convert a.spvasm other other/b.spvasm --to spv --out-dir out";
    sandbox.fails(
        arguments,
        1,
        &["would also be written", "2 of 3 files failed"],
    );
    assert_eq!(sandbox.files("out"), ["b.spv"]);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let mut child = Sandbox::new()
        .command("convert -")
        .current_dir(".")
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    child
        .stdin
        .take()
        .unwrap()
        .write_all(EXAMPLE.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), &output.stderr[..]),
        (Some(0), &[][..])
    );
}

#[test]
fn colour_obeys_the_environment_and_a_shader_cannot_add_any() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.spvasm", "OpCapability \x1b[31mShader");
    let stderr = |variables: &[&str]| {
        let mut command = sandbox.command("validate bad.spvasm");
        let output = command
            .envs(variables.iter().map(|name| (name, "1")))
            .output();
        String::from_utf8(output.unwrap().stderr).unwrap()
    };
    assert!(!stderr(&[]).contains('\x1b'));
    assert!(!stderr(&["CLICOLOR_FORCE", "NO_COLOR"]).contains('\x1b'));
    let coloured = stderr(&["CLICOLOR_FORCE"]);
    assert!(coloured.contains('\x1b') && !coloured.contains("\x1b[31mShader"));
}

#[cfg(unix)]
#[test]
fn output_goes_through_links_and_keeps_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = Sandbox::new();
    let mode = |name| {
        fs::metadata(sandbox.path(name))
            .unwrap()
            .permissions()
            .mode()
    };
    sandbox.succeeds("convert a.spvasm -o new.spv");
    assert_eq!(mode("new.spv"), mode("a.spvasm"));

    sandbox.write("real.spv", "old");
    fs::set_permissions(sandbox.path("real.spv"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.spv", sandbox.path("link.spv")).unwrap();
    sandbox.succeeds("convert a.spvasm -o link.spv");
    assert_eq!(sandbox.read("real.spv"), sandbox.read("new.spv"));
    assert_eq!(mode("real.spv") & 0o777, 0o640);
}

#[test]
fn help_version_and_completions() {
    let sandbox = Sandbox::new();
    let text = |arguments| String::from_utf8(sandbox.succeeds(arguments).stdout).unwrap();
    assert!(text("--help").contains("Examples:"));
    assert!(text("convert --help").contains("Examples:"));
    assert_eq!(
        text("--version"),
        format!("shir {}\n", env!("CARGO_PKG_VERSION"))
    );
    assert!(text("completions bash").contains("--out-dir"));
}

const TWO_STAGES: &str = "shir 1
capability Shader
%gain:f32 = spirv.spec_constant 1.0f @SpecId(0)
%bias:f32 = spirv.spec_constant 0.0f @SpecId(1)
%colour:ptr<Output, f32> = var @Location(0)
%place = @vertex func():void { $a: { ret } }
%shade = @fragment func():void { $a: {
  %1:f32 = spirv.f_add %gain, %bias
  store %colour, %1
} }";

#[test]
fn transforms_run_in_order_after_entry_and_spec() {
    let sandbox = Sandbox::new();
    sandbox.write("b.shir", TWO_STAGES);
    let text = |flags: &str| {
        let outcome = sandbox.succeeds(&format!("convert {flags} b.shir"));
        String::from_utf8(outcome.stdout).unwrap()
    };
    let folded = text("-O --spec 0=9 --spec 0=2,1=0.5 --entry shade");
    assert!(folded.contains("store %colour, 2.5f") && !folded.contains("@vertex"));
    let partly = text("--spec 0=2");
    assert!(!partly.contains("@SpecId(0)") && partly.contains("@SpecId(1)"));
    assert!(text("-O --pass specialize").contains("f_add"));
    assert!(!text("--pass specialize -O").contains("f_add"));
    assert!(!text("-O --pass specialize -O").contains("f_add"));
}

#[test]
fn a_bad_transform_is_a_wrong_call_unless_it_depends_on_the_module() {
    let sandbox = Sandbox::new();
    sandbox.write("b.shir", TWO_STAGES);
    for (flags, status, part) in [
        ("--pass inlin", 2, "the passes are optimize, inline"),
        ("--pass inline=1", 2, "takes no argument"),
        ("--pass lower-jumps=goto", 2, "is not one of fallthrough"),
        ("--spec gain", 2, "ID=VALUE"),
        ("--spec 1x=2", 2, "ID=VALUE"),
        ("--spec gian=2", 1, "is named \"gian\""),
        (
            "--spec 7=2",
            1,
            "b.shir: no specialization constant has the id 7",
        ),
        ("--spec 0=true", 1, "cannot be true"),
        ("--entry main", 1, r#""place" (Vertex), "shade" (Fragment)"#),
    ] {
        sandbox.fails(&format!("convert b.shir -o b.spv {flags}"), status, &[part]);
    }
    assert_eq!(sandbox.files(""), ["a.spvasm", "b.shir"]);
}

#[test]
fn the_help_and_the_manual_list_every_pass() {
    let help = String::from_utf8(Sandbox::new().succeeds("convert -h").stdout).unwrap();
    let manual = include_str!("../../../docs/passes.md");
    for pass in ir_passes::Pass::all() {
        assert!(help.contains(pass.summary()), "{}", pass.name());
        assert!(
            manual.contains(&format!("`{}", pass.name())),
            "{}",
            pass.name()
        );
    }
}

#[test]
fn a_map_of_bindings_is_for_text_output() {
    let sandbox = Sandbox::new();
    let text = sandbox.prints("convert a.spvasm --to wgsl --bind 5=6,nobody=1:1 --bind 0:0=2:7");
    assert!(text.contains("@group(2) @binding(7)"), "{text}");
    sandbox.fails("convert a.spvasm --to wgsl --bind 0:0", 2, &["FROM=TO"]);
    sandbox.fails("convert a.spvasm --to spv --bind 0=1", 2, &["are for WGSL"]);
}

#[test]
fn a_length_for_an_array_of_resources_is_in_the_report() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "all.shir",
        "shir 1
         !Word = struct @Block { word: u32 @Offset(0) }
         %all:ptr<StorageBuffer, runtime_array<!Word>> = var @DescriptorSet(0) @Binding(0)
         %id:ptr<Input, u32> = var @BuiltIn(LocalInvocationIndex)
         %main = @compute @workgroup_size(1u, 1u, 1u) func():void { $B1: {
           %index:u32 = load %id
           %word:ptr<StorageBuffer, u32> = access %all, %index, 0u
           store %word, 7u
         } }",
    );
    sandbox.fails("convert all.shir --to wgsl", 1, &["--array-length"]);
    sandbox.fails(
        "convert all.shir --to wgsl --array-length 0",
        2,
        &["from 1"],
    );
    let text = sandbox.prints("convert all.shir --to wgsl --array-length 0:0=3 --report r.json");
    assert_eq!(text.matches("@binding").count(), 3, "{text}");
    assert_eq!(
        sandbox.prints("convert all.shir --to wgsl --array-length all[]=3"),
        text
    );
    let report = String::from_utf8(sandbox.read("r.json")).unwrap();
    assert!(
        report.contains("array_length") && report.contains("\"0:0=3\""),
        "{report}"
    );
}
