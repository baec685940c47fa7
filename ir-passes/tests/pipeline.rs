//! The passes for pipelines and for targets that go by type, run by name.
//!
//! `UPDATE_EXPECT=1 cargo test -p ir-passes` refreshes the files under `pipeline/after`.

use std::path::Path;

use expect_test::expect_file;
use ir_core::{Module, parse, validate};
use ir_passes::{Binding, ErrorKind, Pass, SpecValues};

fn load(name: &str) -> Module {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pipeline");
    let text = std::fs::read_to_string(folder.join(name).with_extension("shir")).unwrap();
    let module = parse(&text).unwrap_or_else(|error| panic!("{name}: {error}"));
    validate(&module).unwrap_or_else(|error| panic!("{name}: {error}"));
    module
}

fn after(name: &str, pass: &str) -> Module {
    let mut module = load(name);
    let pass: Pass = pass.parse().unwrap();
    pass.run(&mut module).unwrap();
    validate(&module).unwrap();
    module
}

fn assert_prints(module: &Module, file: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pipeline/after");
    expect_file![folder.join(file).with_extension("shir")].assert_eq(&module.to_string());
}

/// Also checks that the module is as it was.
#[track_caller]
fn assert_refused(name: &str, pass: &str, kind: ErrorKind, message: &str) {
    let mut module = load(name);
    let result = pass.parse().and_then(|it: Pass| it.run(&mut module));
    let error = result.expect_err(pass);
    assert_eq!(error.kind(), kind, "{pass}: {error}");
    assert!(error.to_string().contains(message), "{pass}: {error}");
    assert_eq!(module.to_string(), load(name).to_string());
}

fn bindings(module: &Module) -> String {
    let bound = module.variables().filter_map(|it| Binding::of(module, it));
    Vec::from_iter(bound.map(|it| it.to_string())).join(" ")
}

#[test]
fn expressions_lengths_and_the_workgroup_size_follow_the_values() {
    let module = after("constants", "specialize=0=32,1=true,3=-5");
    assert_prints(&module, "specialized");
    assert_prints(&after("constants", "specialize"), "defaults");
    assert_prints(&after("size-by-id", "specialize=0=16"), "size-by-id");
}

#[test]
fn constants_that_are_not_given_can_stay_settable() {
    let mut module = load("constants");
    ir_passes::specialize_only(&mut module, SpecValues::new().set(0, 32)).unwrap();
    assert_prints(&module, "partly-specialized");
}

#[test]
fn a_value_takes_the_type_of_its_constant() {
    for (setting, line) in [
        ("1=1", "%on:bool = spirv.constant_true"),
        ("1=TRUE", "%on:bool = spirv.constant_true"),
        ("2=3", "%gain:f32 = spirv.constant 3.0f"),
        ("2=-0", "%gain:f32 = spirv.constant -0.0f"),
        ("2=0x40000000", "%gain:f32 = spirv.constant 2.0f"),
        // Just above a tie between two singles, which a double would round down to.
        (
            "2=1.00000005960464478",
            "%gain:f32 = spirv.constant 1.0000001f",
        ),
        ("3=0xffffffff", "%divisor:i32 = spirv.constant -1i"),
        (
            " 3 = -2147483648 ",
            "%divisor:i32 = spirv.constant -2147483648i",
        ),
        ("4=0.1", "%half:f16 = spirv.constant 0.1h"),
        (
            "5=18446744073709551615",
            "spirv.constant 18446744073709551615u64",
        ),
    ] {
        let text = after("constants", &format!("specialize={setting}")).to_string();
        assert!(text.contains(line), "{setting}: no {line} in\n{text}");
    }
}

#[test]
fn a_value_that_does_not_fit_is_refused() {
    for (setting, message) in [
        (
            "0=-1",
            "0 is an unsigned integer of 32 bits, which cannot be -1",
        ),
        ("0=4294967296", "cannot be 4294967296"),
        ("0=0x100000000", "cannot be 0x100000000"),
        ("0=1.5", "cannot be 1.5"),
        ("0=true", "cannot be true"),
        ("1=2", "a bool, which cannot be 2"),
        ("2=1e39", "a float of 32 bits"),
        ("3=2147483648", "a signed integer of 32 bits"),
        ("4=70000", "a float of 16 bits"),
        ("0=0", "workgroup size"),
    ] {
        let pass = format!("specialize={setting}");
        assert_refused("constants", &pass, ErrorKind::BadArgument, message);
    }
    let known = "the id 9; the module has 0, 1, 2, 3, 4, 5";
    assert_refused("constants", "specialize=9=1", ErrorKind::NotFound, known);
}

#[test]
fn one_entry_point_keeps_its_interface_and_what_it_uses() {
    assert_prints(
        &after("stages", "keep-entry-point=main:fragment"),
        "fragment",
    );
    assert_prints(&after("stages", "keep-entry-point=main:Vertex"), "vertex");
    for (name, message) in [
        ("main", "give a stage"),
        ("mian", r#"has "main" (Vertex), "main" (Fragment)"#),
        ("main:Geometry", "no Geometry entry point"),
    ] {
        let pass = format!("keep-entry-point={name}");
        assert_refused("stages", &pass, ErrorKind::NotFound, message);
    }
}

#[test]
fn stripping_leaves_only_what_has_meaning() {
    for name in ["debug", "printf"] {
        let mut module = after(name, "strip-debug-info");
        assert_prints(&module, name);
        assert!(!ir_passes::strip_debug_info(&mut module));
    }
}

#[test]
fn bindings_move_at_once_and_aliases_stay_together() {
    for (rules, expected) in [
        ("+8", "0:8 0:9 0:9 1:8"),
        ("0=3", "3:0 3:1 3:1 1:0"),
        ("0:0=0:1,0:1=0:0", "0:1 0:0 0:0 1:0"),
        ("1:0=0:2,0=1,+5", "1:0 1:1 1:1 0:2"),
    ] {
        let module = after("stages", &format!("remap-bindings={rules}"));
        assert_eq!(bindings(&module), expected, "{rules}");
    }
    for (rules, message) in [
        ("1=0", "0:0 and 1:0 would both be at 0:0"),
        ("+4294967295", "does not fit"),
    ] {
        let pass = format!("remap-bindings={rules}");
        assert_refused("stages", &pass, ErrorKind::BadArgument, message);
    }
}

#[test]
fn samplers_split_through_calls_arrays_and_joins() {
    assert_prints(&after("samplers", "split-combined-samplers"), "samplers");
}

#[test]
fn the_caller_chooses_and_learns_where_samplers_go() {
    let mut module = load("samplers");
    let choose = |image: Binding| Binding::new(3, image.binding);
    let split = ir_passes::split_combined_samplers_with(&mut module, choose).unwrap();
    let pairs = split
        .iter()
        .map(|it| format!("{} {}", it.image, it.sampler));
    assert_eq!(Vec::from_iter(pairs), ["0:2 3:2", "1:0 3:0"]);
    assert_eq!(bindings(&module), "0:2 1:0 1:1 3:2 3:0");

    let (pass, taken) = ("split-combined-samplers=1", "at 1:0 cannot be at 1:1");
    assert_refused("samplers", pass, ErrorKind::BadArgument, taken);
}

#[test]
fn types_get_the_sign_of_their_opcode() {
    let mut module = after("signs", "rectify-signedness");
    assert_prints(&module, "signs");
    assert!(!ir_passes::rectify_signedness(&mut module));
}

#[test]
fn a_bad_name_or_argument_says_what_is_right() {
    for (pass, message) in [
        ("inlin", "the passes are optimize, inline,"),
        ("inline=2", "inline takes no argument"),
        ("keep-entry-point", "keep-entry-point=NAME[:STAGE]"),
        ("remap-bindings=0:1", "SET:BINDING=SET:BINDING"),
        ("split-combined-samplers=-1", "not a whole number"),
        ("split-resource-arrays=length", "is not offset=N"),
        ("specialize=size=1", "ID=VALUE"),
        ("specialize=0=many", "not true, false or a number"),
        ("specialize=2=1e999", "not true, false or a number"),
    ] {
        assert_refused("constants", pass, ErrorKind::Syntax, message);
    }
}
