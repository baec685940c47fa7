//! The checker's rules, from `rules.txt`.
//!
//! A case is a program on one line. The indented lines under it give each error, or say `valid`.
//! A line `pipeline KEY=VALUE…` first checks it with these overrides. Dawn gives the same verdicts.

use wgsl_reader::{Options, Severity, check};

fn verdict(program: &str, options: &Options) -> Vec<String> {
    let Err(error) = check(program, options) else {
        return vec!["valid".into()];
    };
    let errors = error
        .diagnostics()
        .iter()
        .filter(|it| it.severity() == Severity::Error);
    errors
        .map(|it| format!("error: {}", it.message()))
        .collect()
}

#[test]
fn each_rule_gives_its_error() {
    let mut lines = include_str!("rules.txt").lines().peekable();
    let (mut cases, mut wrong) = (0, String::new());
    while let Some(program) = lines.next() {
        let mut options = Options::default();
        if let Some(pipeline) = lines.next_if(|it| it.starts_with("  pipeline")) {
            assert_eq!(verdict(program, &options), ["valid"], "{program}");
            options = options.with_fixed_overrides(true);
            for (key, value) in pipeline.split(' ').filter_map(|it| it.split_once('=')) {
                options = options.with_override(key, value.parse().unwrap());
            }
        }
        let expected = std::iter::from_fn(|| lines.next_if(|it| it.starts_with(' ')));
        let (expected, found) = (
            Vec::from_iter(expected.map(str::trim)),
            verdict(program, &options),
        );
        if found != expected {
            wrong += &format!("{program}\n  expected {expected:?}\n  found    {found:?}\n");
        }
        cases += 1;
    }
    assert!(
        cases > 200 && wrong.is_empty(),
        "of {cases} cases:\n{wrong}"
    );
}

#[test]
fn overrides_that_are_not_set_are_checked_at_their_defaults() {
    let program = "override a: i32; override b: i32; override zero = 0;
        @compute @workgroup_size(1) fn main() { _ = a / zero + b; }
        @compute @workgroup_size(1) fn other() { _ = a; }";
    let options = Options::default().with_override("a", 1.0);
    assert_ne!(verdict(program, &options), ["valid"]);
    assert_eq!(
        verdict(program, &options.clone().with_override("zero", 2.0)),
        ["valid"]
    );
    assert_eq!(
        verdict(program, &options.with_entry_point("other")),
        ["valid"]
    );
}

#[test]
fn a_default_that_is_replaced_is_not_worked_out() {
    let program = "override zero = 0; override a = 1 / zero; @compute @workgroup_size(1) fn main() { _ = a; }";
    let options = Options::default().with_fixed_overrides(true);
    assert_ne!(verdict(program, &options), ["valid"]);
    assert_eq!(
        verdict(program, &options.with_override("a", 1.0)),
        ["valid"]
    );
}

#[test]
fn an_error_has_its_spans_and_its_help() {
    let program = "struct Light { colour: f32 } fn f(light: Light) { _ = light.color; }";
    let error = check(program, &Options::default()).unwrap_err();
    let [diagnostic] = error.diagnostics() else {
        panic!("{error}");
    };
    assert_eq!(&program[diagnostic.primary().span()], "color");
    assert_eq!(&program[diagnostic.related()[0].span()], "Light");
    assert!(diagnostic.help().unwrap().contains("`colour`"));
}
