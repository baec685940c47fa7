//! A refusal or warning of the WGSL writer names the flag that mends it, and that flag does.

use crate::Sandbox;

/// A compute shader with a buffer of words, more declarations, and a body.
fn shader(declarations: &str, body: &str) -> String {
    format!(
        "shir 1
        !Words = runtime_array<u32> @ArrayStride(4)
        !Data = struct @Block {{ words: !Words @Offset(0) }}
        %data:ptr<StorageBuffer, !Data> = var @DescriptorSet(0) @Binding(0)
        {declarations}
        %main = @compute @workgroup_size(1u, 1u, 1u) func():void {{ $top: {{
          %out:ptr<StorageBuffer, u32> = access %data, 0u, 0u
          {body}
        }} }}"
    )
}

/// The command says `named` with the flags `before`, and no longer with `after`.
#[track_caller]
fn is_mended(text: &str, before: &str, named: &str, after: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("b.shir", text);
    let said = sandbox
        .run(&format!("convert b.shir --to wgsl {before}"), &[])
        .stderr;
    assert!(said.contains(named), "no {named:?} in\n{said}");
    let said = sandbox
        .succeeds(&format!("convert b.shir --to wgsl {after}"))
        .stderr;
    assert!(!said.contains("warning"), "{said}");
}

const DOUBLE: &str = "%word:u32 = load %out
    %wide:f64 = spirv.convert_u_to_f %word
    %cut:u32 = spirv.convert_f_to_u %wide
    store %out, %cut";

fn under(condition: &str, body: &str) -> String {
    format!(
        "if {condition} [t: $yes, f: $no] {{\n$yes: {{\n{body}\nexit_if\n}}\n$no: {{\nexit_if\n}}\n}}"
    )
}

#[test]
fn another_entry_point_converts() {
    let stage =
        "entry_point Geometry %other \"other\" []\n%other = func():void { $top: {\nret\n} }";
    is_mended(&shader(stage, ""), "", "with `--entry`", "--entry main");
    let sound = "%other = @fragment func():void { $top: {\nret\n} }";
    is_mended(
        &shader(sound, DOUBLE),
        "",
        "with `--entry` and \"other\"",
        "--entry other",
    );
}

#[test]
fn code_that_cannot_run_goes_with_optimization_or_specialization() {
    is_mended(
        &shader("", &under("false", DOUBLE)),
        "",
        "converts with `-O`",
        "-O",
    );
    let text = shader(
        "%exact:bool = spirv.spec_constant_false @SpecId(0)",
        &under("%exact", DOUBLE),
    );
    is_mended(
        &text,
        "",
        "converts with `--pass specialize -O`",
        "--pass specialize -O",
    );
}

#[test]
fn a_refusal_that_nothing_mends_names_no_flag() {
    let sandbox = Sandbox::new();
    sandbox.write("b.shir", shader("", DOUBLE));
    let said = sandbox.run("convert b.shir --to wgsl", &[]).stderr;
    assert!(
        said.contains("64-bit floats") && !said.contains('`'),
        "{said}"
    );
}

/// Samples a texture twice in a loop, in which `%i` counts the trips.
fn in_a_loop(sample: &str) -> String {
    let texture = "!Photo = sampled_image<image<f32, 2D, 0, 0, 0, 1, Unknown>>
        %photo:ptr<UniformConstant, !Photo> = var @DescriptorSet(0) @Binding(1)";
    let body = format!(
        "%counter:ptr<Function, i32> = var 0i
        loop [b: $body, c: $next] {{
          $body: {{
            %i:i32 = load %counter
            %done:bool = spirv.i_equal %i, 2i
            branch_if %done exit_loop
            %both:!Photo = load %photo
            {sample}
            %red:f32 = spirv.composite_extract %texel, 0
            %bits:u32 = spirv.convert_f_to_u %red
            store %out, %bits
            %more:i32 = spirv.add<i32> %i, 1i
            store %counter, %more
            continue
          }}
          $next: {{
            next_iteration
          }}
        }}"
    );
    shader(texture, &body)
}

#[test]
fn unrolling_makes_constants() {
    let flags = "-O --pass unroll -O";
    let gather = "%texel:vec4<f32> = spirv.image_gather %both, vec2<f32>(0.5f, 0.5f), %i";
    is_mended(
        &in_a_loop(gather),
        "",
        &format!("converts with `{flags}`"),
        flags,
    );
    let offset = "%by:vec2<i32> = spirv.composite_construct %i, %i
        %texel:vec4<f32> = spirv.image_sample_explicit_lod %both, vec2<f32>(0.5f, 0.5f), Lod|Offset, 1.0f, %by";
    is_mended(&in_a_loop(offset), "", &format!("`{flags}` makes"), flags);
}

#[test]
fn a_specialization_constant_is_fixed() {
    let length = "%length:u32 = spirv.spec_constant 4u @SpecId(3)
        %table:ptr<Private, array<u32, %length>> = var";
    let read =
        "%first:ptr<Private, u32> = access %table, 0u\n%word:u32 = load %first\nstore %out, %word";
    is_mended(&shader(length, read), "", "with `--spec`", "--spec 3=8");
    let twins =
        "%a:u32 = spirv.spec_constant 4u @SpecId(3)\n%b:u32 = spirv.spec_constant 5u @SpecId(3)";
    let sum = "%sum:u32 = spirv.add<u32> %a, %b\nstore %out, %sum";
    is_mended(&shader(twins, sum), "", "`--spec` fixes", "--spec 3=8");
}

#[test]
fn push_constants_go_elsewhere() {
    let block = |members: &str| {
        let declarations = format!(
            "!Table = array<vec4<u32>, 4090u> @ArrayStride(16)
            !Push = struct @Block {{ first: u32 @Offset(0), {members} }}
            %push:ptr<PushConstant, !Push> = var"
        );
        let read = "%first:ptr<PushConstant, u32> = access %push, 0u\n%word:u32 = load %first\nstore %out, %word";
        shader(&declarations, read)
    };
    let (before, after) = ("--push-constants immediate", "--push-constants 1:0");
    let far = block("far: u32 @Offset(128)");
    is_mended(&far, before, "`--push-constants GROUP:BINDING`", after);
    is_mended(&far, "--push-constants 0:0", "`--push-constants`", after);
    let long = block("a: !Table @Offset(16), b: !Table @Offset(65536)");
    is_mended(&long, before, "`--push-constants GROUP:BINDING`", after);
}

#[test]
fn what_only_naga_refuses_names_the_other_target() {
    let far = "!Far = struct @Block { near: u32 @Offset(0), far: u32 @Offset(2147483664) }
        %far:ptr<StorageBuffer, !Far> = var @DescriptorSet(0) @Binding(1)";
    let text = shader(
        far,
        "%end:ptr<StorageBuffer, u32> = access %far, 1u\nstore %end, 1u",
    );
    is_mended(
        &text,
        "--target wgpu",
        "`--target webgpu`",
        "--target webgpu",
    );

    let lane = "%height:u32 = spirv.spec_constant 4u @SpecId(0)
        %size:vec3<u32> = spirv.spec_constant_composite 8u, %height, 1u @BuiltIn(WorkgroupSize)
        %lane:ptr<Input, u32> = var @BuiltIn(SubgroupLocalInvocationId)";
    let text = shader(lane, "%word:u32 = load %lane\nstore %out, %word");
    is_mended(
        &text,
        "--target wgpu",
        "fix the size with `--spec`",
        "--target wgpu --spec 0=2",
    );
}

#[test]
fn a_target_belongs_to_its_language() {
    let sandbox = Sandbox::new();
    sandbox.fails(
        "convert a.spvasm -o a.wgsl --target sm6.6",
        2,
        &["`webgpu` or `wgpu`"],
    );
    sandbox.fails(
        "convert a.spvasm -o a.spv --target wgpu",
        2,
        &["for WGSL output"],
    );
    sandbox.succeeds("convert a.spvasm -o a.wgsl --target wgpu --report a.json");
    let report = String::from_utf8(sandbox.read("a.json")).unwrap();
    assert!(report.contains(r#""target": "wgpu""#), "{report}");
}
