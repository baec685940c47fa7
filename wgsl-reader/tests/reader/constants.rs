//! Constant evaluation.

use wgsl_reader::Options;

fn error_of(text: &str, options: &Options) -> Option<String> {
    let error = wgsl_reader::check(text, options).err()?;
    Some(error.diagnostics()[0].message().to_owned())
}

fn error(text: &str) -> Option<String> {
    error_of(text, &Options::default())
}

#[test]
fn each_expression_has_its_value_or_its_error() {
    let lines = include_str!("constants.txt").lines();
    let mut faults = Vec::new();
    for line in lines.filter(|it| !it.is_empty() && !it.starts_with('#')) {
        let (text, wanted) = match line.split_once(" => ") {
            Some((expression, words)) => (format!("const value = {expression};"), Some(words)),
            None => (format!("const_assert {line};"), None),
        };
        let found = error(&format!(
            "enable f16; const LOWEST = -0x7fffffffffffffff - 1; {text}"
        ));
        match (&found, wanted) {
            (None, None) => {}
            (Some(message), Some(words)) if message.contains(words) => {}
            _ => faults.push(format!("{line}\n    {found:?}")),
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_right_operand_is_checked_when_the_left_has_no_value() {
    let is_valid = |ty, rest| error(&format!("fn f(x: {ty}) {{ _ = x {rest}; }}")).is_none();
    assert!(!is_valid("i32", "/ 0") && !is_valid("vec2u", "% vec2(1, 0)"));
    assert!(!is_valid("u32", "<< 32") && !is_valid("vec2i", ">> vec2(0, 32)"));
    assert!(is_valid("f32", "/ 0") && is_valid("i32", "/ -1") && is_valid("i32", "<< 31"));
}

#[test]
fn a_pipeline_gives_numbers_that_fit() {
    for (ty, given, becomes) in [
        ("i32", -1.9, Some("-1")),
        ("i32", 2147483647.5, None),
        ("u32", 4294967295.0, Some("4294967295")),
        ("u32", -0.5, None),
        ("bool", 1e-300, Some("true")),
        ("bool", f64::NAN, None),
        ("f32", 16777219.0, Some("16777220")),
        ("f32", 3.4028235e38, None),
        ("f16", 2051.0, Some("2050")),
        ("f16", 65505.0, None),
    ] {
        let size = becomes.map_or("u32(o == o)".into(), |it| format!("u32(o == {it})"));
        let text =
            format!("enable f16; override o: {ty}; @compute @workgroup_size({size}) fn f() {{}}");
        let found = error_of(&text, &Options::default().with_override("o", given));
        assert_eq!(
            found.is_none(),
            becomes.is_some(),
            "{given} as {ty}: {found:?}"
        );
    }
}

/// Constants `a0` to `aN`, each an array of copies of the one before.
fn nest(depth: usize, copies: usize) -> String {
    let level = |it| {
        format!(
            "const a{} = array({});",
            it + 1,
            format!("a{it},").repeat(copies)
        )
    };
    format!("const a0 = 1; {}", String::from_iter((0..depth).map(level)))
}

#[test]
fn arrays_that_share_parts_convert_once() {
    let text = nest(28, 2) + "fn f(i: i32) { _ = a28[i]; }";
    assert_eq!(error(&text), None);
}

#[test]
fn the_deepest_array_converts_on_a_small_stack() {
    let text = nest(255, 1) + "fn f(i: i32) { _ = a255[i]; }";
    let thread = std::thread::Builder::new().stack_size(512 << 10);
    assert_eq!(
        thread.spawn(move || error(&text)).unwrap().join().unwrap(),
        None
    );
}

#[test]
fn evaluation_has_a_budget() {
    let sum = format!("const_assert (m{})[0].x == 0;\n", "+m".repeat(400));
    let text = "const m = mat4x4f();".to_owned() + &sum.repeat(1000);
    assert!(error(&text).is_some_and(|it| it.contains("make more than")));
}
