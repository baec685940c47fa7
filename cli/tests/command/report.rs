//! `--report`, and the flags for the choices that it records.

use serde_json::{Value, json};

use crate::Sandbox;
use crate::inspect::holds;

const ALL: &str = include_str!("../../../api/report.shir");

fn json_in(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_slice(&sandbox.read(name)).unwrap()
}

/// A shader that reads a buffer at 0:0, and with `point` a vertex shader that sets a point size.
fn reader(stage: &str, class: &str, point: &str) -> String {
    format!(
        "shir 1
        !Data = struct @Block {{ x: f32 @Offset(0) }}
        %data:ptr<{class}, !Data> = var @DescriptorSet(0) @Binding(0)
        %out:ptr<Output, f32> = var {point}
        %main = @{stage} func():void {{ $B1: {{
          %1:ptr<{class}, f32> = access %data, 0u
          %2:f32 = load %1
          store %out, %2
        }} }}"
    )
}

#[test]
fn json_keeps_every_released_field() {
    let sandbox = Sandbox::new();
    sandbox.write("all.shir", ALL);
    sandbox.succeeds("convert all.shir -o all.wgsl --report all.json");
    let found = json_in(&sandbox, "all.json");
    let promised = serde_json::from_str(include_str!("../../../api/report.json")).unwrap();
    assert!(holds(&found, &promised), "{found:#}");
}

#[test]
fn a_batch_reports_every_file_in_order_though_some_fail() {
    let sandbox = Sandbox::new();
    sandbox.write("in/c.shir", ALL);
    sandbox.write("in/b.shir", "shir 1\nnonsense");
    sandbox.write(
        "in/a.shir",
        reader("vertex", "Uniform", "@BuiltIn(PointSize)"),
    );
    let call = "convert in --to wgsl --out-dir out --report out/all.json";
    sandbox.fails(call, 1, &["2 of 3 files failed"]);
    let report = json_in(&sandbox, "out/all.json");
    let files = report["files"].as_array().unwrap();
    let error = |at: usize| files[at]["error"].as_str().unwrap_or_default();
    assert!(error(0).contains("--drop-point-size") && files[0]["output"].is_null());
    assert!(error(1).contains("b.shir") && !error(1).contains('\x1b'));
    assert!(files[2]["error"].is_null() && files[2]["language"] == "wgsl");
    let limits = &report["device"]["requiredLimits"];
    assert_eq!(limits["maxComputeWorkgroupSizeX"], 512);

    // The folder is made even where no output is.
    sandbox.fails(
        "convert in/a.shir --to wgsl --out-dir none --report none/r.json",
        1,
        &[],
    );
    assert_eq!(sandbox.files("none"), ["r.json"]);
    sandbox.succeeds("convert a.spvasm --to wgsl --out-dir web --report ./web/meta/r.json");
    assert_eq!(json_in(&sandbox, "web/meta/r.json")["warnings"], json!([]));
}

#[test]
fn only_a_pair_of_stages_is_warned_of_a_clash() {
    let sandbox = Sandbox::new();
    let vertex = reader("vertex", "Uniform", "@Location(0)");
    for (name, class) in [("sky", "StorageBuffer"), ("sea", "Uniform")] {
        sandbox.write(&format!("in/{name}.vert.shir"), &vertex);
        sandbox.write(
            &format!("in/{name}.frag.shir"),
            reader("fragment", class, "@Location(0)"),
        );
    }
    let errors = sandbox
        .succeeds("convert in --to wgsl --out-dir out --report r.json")
        .stderr;
    let warnings = &json_in(&sandbox, "r.json")["warnings"];
    let only = warnings[0].as_str().unwrap();
    assert!(only.contains("sky.vert") && only.contains("@group(0) @binding(0)"));
    assert!(warnings[1].is_null() && errors.contains(only));
}

#[test]
fn the_report_takes_no_other_files_place() {
    let sandbox = Sandbox::new();
    let before = sandbox.read("a.spvasm");
    for (flags, cause) in [
        ("-o a.spv --report r.json", "is for WGSL output"),
        ("-o a.wgsl --report x/../a.spvasm", "overwrite an input"),
        ("-o a.wgsl --report ./a.wgsl", "where the output goes"),
        ("--to wgsl --report -", "where the output goes"),
        (
            "--to wgsl --out-dir out --report out/a.wgsl",
            "where the output goes",
        ),
        (
            "--to wgsl --out-dir out --report a.spvasm",
            "overwrite an input",
        ),
        ("-o a.wgsl --report .", "names a folder"),
        ("-o a.wgsl --report absent/", "names a folder"),
    ] {
        sandbox.fails(&format!("convert a.spvasm {flags}"), 2, &[cause]);
    }
    // The output is not written without its report.
    sandbox.fails(
        "convert a.spvasm -o a.wgsl --report absent/r.json",
        1,
        &["cannot write"],
    );
    assert_eq!(sandbox.files(""), ["a.spvasm"]);
    assert_eq!(sandbox.read("a.spvasm"), before);
    assert!(
        sandbox
            .prints("convert a.spvasm -o a.wgsl --report -")
            .starts_with('{')
    );
}

#[test]
fn each_choice_is_recorded_as_its_flag_takes_it() {
    let sandbox = Sandbox::new();
    sandbox.write("all.shir", ALL);
    let call = |flags: &str| format!("convert all.shir -o all.wgsl --report r.json {flags}");
    sandbox.succeeds(&call(
        "--storage-access declared --storage-format 2:1=r32float --drop-point-size \
         --push-constants immediate --sampler-offset 9 --bind 2=1",
    ));
    let choices = json!({
        "storage_access": ["declared"], "storage_format": ["2:1=r32float"], "drop_point_size": true,
        "push_constants": "immediate", "sampler_offset": 9, "bind": ["2=1"],
    });
    let found = &json_in(&sandbox, "r.json")["files"][0]["choices"];
    assert!(holds(found, &choices), "{found}");
    sandbox.fails(&call("--storage-format rgba8"), 2, &["rgba8unorm, "]);
    sandbox.fails(&call("--storage-access 0.1=used"), 2, &["SET:BINDING"]);
    sandbox.fails(
        "convert all.shir --drop-point-size",
        2,
        &["for WGSL output"],
    );
}

#[test]
fn views_of_one_buffer_are_one_resource_unless_the_map_names_one() {
    let sandbox = Sandbox::new();
    let views = include_str!("../../../tests/cases/wgsl/stored/words-alias-views.comp.shir");
    sandbox.write("views.shir", views);
    let resources = |flags: &str| {
        sandbox.succeeds(&format!(
            "convert views.shir -o views.wgsl --report views.json{flags}"
        ));
        let report = json_in(&sandbox, "views.json");
        report["files"][0]["entry_points"][0]["resources"]
            .as_array()
            .unwrap()
            .clone()
    };
    let merged = resources("");
    assert_eq!(merged.len(), 1);
    assert_eq!(merged[0]["merged"], serde_json::json!(["Quads", "Words"]));
    let apart = resources(" --bind Words=0:7");
    assert_eq!(apart[1]["to"]["binding"], 7);
    assert_eq!(apart[0]["merged"], serde_json::json!([]));
}
