//! `shir reflect`, and WGSL output.

use serde_json::{Value, json};

use crate::Sandbox;

const RINGS: &str = include_str!("../../../examples/rings.spvasm");

/// Whether `found` has all that `promised` has. It may have more fields.
pub(crate) fn holds(found: &Value, promised: &Value) -> bool {
    match (found, promised) {
        (Value::Object(found), Value::Object(promised)) => promised
            .iter()
            .all(|(key, value)| found.get(key).is_some_and(|it| holds(it, value))),
        (Value::Array(found), Value::Array(promised)) => {
            found.len() == promised.len() && found.iter().zip(promised).all(|(a, b)| holds(a, b))
        }
        _ => found == promised,
    }
}

#[test]
fn json_keeps_every_released_field() {
    let sandbox = Sandbox::new();
    sandbox.write("all.shir", include_str!("../../../api/reflect.shir"));
    let output = sandbox.succeeds("reflect all.shir --json").stdout;
    assert!(output.starts_with(br#"{"entry_points":[{"name":"#));
    let found: Value = serde_json::from_slice(&output).unwrap();
    let promised = serde_json::from_str(include_str!("../../../api/reflect.json")).unwrap();
    assert!(holds(&found, &promised), "{found:#}");
    assert!(!holds(&found, &json!({"entry_points": []})));
}

#[test]
fn the_table_shows_bindings_and_layouts() {
    let table = Sandbox::new().succeeds("reflect a.spvasm").stdout;
    let table = String::from_utf8(table).unwrap();
    for part in ["main", "64", "numbers", "values"] {
        assert!(table.contains(part), "no {part:?} in\n{table}");
    }
}

#[test]
fn wgsl_comes_with_its_report_on_standard_error() {
    let sandbox = Sandbox::new();
    sandbox.write("rings.spvasm", RINGS);
    let outcome = sandbox.succeeds("convert rings.spvasm -o r.wgsl --push-constants 2:7");
    assert!(
        outcome
            .stderr
            .contains("@group(2) @binding(7): the push constants")
    );
    let text = String::from_utf8(sandbox.read("r.wgsl")).unwrap();
    assert!(text.contains("@group(2) @binding(7)") && text.contains("@fragment"));
}

#[test]
fn refused_wgsl_leaves_no_file() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "g.shir",
        "shir 1\n%main = @geometry func():void { $B1: { ret } }",
    );
    sandbox.fails(
        "convert g.shir -o out/g.wgsl",
        1,
        &["g.shir", "WGSL cannot express"],
    );
    assert!(sandbox.files("out").is_empty());
}
