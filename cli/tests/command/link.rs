//! `shir convert --link` and `--flip-y`.

use serde_json::json;

use crate::Sandbox;
use crate::report::{Use, kernel};

fn with_stages() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "screen.spvasm",
        include_str!("../../../examples/screen.spvasm"),
    );
    sandbox.write(
        "rings.spvasm",
        include_str!("../../../examples/rings.spvasm"),
    );
    sandbox
}

fn report(sandbox: &Sandbox) -> serde_json::Value {
    let report: serde_json::Value = serde_json::from_slice(&sandbox.read("r.json")).unwrap();
    report["files"][0].clone()
}

#[test]
fn stages_get_the_same_names_in_any_order() {
    let sandbox = with_stages();
    for inputs in ["screen.spvasm rings.spvasm", "rings.spvasm screen.spvasm"] {
        sandbox.succeeds(&format!(
            "convert {inputs} --link -o a.wgsl --report r.json"
        ));
        let file = report(&sandbox);
        assert_eq!(file["inputs"].as_array().unwrap().len(), 2);
        for (index, (stage, name)) in [("vertex", "main"), ("fragment", "main_1")]
            .iter()
            .enumerate()
        {
            assert_eq!(file["entry_points"][index]["stage"], *stage);
            assert_eq!(file["entry_points"][index]["name"], *name);
        }
    }
}

#[test]
fn kernels_of_one_name_are_named_after_their_files() {
    let sandbox = Sandbox::new();
    sandbox.write("b.comp.spvasm", crate::EXAMPLE);
    let said = sandbox.succeeds("convert a.spvasm b.comp.spvasm --link -o a.wgsl --report r.json");
    assert!(
        said.stderr
            .contains(r#"b.comp.spvasm: GLCompute entry point "main" is now "main_b""#)
    );
    let entry = &report(&sandbox)["entry_points"][1];
    assert_eq!(
        [&entry["name"], &entry["original_name"]],
        ["main_b", "main"]
    );
    let kept = sandbox.prints("convert a.spvasm a.spvasm --link --entry main_a_2 -O");
    assert!(
        kept.contains("main_a_2") && kept.matches("func(").count() == 1,
        "{kept}"
    );
}

#[test]
fn a_named_constant_is_fixed_only_in_the_input_that_has_it() {
    let sandbox = Sandbox::new();
    for name in ["width", "step"] {
        let text = format!(
            "shir 1
            %{name}:u32 = spirv.spec_constant 8u @SpecId(0)
            %main = @compute @workgroup_size(1u, 1u, 1u) func():void {{ $B1: {{ }} }}"
        );
        sandbox.write(&format!("{name}.shir"), text);
    }
    let call = "convert width.shir step.shir --link --spec";
    let left = |spec| {
        sandbox
            .prints(&format!("{call} {spec}"))
            .matches("SpecId")
            .count()
    };
    assert_eq!([left("step=2"), left("0=2")], [1, 0]);
    sandbox.fails(&format!("{call} 1=2"), 1, &["no input has"]);
}

#[test]
fn verifying_covers_the_link_and_the_passes() {
    let sandbox = with_stages();
    let call = "convert screen.spvasm rings.spvasm --link -O --pass flip-y --verify -o a.spv";
    let said = sandbox.succeeds(call).stderr;
    assert_eq!(said.matches("A and B agree").count(), 4, "{said}");
}

#[test]
fn wrong_calls_and_stages_that_do_not_match_write_nothing() {
    let sandbox = with_stages();
    let moved = include_str!("../../../examples/screen.spvasm").replace("Location 0", "Location 1");
    sandbox.write("moved.spvasm", moved);
    let parts = ["location 0", "moved.spvasm", "rings.spvasm"];
    sandbox.fails(
        "convert moved.spvasm rings.spvasm --link -o out.wgsl",
        1,
        &parts,
    );
    sandbox.fails("convert a.spvasm . --link -o out.wgsl", 2, &["is a folder"]);
    sandbox.fails("convert - - --link -o out.wgsl", 2, &["only once"]);
    sandbox.fails(
        "convert a.spvasm --link --to spv --out-dir out",
        2,
        &["--link"],
    );
    sandbox.fails("convert a.spvasm rings.spvasm -o out.wgsl", 2, &["--link"]);
    assert!(sandbox.files(".").iter().all(|it| !it.starts_with("out")));
}

#[test]
fn flipping_changes_only_vertex_shaders_and_is_reported() {
    let sandbox = with_stages();
    for format in ["wgsl", "spvasm"] {
        for (input, changes) in [("screen", true), ("rings", false), ("a", false)] {
            let call = format!("convert {input}.spvasm --to {format}");
            let flipped = sandbox.prints(&format!("{call} --flip-y"));
            assert_eq!(flipped != sandbox.prints(&call), changes, "{call}");
        }
    }
    sandbox.succeeds("convert screen.spvasm --flip-y -o a.wgsl --report r.json");
    assert_eq!(report(&sandbox)["choices"]["flip_y"], true);
}

/// A stage that has only `name`, at 0:0, and gives the `%2` that `code` makes of it.
fn stage_with(stage: &str, name: &str, pointer: &str, code: &str) -> String {
    format!(
        "shir 1
        !Data = struct @Block {{ x: u32 @Offset(0) }}
        %{name}:ptr<{pointer}> = var @DescriptorSet(0) @Binding(0)
        %out:ptr<Output, u32> = var @Location(0)
        %main = @{stage} func():void {{ $B1: {{
          {code}
          store %out, %2
        }} }}"
    )
}

fn stage_with_texture(stage: &str, name: &str, dim: &str) -> String {
    let ty = format!("image<f32, {dim}, 0, 0, 0, 1, Unknown>");
    let code = format!("%1:{ty} = load %{name}\n%2:u32 = spirv.image_query_levels %1");
    stage_with(stage, name, &format!("UniformConstant, {ty}"), &code)
}

fn stage_with_buffer(stage: &str, name: &str, class: &str, more: &str) -> String {
    let code = format!("%1:ptr<{class}, u32> = access %{name}, 0u\n%2:u32 = load %1\n{more}");
    stage_with(stage, name, &format!("{class}, !Data"), &code)
}

#[test]
fn the_map_parts_registers_that_meet_across_stages() {
    let sandbox = Sandbox::new();
    let camera = stage_with_buffer("vertex", "camera", "Uniform", "");
    sandbox.write("sky.vert.shir", camera);
    sandbox.write(
        "sky.frag.shir",
        stage_with_texture("fragment", "albedo", "2D"),
    );
    let call = "convert sky.vert.shir sky.frag.shir";
    let parts = [
        "@group(0) @binding(0)",
        r#"uniform buffer "camera""#,
        r#"texture "albedo""#,
        "--bind @uniform=+200",
    ];
    sandbox.fails(&format!("{call} --link -o out.wgsl"), 1, &parts);
    sandbox.fails(&format!("{call} --link -o out.spv"), 1, &["binding 0:0"]);
    let apart = sandbox.succeeds(&format!("{call} --to wgsl --out-dir web --report r.json"));
    assert!(
        parts.iter().all(|it| apart.stderr.contains(it)),
        "{}",
        apart.stderr
    );

    let linked = sandbox.prints(&format!("{call} --link --to wgsl --bind @uniform=+200"));
    assert!(
        linked.contains("@binding(200) var<uniform> camera"),
        "{linked}"
    );
}

#[test]
fn stages_that_share_no_layout_are_refused() {
    let sandbox = Sandbox::new();
    let reads = stage_with_buffer("vertex", "cells", "StorageBuffer", "");
    let writes = stage_with_buffer("fragment", "cells", "StorageBuffer", "store %1, 1u");
    sandbox.write("reads.shir", reads);
    sandbox.write("writes.shir", writes);
    sandbox.write("cube.shir", stage_with_texture("vertex", "sky", "Cube"));
    sandbox.write("flat.shir", stage_with_texture("vertex", "height", "2D"));
    sandbox.write("paint.shir", stage_with_texture("fragment", "albedo", "2D"));
    let link = |inputs| format!("convert {inputs} --link --to wgsl");
    sandbox.fails(
        &link("reads.shir writes.shir"),
        1,
        &["read-only and writable"],
    );
    sandbox.fails(&link("cube.shir paint.shir"), 1, &["cube", "2d"]);
    sandbox.succeeds(&link("cube.shir flat.shir paint.shir"));
}

#[test]
fn a_name_that_linking_loses_is_told_and_one_that_a_rule_uses_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("a.shir", stage_with_texture("vertex", "heights", "2D"));
    sandbox.write("b.shir", stage_with_texture("fragment", "albedo", "2D"));
    let call = "convert a.shir b.shir --link -o out.wgsl --report r.json";
    let resource = |entry: usize| report(&sandbox)["entry_points"][entry]["resources"][0].clone();
    let said = sandbox.succeeds(call).stderr;
    assert!(
        said.contains(r#"b.shir: "albedo" is now "heights""#),
        "{said}"
    );
    assert_eq!(resource(1)["merged"], json!(["heights", "albedo"]));
    sandbox.succeeds(&format!("{call} --bind other=0:7"));
    assert_eq!(resource(1)["name"], "heights");
    for (name, bindings) in [("heights", [7, 0]), ("albedo", [0, 7])] {
        sandbox.succeeds(&format!("{call} --bind {name}=0:7"));
        assert_eq!(
            [0, 1].map(|it| resource(it)["to"]["binding"].clone()),
            bindings
        );
    }
}

#[test]
fn only_its_own_pipeline_makes_a_texture_one_of_depths() {
    let sandbox = Sandbox::new();
    let ty = "sampled_image<image<f32, 2D, 0, 0, 0, 1, Unknown>>";
    let stage = |stage, name: &str, code: &str| {
        let code = format!("%1:{ty} = load %{name}\n{code}\n%2:u32 = bitcast<u32> %3");
        stage_with(stage, name, &format!("UniformConstant, {ty}"), &code)
    };
    let samples = "%4:vec4<f32> = spirv.image_sample_explicit_lod %1, null<vec2<f32>>, Lod, 0.0f
                   %3:f32 = spirv.composite_extract %4, 0";
    let compares = "%3:f32 = spirv.image_sample_dref_implicit_lod %1, null<vec2<f32>>, 0.5f";
    sandbox.write("terrain.shir", stage("vertex", "heights", samples));
    sandbox.write("fog.shir", stage("vertex", "shadow", samples));
    sandbox.write("mesh.shir", stage("fragment", "shadow", compares));
    let kind = |inputs: &str| {
        sandbox.succeeds(&format!(
            "convert {inputs} --link -o out.wgsl --report r.json"
        ));
        report(&sandbox)["entry_points"][0]["resources"][0]["kind"].clone()
    };
    let parted = "--bind @comparison=+550";
    assert_eq!(
        kind(&format!("terrain.shir mesh.shir {parted}")),
        "depth-texture"
    );
    assert_eq!(kind("terrain.shir mesh.shir --bind shadow=1:0"), "texture");
    assert_eq!(
        kind(&format!("terrain.shir fog.shir mesh.shir {parted}")),
        "texture"
    );
    assert_eq!(
        kind(&format!("fog.shir terrain.shir mesh.shir {parted}")),
        "depth-texture"
    );
}

#[test]
fn both_stages_may_read_what_a_kernel_writes() {
    let sandbox = Sandbox::new();
    for stage in ["vertex", "fragment"] {
        let text = stage_with_buffer(stage, "cells", "StorageBuffer", "");
        sandbox.write(&format!("{stage}.shir"), text);
    }
    sandbox.write("kernel.shir", kernel(&[("cells", "Data", 0, Use::Writes)]));
    for flags in ["", " --storage-access declared"] {
        sandbox.succeeds(&format!(
            "convert vertex.shir fragment.shir kernel.shir --link -o out.wgsl --report r.json{flags}"
        ));
        let file = report(&sandbox);
        let access = [0, 1, 2].map(|it| &file["entry_points"][it]["resources"][0]["access"]);
        assert_eq!(access, ["read-only", "read-only", "read-write"]);
    }
    let call = "convert vertex.shir fragment.shir kernel.shir --link -o out.wgsl";
    let vertex = stage_with_buffer("vertex", "cells", "StorageBuffer", "");
    sandbox.write(
        "vertex.shir",
        vertex.replace("@Binding(0)", "@Binding(0) @NonWritable"),
    );
    sandbox.succeeds(call);

    // This call cannot be inlined, so the fragment shader keeps the kernel's variable throughout.
    let looping = "loop [b: $B2, c: $B3] {
          $B2: { continue }
          $B3: { %4:bool = call %is_done
                 break_if %4 exit_loop() next_iteration() }
        }";
    let callee = "
        %is_done = func():bool { $B1: {
          %5:ptr<StorageBuffer, u32> = access %cells, 0u
          %6:u32 = load %5
          %7:bool = spirv.i_equal %6, 0u
          if %7 [t: $B2, f: $B3] {
            $B2: { discard
                   unreachable }
            $B3: { exit_if }
          }
          ret true
        } }";
    let fragment = stage_with_buffer("fragment", "cells", "StorageBuffer", looping);
    sandbox.write("fragment.shir", fragment + callee);
    sandbox.fails(call, 1, &["read-only and writable"]);
}

#[test]
fn linked_kernels_keep_their_own_views_and_access() {
    let sandbox = Sandbox::new();
    let views =
        |[a, b]: [&'static str; 2], how| kernel(&[(a, "Data", 0, how), (b, "Wide", 0, how)]);
    sandbox.write("reads.shir", views(["a", "b"], Use::ReadOnly));
    sandbox.write("writes.shir", views(["c", "d"], Use::Writes));
    sandbox.succeeds(
        "convert reads.shir writes.shir --link -o out.wgsl --report r.json --storage-access declared",
    );
    let file = report(&sandbox);
    let [reads, writes] = [0, 1].map(|it| &file["entry_points"][it]["resources"][0]);
    assert_eq!(
        [&reads["merged"], &writes["merged"]],
        [&json!(["a", "b"]), &json!(["c", "d"])]
    );
    assert_eq!(
        [&reads["access"], &reads["declared_access"]],
        ["read-only"; 2]
    );
    assert_eq!(writes["access"], "read-write");
}
