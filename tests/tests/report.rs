//! What the report says of a module, and the choices for storage resources and points.

use wgsl_writer::report::webgpu::{
    BindingType, BufferType, PipelineLayout, SampleType, SamplerType,
};
use wgsl_writer::report::{Access, EntryPoint, FormatOrigin, Number, Report, Resource};
use wgsl_writer::{Binding, Error, Options, Output, PushConstants, StorageAccess, StorageFormat};

const TEXTURE: &str = "image<f32, 2D, 0, 0, 0, 1, Unknown>";
const ORIGIN: &str = "vec2<i32>(0i, 0i)";
const COMPUTE: &str = "@compute @workgroup_size(1u, 1u, 1u)";

fn convert(text: &str, options: Options) -> Result<Output, Error> {
    let module = ir_core::parse(&format!("shir 1\n{text}")).unwrap();
    ir_core::validate(&module).unwrap();
    let plain = wgsl_writer::write_with(&module, &options)?;
    let output = wgsl_writer::write_with(&module, &options.with_report(true))?;
    assert!(plain.pipeline_report().is_none() && plain.text() == output.text());
    tests::wgsl::naga_accepts(output.text()).unwrap();
    Ok(output)
}

fn report_with(text: &str, options: Options) -> Report {
    convert(text, options)
        .unwrap()
        .pipeline_report()
        .unwrap()
        .clone()
}

fn report(text: &str) -> Report {
    report_with(text, Options::default())
}

fn resource<'a>(entry: &'a EntryPoint, name: &str) -> &'a Resource {
    let found = entry.resources.iter().find(|it| it.name == name);
    found.unwrap_or_else(|| panic!("no {name} in {entry:#?}"))
}

fn bound<'a>(entry: &'a EntryPoint, name: &str) -> &'a BindingType {
    &resource(entry, name).layout.as_ref().unwrap().ty
}

fn warns(report: &Report, words: &str) -> bool {
    report
        .warnings
        .iter()
        .any(|it| it.message().contains(words))
}

fn declared(which: &str) -> Options {
    Options::default().with_storage_access(which.parse().unwrap(), StorageAccess::Declared)
}

fn formats(rules: &[(&str, &str)]) -> Options {
    rules
        .iter()
        .fold(Options::default(), |options, (which, name)| {
            options.with_storage_format(which.parse().unwrap(), StorageFormat::named(name).unwrap())
        })
}

#[test]
fn pairs_are_followed_through_calls_and_decide_the_layout() {
    let handle = |name, ty, at| {
        format!("%{name}:ptr<UniformConstant, {ty}> = var @DescriptorSet(0) @Binding({at})\n")
    };
    let names = ["albedo", "normal", "exact", "depth"];
    let textures = String::from_iter((0..).zip(names).map(|(at, it)| handle(it, TEXTURE, at)));
    let names = ["soft", "hard", "near", "less"];
    let samplers = String::from_iter((4..).zip(names).map(|(at, it)| handle(it, "sampler", at)));
    let report = report(&format!(
        "{textures}{samplers}
        %tap = func(%t:ptr<UniformConstant, {TEXTURE}>, %s:ptr<UniformConstant, sampler>):void {{ $B1: {{
          %1:{TEXTURE} = load %t
          %2:sampler = load %s
          %3:sampled_image<{TEXTURE}> = spirv.sampled_image %1, %2
          %4:vec4<f32> = spirv.image_sample_implicit_lod %3, vec2<f32>(0.0f, 0.0f)
        }} }}
        %softly = func(%u:ptr<UniformConstant, {TEXTURE}>):void {{ $B2: {{
          %5:void = call %tap, %u, %soft
        }} }}
        %main = @fragment func():void {{ $B3: {{
          %6:void = call %softly, %albedo
          %7:void = call %tap, %normal, %hard
          %8:{TEXTURE} = load %exact
          %9:vec4<f32> = spirv.image_fetch %8, {ORIGIN}
          %10:{TEXTURE} = load %depth
          %11:sampler = load %less
          %12:sampled_image<{TEXTURE}> = spirv.sampled_image %10, %11
          %13:f32 = spirv.image_sample_dref_implicit_lod %12, vec2<f32>(0.0f, 0.0f), 0.5f
          %14:sampler = load %near
          %15:sampled_image<{TEXTURE}> = spirv.sampled_image %10, %14
          %16:vec4<f32> = spirv.image_sample_implicit_lod %15, vec2<f32>(0.0f, 0.0f)
        }} }}"
    ));
    let main = &report.entry_points[0];
    let pairs = Vec::from_iter(
        main.sampled_pairs
            .iter()
            .map(|it| (&*it.texture, &*it.sampler)),
    );
    assert_eq!(
        pairs,
        [
            ("albedo", "soft"),
            ("normal", "hard"),
            ("depth", "near"),
            ("depth", "less")
        ]
    );
    for (name, ty) in [
        ("albedo", SampleType::Float),
        ("exact", SampleType::UnfilterableFloat),
        ("depth", SampleType::Depth),
    ] {
        assert!(
            matches!(bound(main, name), BindingType::Texture(it) if it.sample_type == ty),
            "{name}"
        );
    }
    for (name, ty) in [
        ("soft", SamplerType::Filtering),
        ("near", SamplerType::NonFiltering),
        ("less", SamplerType::Comparison),
    ] {
        assert!(
            matches!(bound(main, name), BindingType::Sampler(it) if it.ty == ty),
            "{name}"
        );
    }
}

/// It reads a buffer and an image that it may write, and a buffer that it may not.
fn only_reads(stage: &str, format: &str) -> String {
    let image = format!("image<f32, 2D, 0, 0, 0, 2, {format}>");
    format!(
        "!Open = struct @Block {{ x: f32 @Offset(0) }}
        !Shut = struct @Block {{ x: f32 @Offset(0) @NonWritable }}
        %state:ptr<StorageBuffer, !Open> = var @DescriptorSet(0) @Binding(0)
        %table:ptr<StorageBuffer, !Shut> = var @DescriptorSet(0) @Binding(1)
        %field:ptr<UniformConstant, {image}> = var @DescriptorSet(0) @Binding(2)
        %sum:ptr<Private, f32> = var
        %texel:ptr<Private, vec4<f32>> = var
        %look = func(%at:ptr<UniformConstant, {image}>):void {{ $B1: {{
          %1:{image} = load %at
          %2:vec4<f32> = spirv.image_read %1, {ORIGIN}
          store %texel, %2
        }} }}
        %main = {stage} func():void {{ $B2: {{
          %3:ptr<StorageBuffer, f32> = access %state, 0u
          %4:f32 = load %3
          %5:ptr<StorageBuffer, f32> = access %table, 0u
          %6:f32 = load %5
          %7:f32 = spirv.f_add %4, %6
          store %sum, %7
          %8:void = call %look, %field
        }} }}"
    )
}

#[test]
fn access_is_narrowed_unless_the_declared_one_is_chosen_and_allowed() {
    let access = |report: &Report| {
        let of = |name| resource(&report.entry_points[0], name);
        ["state", "table", "field"]
            .map(of)
            .map(|it| (it.access.unwrap(), it.narrowed))
    };
    let (narrowed, read, both) = (
        (Access::ReadOnly, true),
        (Access::ReadOnly, false),
        (Access::ReadWrite, false),
    );
    let kernel = only_reads(COMPUTE, "R32f");
    assert_eq!(access(&report(&kernel)), [narrowed, read, narrowed]);
    assert_eq!(
        access(&report_with(&kernel, declared(""))),
        [both, read, both]
    );
    assert_eq!(
        access(&report_with(&kernel, declared("Open"))),
        [both, read, narrowed]
    );
    let except = declared("").with_storage_access("0:0".parse().unwrap(), StorageAccess::Used);
    assert_eq!(
        access(&report_with(&kernel, except)),
        [narrowed, read, both]
    );

    let vertex = report_with(&only_reads("@vertex", "R32f"), declared(""));
    assert_eq!(access(&vertex), [narrowed, read, narrowed]);
    assert!(warns(&vertex, "a vertex shader uses stays read-only"));
    let pairs = report_with(&only_reads(COMPUTE, "Rg32f"), declared(""));
    assert_eq!(access(&pairs), [both, read, narrowed]);
    assert!(warns(&pairs, "keeps the access that is used"));
    let bytes = report_with(&only_reads(COMPUTE, "Rgba8"), declared(""));
    assert!(
        bytes
            .device
            .unwrap()
            .required_features
            .contains("texture-formats-tier2")
    );
}

#[test]
fn an_image_with_no_format_takes_one_that_fits_its_texels() {
    let kernel = only_reads(COMPUTE, "Unknown");
    let format = |text: &str, rules: &[(&str, &str)]| {
        let report = report_with(text, formats(rules));
        let main = &report.entry_points[0];
        let BindingType::StorageTexture(layout) = bound(main, "field") else {
            panic!("it is a storage texture");
        };
        (
            layout.format.clone(),
            resource(main, "field").format_origin.unwrap(),
            report.warnings.len(),
        )
    };
    let chosen = |name: &str| (name.to_owned(), FormatOrigin::Chosen, 0);
    assert_eq!(
        format(&kernel, &[("other", "r8unorm")]),
        ("rgba32float".into(), FormatOrigin::Guessed, 1)
    );
    assert_eq!(
        format(&kernel, &[("", "r32uint"), ("", "rgba8unorm")]),
        chosen("rgba8unorm")
    );
    assert_eq!(
        format(&kernel, &[("", "rgba8unorm"), ("field", "r16float")]),
        chosen("r16float")
    );
    let fixed = only_reads(COMPUTE, "R32f");
    assert_eq!(
        format(&fixed, &[("0:2", "r8unorm")]),
        ("r32float".into(), FormatOrigin::Declared, 1)
    );
    for (rule, cause) in [
        (("", "r32uint"), "--storage-format"),
        (("0:2", "r32sint"), "--storage-format"),
        (("", "bgra8unorm"), "that is read"),
        (("", "bgra8unorm"), "like rgba32float with --storage-format"),
    ] {
        let refusal = convert(&kernel, formats(&[rule])).unwrap_err();
        assert!(refusal.to_string().contains(cause), "{refusal}");
    }
}

/// `writer` adds to a counter and stores a texel. It and a vertex shader share a function that reads both.
fn shared_with_vertices(writer: &str) -> String {
    let image = "image<u32, 2D, 0, 0, 0, 2, R32ui>";
    format!(
        "!Count = struct @Block {{ n: u32 @Offset(0) }}
        %count:ptr<StorageBuffer, !Count> = var @DescriptorSet(0) @Binding(0)
        %map:ptr<UniformConstant, {image}> = var @DescriptorSet(0) @Binding(1)
        %seen:ptr<Output, u32> = var @Location(0)
        %peek = func():u32 {{ $B1: {{
          %1:ptr<StorageBuffer, u32> = access %count, 0u
          %2:u32 = spirv.atomic_load %1, 1u, 0u
          %3:{image} = load %map
          %4:vec4<u32> = spirv.image_read %3, {ORIGIN}
          ret %2
        }} }}
        %total = func():u32 {{ $B2: {{
          %5:u32 = call %peek
          ret %5
        }} }}
        %add = {writer} func():void {{ $B3: {{
          %6:u32 = call %total
          %7:ptr<StorageBuffer, u32> = access %count, 0u
          %8:u32 = spirv.atomic_i_add %7, 1u, 0u, %6
          %9:{image} = load %map
          spirv.image_write %9, {ORIGIN}, vec4<u32>(1u, 1u, 1u, 1u)
        }} }}
        %show = @vertex func():void {{ $B4: {{
          %10:u32 = call %total
          store %seen, %10
        }} }}"
    )
}

#[test]
fn a_vertex_shader_reads_what_another_entry_point_writes() {
    let apart = report(&shared_with_vertices(COMPUTE));
    let [add, show] = &apart.entry_points[..] else {
        panic!("there are two");
    };
    assert!(matches!(bound(add, "count"), BindingType::Buffer(it) if it.ty == BufferType::Storage));
    assert!(
        matches!(bound(show, "count_read"), BindingType::Buffer(it) if it.ty == BufferType::ReadOnlyStorage)
    );
    for (written, read) in add.resources.iter().zip(&show.resources) {
        assert_eq!(
            (written.to, &written.original_name),
            (read.to, &read.original_name)
        );
        assert_eq!(
            (written.access, read.access),
            (Some(Access::ReadWrite), Some(Access::ReadOnly))
        );
    }
    assert_eq!(
        (show.resources.len(), &apart.render_layout),
        (2, &show.layout)
    );

    let together = report(&shared_with_vertices("@fragment"));
    assert!(warns(&together, "cannot have the two in one pipeline"));
    let at = [0, 1].map(|binding| Binding { group: 0, binding });
    assert_eq!(together.render_layout.unwrap().conflicts, at);

    let refusal = convert(&shared_with_vertices("@vertex"), Options::default()).unwrap_err();
    assert_eq!(
        refusal.feature(),
        "a vertex shader that uses a resource for writing"
    );
}

#[test]
fn stages_that_are_converted_apart_share_a_layout() {
    let stages = ["@vertex", "@fragment"].map(|it| report(&only_reads(it, "R32f")));
    let layout = PipelineLayout::shared_by(stages.iter().flat_map(|it| &it.entry_points));
    let entries = &layout.groups[0].entries;
    assert!(entries.len() == 3 && entries.iter().all(|it| it.visibility == 3));
    assert!(layout.conflicts.is_empty() && layout.limits.is_empty());
}

#[test]
fn sizes_are_those_at_the_defaults_and_only_raised_limits_are_listed() {
    let text = "!Push = struct @Block { far: f32 @Offset(96) }
        %a:u32 = spirv.spec_constant 3000u @SpecId(0)
        %b:u32 = spirv.spec_constant 7u @SpecId(1)
        %c:u32 = spirv.spec_constant 8u @SpecId(1)
        %length:u32 = spirv.spec_constant_op i_add, %a, %a
        %tile:ptr<Workgroup, array<f32, %length>> = var
        %push:ptr<PushConstant, !Push> = var
        %main = @compute @workgroup_size(32u, 16u, 1u) func():void { $B1: {
          %1:ptr<PushConstant, f32> = access %push, 0u
          %2:f32 = load %1
          %3:ptr<Workgroup, f32> = access %tile, %b
          store %3, %2
        } }";
    let report = report_with(
        text,
        Options::default().with_push_constants(PushConstants::Immediate),
    );
    let limits = report.device.unwrap().required_limits;
    let expected = [
        ("maxComputeInvocationsPerWorkgroup", 512),
        ("maxComputeWorkgroupStorageSize", 24_000),
        ("maxImmediateSize", 100),
    ];
    assert_eq!(
        Vec::from_iter(limits.iter().map(|(name, &it)| (&**name, it))),
        expected
    );
    assert_eq!(report.language_features, ["immediate_address_space"]);
    let overrides = Vec::from_iter(
        report
            .overrides
            .iter()
            .map(|it| (it.key.as_deref(), it.default)),
    );
    assert_eq!(
        overrides,
        [(Some("0"), Some(Number::Uint(3000))), (Some("1"), None)]
    );
}

#[test]
fn a_point_size_is_dropped_only_if_asked_and_with_a_warning() {
    let shader = |size: &str| {
        format!(
            "%size:ptr<Output, f32> = var @BuiltIn(PointSize)
            %main = @vertex func():void {{ $B1: {{
              store %size, {size}
            }} }}"
        )
    };
    let refusal = convert(&shader("8.0f"), Options::default()).unwrap_err();
    assert!(refusal.hint().unwrap().contains("--drop-point-size"));
    let dropped = |size| {
        report_with(
            &shader(size),
            Options::default().with_point_size_dropped(true),
        )
    };
    assert!(warns(&dropped("8.0f"), "PointSize is dropped") && dropped("1.0f").warnings.is_empty());
}

#[test]
fn a_barrier_is_proved_with_the_access_that_is_written() {
    let text = format!(
        "!Job = struct @Block {{ n: u32 @Offset(0) }}
        %job:ptr<StorageBuffer, !Job> = var @DescriptorSet(0) @Binding(0)
        %main = {COMPUTE} func():void {{ $B1: {{
          %1:ptr<StorageBuffer, u32> = access %job, 0u
          %2:u32 = load %1
          %3:bool = spirv.i_equal %2, 0u
          if %3 [t: $B2, f: $B3] {{
            $B2: {{
              spirv.control_barrier 2u, 2u, 264u
              exit_if
            }}
            $B3: {{ exit_if }}
          }}
        }} }}"
    );
    let is_shared = |options| {
        convert(&text, options)
            .unwrap()
            .text()
            .contains("workgroupUniformLoad")
    };
    assert!(!is_shared(Options::default()) && is_shared(declared("")));
}

#[test]
fn a_pointer_to_a_part_of_a_variable_needs_a_language_feature() {
    let features = |argument: &str| {
        let text = format!(
            "%set = func(%to:ptr<Function, u32>):void {{ $B1: {{
              store %to, 1u
            }} }}
            %main = {COMPUTE} func():void {{ $B2: {{
              %whole:ptr<Function, u32> = var
              %pair:ptr<Function, array<u32, 2u>> = var
              %part:ptr<Function, u32> = access %pair, 1u
              %1:void = call %set, {argument}
            }} }}"
        );
        report(&text).language_features
    };
    assert_eq!(features("%part"), ["unrestricted_pointer_parameters"]);
    assert!(features("%whole").is_empty());
}
