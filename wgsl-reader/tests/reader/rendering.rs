//! Messages as a user sees them. `UPDATE_EXPECT=1` writes `rendering.txt` anew.

use wgsl_reader::{Error, Options, check};

fn error(text: &str) -> Error {
    check(text, &Options::default()).unwrap_err()
}

/// The file has texts and their messages in turn, with a line of dashes after each.
#[test]
fn syntax_errors() {
    const RULE: &str = "\n--------\n";
    let file = expect_test::expect_file!["rendering.txt"];
    let all = file.data();
    let texts = all.split_terminator(RULE).step_by(2);
    let each = texts.map(|it| [it, RULE, &error(it).render(it, "a.wgsl"), RULE].concat());
    file.assert_eq(&each.collect::<String>());
}

#[test]
fn a_place_is_a_line_and_a_column_of_characters() {
    let error = error("\r\n\r\u{2028}/* é */ fn f(a: u32, a: u32) {}\nlet b = 1;");
    let first = &error.diagnostics()[0];
    let places = [first.primary(), &first.related()[0]].map(|it| (it.line(), it.column()));
    assert_eq!(places, [(4, 22), (4, 14)]);
    assert_eq!(
        error.to_string(),
        "4:22: error: `a` is declared twice in one scope\n5:1: error: `let` can only stand in a function"
    );
}

#[test]
fn a_message_is_short_and_harmless_whatever_the_text() {
    let (blank, name) = (" ".repeat(100_000), "n".repeat(100_000));
    let text = format!("fn f({name}: u32,{blank}/* \u{1b}[2J\u{9b}\u{202e} */ {name}: u32) {{}}");
    let rendered = error(&text).render(&text, "\u{1b}.wgsl");
    assert!(
        rendered.len() < 3000 && rendered.contains(".wgsl:1:200"),
        "{rendered}"
    );
    assert!(rendered.contains("[2J") && !rendered.contains(['\u{1b}', '\u{9b}', '\u{202e}']));
}

#[test]
fn a_label_far_away_has_an_excerpt_of_its_own() {
    let text = format!("fn f(a: u32,{}a: u32) {{}}", "\n".repeat(9000));
    let rendered = error(&text).render(&text, "a.wgsl");
    assert!(rendered.contains("--> a.wgsl:9001:1") && rendered.contains("::: a.wgsl:1:6"));
}

#[test]
fn errors_stop_at_fifty() {
    let text = format!("fn f() {{ {} }}", "let a = ;".repeat(1000));
    assert_eq!(error(&text).diagnostics().len(), 50);
}
