//! What a caller is told, beside the text. `cargo xtask regress` has Dawn judge the text itself.

use ir_core::Module;
use wgsl_writer::{Binding, Change, ErrorKind, Options, PushConstants, Reason, write, write_with};

fn module(text: &str) -> Module {
    let module = ir_core::parse(&format!("shir 1\n{text}")).unwrap_or_else(|it| panic!("{it}"));
    ir_core::validate(&module).unwrap_or_else(|it| panic!("{it}"));
    module
}

fn tinted() -> Module {
    module(
        "!Push = struct @Block { uv: vec2<f32> @Offset(0) }
         %push:ptr<PushConstant, !Push> = var
         %photo:ptr<UniformConstant, sampled_image<image<f32, 2D, 0, 0, 0, 1, Unknown>>> = var @DescriptorSet(1) @Binding(2)
         %color:ptr<Output, vec4<f32>> = var @Location(0)
         %loop = @fragment func():void { $B1: {
           %1:ptr<PushConstant, vec2<f32>> = access %push, 0u
           %2:vec2<f32> = load %1
           %3:sampled_image<image<f32, 2D, 0, 0, 0, 1, Unknown>> = load %photo
           %4:vec4<f32> = spirv.image_sample_implicit_lod %3, %2
           store %color, %4
         } }",
    )
}

/// Where the report puts the resource that it lists for `why`, which the text must agree with.
fn place(options: &Options, why: Reason) -> Option<(u32, u32)> {
    let output = write_with(&tinted(), options).unwrap();
    let to: Binding = output.report().iter().find_map(|change| match change {
        Change::Binding { to, reason, .. } if *reason == Some(why) => Some(*to),
        _ => None,
    })?;
    assert!(output.text().contains(&to.to_string()), "{}", output.text());
    Some((to.group, to.binding))
}

#[test]
fn a_combined_sampler_is_reported_at_its_offset() {
    let options = Options::default();
    assert_eq!(place(&options, Reason::Sampler), Some((1, 502)));
    let options = options.with_sampler_offset(16);
    assert_eq!(place(&options, Reason::Sampler), Some((1, 18)));
}

#[test]
fn push_constants_go_where_the_caller_says() {
    let at = |group, binding| PushConstants::UniformAt { group, binding };
    let options = |choice| Options::default().with_push_constants(choice);
    for (choice, right) in [
        (PushConstants::Uniform, Some((0, 999))),
        (at(3, 0), Some((3, 0))),
        (PushConstants::Immediate, None),
    ] {
        assert_eq!(place(&options(choice), Reason::PushConstants), right);
    }
    let immediate = write_with(&tinted(), &options(PushConstants::Immediate)).unwrap();
    assert!(immediate.text().contains("var<immediate>"));
    assert!(write_with(&tinted(), &options(at(1, 2))).is_err());
}

#[test]
fn an_entry_point_that_is_a_keyword_is_renamed_and_reported() {
    let output = write(&tinted()).unwrap();
    let renamed = output.report().iter().find_map(|change| match change {
        Change::EntryPoint { from, to, .. } if from == "loop" => Some(to),
        _ => None,
    });
    let name = renamed.unwrap();
    assert!(name != "loop" && output.text().contains(&format!("fn {name}(")));
}

#[test]
fn a_feature_is_refused_only_where_it_is_used() {
    let with_body = |body: &str| {
        write(&module(&format!(
            "!Data = struct @Block {{ wide: f64 @Offset(0) }}
             %data:ptr<StorageBuffer, !Data> = var @DescriptorSet(0) @Binding(0)
             %widen = @compute @workgroup_size(1u, 1u, 1u) func():void {{ $B1: {{
               {body}
             }} }}"
        )))
    };
    assert!(with_body("ret").unwrap().text().contains("fn widen("));
    let error = with_body("%1:ptr<StorageBuffer, f64> = access %data, 0u\nstore %1, 0.1f64");
    let error = error.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert_eq!(error.feature(), "64-bit floats");
    assert!(error.to_string().contains(" ("), "{error}");
}

#[test]
fn a_name_cannot_break_out_of_its_place() {
    let output = write(&module(
        r#"%x:ptr<Private, u32> = var @name("x: u32; } fn injected() { /*\n")
           %main = @compute @workgroup_size(1u, 1u, 1u) func():void { $B1: {
             store %x, 1u
           } }"#,
    ));
    let text = output.unwrap().into_text();
    assert_eq!(text.matches("fn ").count(), 1, "{text}");
    assert!(!text.contains("/*"), "{text}");
}

#[test]
fn a_struct_with_only_some_offsets_is_refused() {
    let output = write(&module(
        "!Data = struct @Block { a: vec4<f32> @Offset(0), b: vec4<f32>, c: f32 @Offset(4) }
         %data:ptr<StorageBuffer, !Data> = var @DescriptorSet(0) @Binding(0)
         %main = @compute @workgroup_size(1u, 1u, 1u) func():void { $B1: {
           %1:ptr<StorageBuffer, f32> = access %data, 0u, 1u
           store %1, 1.0f
         } }",
    ));
    assert!(output.unwrap_err().feature().contains("only some members"));
}
