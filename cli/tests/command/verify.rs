//! `shir verify`, and `shir convert --verify`.

use crate::{EXAMPLE, Sandbox};

/// Two entry points. One has a constant and a combined sampler.
const PIPELINE: &str = "shir 1
spirv 1.3
!Data = struct @Block { color: vec4<f32> @Offset(0) }
%data:ptr<StorageBuffer, !Data> = var @DescriptorSet(0) @Binding(0)
%picture:ptr<UniformConstant, sampled_image<image<f32, 2D, 0, 0, 0, 1, Unknown>>> = var @DescriptorSet(0) @Binding(1)
%uv:ptr<Input, vec2<f32>> = var @Location(0)
%out:ptr<Output, vec4<f32>> = var @Location(0)
%gain:f32 = spirv.spec_constant 2.0f @SpecId(0)
%shade = @fragment func():void { $B1: {
  %1:sampled_image<image<f32, 2D, 0, 0, 0, 1, Unknown>> = load %picture
  %2:vec2<f32> = load %uv
  %3:vec4<f32> = spirv.image_sample_implicit_lod %1, %2
  %4:vec4<f32> = spirv.vector_times_scalar %3, %gain
  store %out, %4
} }
%double = @compute @workgroup_size(1u, 1u, 1u) func():void { $B2: {
  %5:ptr<StorageBuffer, vec4<f32>> = access %data, 0u
  %6:vec4<f32> = load %5
  %7:vec4<f32> = spirv.f_add %6, %6
  store %5, %7
} }
";

/// It has an output, and never writes it.
const SILENT: &str = "shir 1
!Data = struct @Block { value: u32 @Offset(0) }
%data:ptr<StorageBuffer, !Data> = var @DescriptorSet(0) @Binding(0)
%main = @compute @workgroup_size(1u, 1u, 1u) func():void { $B1: {
  %to:ptr<StorageBuffer, u32> = access %data, 0u
  %n:u32 = load %to
  %never:bool = spirv.u_less_than %n, 0u
  if %never [t: $B2, f: $B3] {
    $B2: {
      store %to, 1u
      exit_if
    }
    $B3: { exit_if }
  }
} }";

/// Also holds `b.spvasm`, which counts its steps in threes.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let changed = EXAMPLE.replace("OpIAdd %u32 %steps %one", "OpIAdd %u32 %steps %three");
    assert_ne!(changed, EXAMPLE);
    sandbox.write("b.spvasm", changed);
    sandbox.write("p.shir", PIPELINE);
    sandbox
}

#[test]
fn agreement_comes_with_the_reach() {
    let sandbox = sandbox();
    sandbox.succeeds("convert a.spvasm -O -o small.spv");
    let said = sandbox.succeeds("verify a.spvasm small.spv").stdout;
    assert_eq!(said, sandbox.succeeds("verify a.spvasm small.spv").stdout);
    let said = String::from_utf8(said).unwrap();
    assert!(
        said.starts_with("\"main\" (compute): A and B agree on "),
        "{said}"
    );
    assert!(said.contains("reached 100% of A"), "{said}");
}

#[test]
fn a_difference_is_named() {
    let parts = [
        "A and B differ",
        "binding 0:0 (\"numbers\"), values[",
        "]: A gives",
    ];
    sandbox().fails("verify a.spvasm b.spvasm", 1, &parts);
}

#[test]
fn what_cannot_be_compared_fails() {
    let sandbox = sandbox();
    sandbox.write("silent.shir", SILENT);
    sandbox.write("empty.shir", "shir 1");
    sandbox.fails(
        "verify silent.shir silent.shir",
        1,
        &["could not be verified", "nothing was compared"],
    );
    sandbox.fails(
        "verify empty.shir empty.shir",
        1,
        &["neither shader has an entry point"],
    );
    sandbox.fails(
        "verify a.spvasm a.spvasm --entry other",
        1,
        &["named \"other\""],
    );
    sandbox.fails(
        "verify a.spvasm a.spvasm --spec 9=1",
        1,
        &["no specialization constant has the id 9"],
    );
    sandbox.fails("verify a.spvasm missing.spv", 1, &["missing.spv"]);
    sandbox.fails("verify - -", 2, &["only one"]);
}

#[test]
fn convert_allows_for_what_its_passes_are_meant_to_change() {
    let sandbox = sandbox();
    for (passes, entry_points) in [
        ("-O --pass strip-debug-info", 2),
        ("--entry double --pass remap-bindings=0:0=0:1", 1),
        ("--spec 0=3.5 -O", 2),
        ("--pass specialize --pass Remap_Bindings=0:0=0:1,0:1=0:0", 2),
        (
            "--pass split-combined-samplers --pass remap-bindings=+3 --pass keep-entry-point=shade",
            1,
        ),
    ] {
        let said = sandbox
            .succeeds(&format!("convert p.shir {passes} --verify -o out.spv"))
            .stderr;
        assert_eq!(
            said.matches("A and B agree").count(),
            entry_points,
            "{said}"
        );
        let unverified = sandbox.succeeds(&format!("convert p.shir {passes} --to spv"));
        assert_eq!(sandbox.read("out.spv"), unverified.stdout);
    }
    // `shir verify` is told of no such thing.
    sandbox.succeeds("convert p.shir --pass split-combined-samplers -o split.spv");
    sandbox.fails(
        "verify p.shir split.spv --entry shade",
        1,
        &["is one combined_image_sampler"],
    );
}

#[test]
fn convert_writes_nothing_that_it_could_not_verify() {
    let sandbox = sandbox();
    sandbox.write("in/silent.shir", SILENT);
    sandbox.write("in/good.spvasm", EXAMPLE);
    sandbox.write("old.spv", "kept");
    sandbox.fails(
        "convert in/silent.shir -O --verify -o old.spv",
        1,
        &["nothing was written"],
    );
    assert_eq!(sandbox.read("old.spv"), b"kept");
    sandbox.fails(
        "convert in -O --verify --to spv --out-dir out",
        1,
        &["silent.shir"],
    );
    assert_eq!(sandbox.files("out"), ["good.spv"]);
}

/// Runs the two calls that are printed, and checks that they give the two numbers that are reported.
#[cfg(unix)]
#[track_caller]
fn replay(sandbox: &Sandbox, arguments: &str, read: impl Fn(&str) -> f32) {
    let said = sandbox.run(&format!("verify {arguments} --save-inputs it's"), &[]);
    assert_eq!(said.status, Some(1));
    let calls = said
        .stderr
        .lines()
        .map(str::trim)
        .filter(|it| it.starts_with("shir "));
    assert_eq!(calls.clone().count(), 2, "{}", said.stderr);
    for (call, side) in calls.zip(["a", "b"]) {
        let output = sandbox.shell(call).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success() && errors.lines().all(|it| it.contains("\"addressed")),
            "{call}: {errors}"
        );
        let lead = format!("{} gives ", side.to_uppercase());
        let reported = said.stderr.split(&lead).nth(1).unwrap();
        let reported = reported.split([',', '\n']).next().unwrap();
        assert_eq!(
            read(side),
            reported.parse::<f32>().unwrap(),
            "{}",
            said.stderr
        );
    }
}

#[cfg(unix)]
fn number_in(sandbox: &Sandbox, file: &str, pointer: &str) -> f32 {
    let json: serde_json::Value = serde_json::from_slice(&sandbox.read(file)).unwrap();
    json.pointer(pointer).and_then(|it| it.as_f64()).unwrap() as f32
}

#[cfg(unix)]
#[test]
fn saved_buffers_run_again() {
    let sandbox = sandbox();
    sandbox.write("q.shir", PIPELINE.replace("f_add", "f_mul"));
    replay(&sandbox, "p.shir q.shir", |side| {
        number_in(&sandbox, &format!("it's/{side}-0-0.json"), "/color/0")
    });
}

#[cfg(unix)]
#[test]
fn saved_images_and_inputs_run_again() {
    let sandbox = sandbox();
    sandbox.write("q.shir", PIPELINE.replace("%3, %gain", "%3, 2.0f"));
    replay(&sandbox, "p.shir q.shir", |side| {
        number_in(&sandbox, &format!("it's/{side}.json"), "/0/0")
    });
}

#[cfg(unix)]
#[test]
fn saved_addresses_run_again() {
    let shader = "shir 1
        spirv 1.5
        memory_model PhysicalStorageBuffer64 GLSL450
        !Cell = struct @Block { value: f32 @Offset(0) }
        !Links = struct @Block { from: ptr<PhysicalStorageBuffer, !Cell> @Offset(0), to: ptr<PhysicalStorageBuffer, !Cell> @Offset(8) }
        %links:ptr<StorageBuffer, !Links> = var @DescriptorSet(0) @Binding(0)
        %main = @compute @workgroup_size(1u, 1u, 1u) func():void { $B1: {
          %1:!Links = load %links
          %2:ptr<PhysicalStorageBuffer, !Cell> = spirv.composite_extract %1, 0
          %3:ptr<PhysicalStorageBuffer, !Cell> = spirv.composite_extract %1, 1
          %4:ptr<PhysicalStorageBuffer, f32> = access %2, 0u
          %5:ptr<PhysicalStorageBuffer, f32> = access %3, 0u
          %6:f32 = load %4, Aligned, 4
          %7:f32 = sin %6
          store %5, %7, Aligned, 4
        } }";
    let sandbox = sandbox();
    sandbox.write("sin.shir", shader);
    sandbox.write("cos.shir", shader.replace("sin", "cos"));
    replay(&sandbox, "sin.shir cos.shir", |side| {
        let bytes = sandbox.read(&format!("it's/{side}-addressed01.bin"));
        f32::from_le_bytes(bytes[..4].try_into().unwrap())
    });
}
