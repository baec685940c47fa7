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

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    /// It is declared so, and read.
    ReadOnly,
    Writes,
}

/// A compute shader with storage buffers, each given as its name, its block, its binding and its use.
pub(crate) fn kernel(buffers: &[(&str, &str, u32, Use)]) -> String {
    let (mut variables, mut code) = (String::new(), String::new());
    for &(name, block, binding, how) in buffers {
        let access = if how == Use::ReadOnly {
            "@NonWritable"
        } else {
            ""
        };
        variables += &format!(
            "%{name}:ptr<StorageBuffer, !{block}> = var @DescriptorSet(0) @Binding({binding}) {access}\n"
        );
        code += &format!("%{name}_at:ptr<StorageBuffer, u32> = access %{name}, 0u\n");
        code += &match how {
            Use::ReadOnly => format!("%{name}_x:u32 = load %{name}_at\nstore %seen, %{name}_x\n"),
            Use::Writes => format!("store %{name}_at, 1u\n"),
        };
    }
    format!(
        "shir 1
        !Data = struct @Block {{ x: u32 @Offset(0) }}
        !Wide = struct @Block {{ x: u32 @Offset(0), y: u32 @Offset(4) }}
        %seen:ptr<Workgroup, u32> = var
        {variables}
        %main = @compute @workgroup_size(1u, 1u, 1u) func():void {{ $B1: {{
          {code}
        }} }}"
    )
}

/// Converts `in.shir`, and gives what is said, and the name, binding and access of each resource.
fn placed(sandbox: &Sandbox, flags: &str) -> (String, Vec<String>) {
    let said = sandbox.succeeds(&format!(
        "convert in.shir -o out.wgsl --report r.json{flags}"
    ));
    let report = json_in(sandbox, "r.json");
    let resources = report["files"][0]["entry_points"][0]["resources"].as_array();
    let show = |it: &Value| {
        let parts = [&it["name"], &it["to"]["binding"], &it["access"]];
        parts.map(Value::to_string).join(" ").replace('"', "")
    };
    (said.stderr, resources.unwrap().iter().map(show).collect())
}

#[test]
fn a_read_only_and_a_writable_register_are_merged_with_a_warning_or_parted_by_kind() {
    let sandbox = Sandbox::new();
    let buffers = [
        ("t0", "Data", 0, Use::ReadOnly),
        ("u0", "Data", 0, Use::Writes),
    ];
    sandbox.write("in.shir", kernel(&buffers));
    let (said, resources) = placed(&sandbox, "");
    assert!(
        said.contains("warning") && said.contains("--bind @readonly"),
        "{said}"
    );
    assert_eq!(resources, ["t0 0 read-write"]);
    let (said, resources) = placed(
        &sandbox,
        " --bind @readonly=+0,@storage=+300 --storage-access declared",
    );
    assert!(!said.contains("warning"), "{said}");
    assert_eq!(resources, ["t0 0 read-only", "u0 300 read-write"]);
}

#[test]
fn a_block_that_glslang_names_after_another_buffer_is_not_selected() {
    let sandbox = Sandbox::new();
    let buffers = [
        ("counts", "Data", 1, Use::Writes),
        ("sums", "Wide", 2, Use::Writes),
    ];
    let text = kernel(&buffers).replacen("{ x: u32", "{ \"@data\": u32", 1);
    sandbox.write("in.shir", text);
    assert_eq!(
        placed(&sandbox, " --bind Data=0:16,Wide=0:17").1,
        ["counts 1 read-write", "sums 17 read-write"]
    );
}

#[test]
fn a_rule_parts_only_the_views_that_it_places() {
    let sandbox = Sandbox::new();
    let buffers = [
        ("a", "Data", 0, Use::ReadOnly),
        ("b", "Data", 0, Use::Writes),
    ];
    sandbox.write("in.shir", kernel(&buffers));
    for map in [
        "0:3@readonly=0:20",
        "1@readonly=+16",
        "a@sampler=0:9",
        "0:0=0:0,@readonly=+16",
    ] {
        assert_eq!(
            placed(&sandbox, &format!(" --bind {map}")).1,
            ["a 0 read-write"],
            "{map}"
        );
    }
}

#[test]
fn a_pair_of_stages_is_warned_of_locations_that_differ() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in/vs_sky.shir",
        reader("vertex", "Uniform", "@Location(0)"),
    );
    let warnings = |decorations: &str| {
        let fragment = format!(
            "shir 1
            %in:ptr<Input, f32> = var {decorations}
            %out:ptr<Output, f32> = var @Location(0)
            %main = @fragment func():void {{ $B1: {{
              %1:f32 = load %in
              store %out, %1
            }} }}"
        );
        sandbox.write("in/fs_sky.shir", fragment);
        sandbox.succeeds("convert in --to wgsl --out-dir out --report r.json");
        json_in(&sandbox, "r.json")["warnings"].to_string()
    };
    assert_eq!(warnings("@Location(0)"), "[]");
    for (decorations, parts) in [
        ("@Location(0) @Flat", ["location 0", "f32 (flat); `--link`"]),
        (
            "@Location(0) @Centroid",
            ["(perspective, center)", "(perspective, centroid)"],
        ),
        ("@Location(3)", ["location 3", "vs_sky.shir gives nothing"]),
    ] {
        let said = warnings(decorations);
        assert!(parts.iter().all(|it| said.contains(it)), "{said}");
    }
}
