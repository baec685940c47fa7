//! Reflects small modules, written as IR text.

use ir_core::BuiltIn;
use ir_reflect::{Access, DescriptorKind, Element, EntryPoint, Number, Reflection};

const BUFFERS: &str = "
    !words = runtime_array<u32> @ArrayStride(4)
    !Data = struct @Block { values: !words @Offset(0) }
    %a:ptr<StorageBuffer, !Data> = var @DescriptorSet(0) @Binding(0)
    %b:ptr<StorageBuffer, !Data> = var @DescriptorSet(0) @Binding(1)
    %c:ptr<StorageBuffer, !Data> = var @DescriptorSet(0) @Binding(2)";

fn module(declarations: &str, body: &str) -> ir_core::Module {
    let text = format!(
        "shir 1
         capability VariablePointers
         {declarations}
         %main = @compute @workgroup_size(8u, 2u, 1u) func():void {{ $top: {{
           {body}
         }} }}"
    );
    let module = ir_core::parse(&text).unwrap_or_else(|it| panic!("{it}"));
    ir_core::validate(&module).unwrap_or_else(|it| panic!("{it}"));
    module
}

fn reflect(declarations: &str, body: &str) -> Reflection {
    ir_reflect::reflect(&module(declarations, body)).unwrap()
}

fn main_of(declarations: &str, body: &str) -> EntryPoint {
    reflect(declarations, body).entry_points.pop().unwrap()
}

fn accesses(entry: &EntryPoint) -> Vec<(u32, Access)> {
    entry
        .bindings
        .iter()
        .map(|it| (it.binding, it.access))
        .collect()
}

#[test]
fn access_is_what_the_code_does() {
    let entry = main_of(
        BUFFERS,
        "%length:u32 = spirv.array_length %a, 0
         %1:ptr<StorageBuffer, u32> = access %b, 0u, 0u
         %2:u32 = spirv.atomic_i_add %1, 1u, 0u, 1u
         %3:ptr<StorageBuffer, u32> = access %c, 0u, 0u
         spirv.copy_memory %1, %3",
    );
    assert_eq!(
        accesses(&entry),
        [(0, Access::None), (1, Access::ReadWrite), (2, Access::Read)]
    );
}

#[test]
fn access_follows_a_pointer_through_calls_joins_and_variables() {
    let entry = main_of(
        &format!(
            "{BUFFERS}
             %same = func(%p:ptr<StorageBuffer, u32>):ptr<StorageBuffer, u32> {{ $top: {{ ret %p }} }}"
        ),
        "%held:ptr<Function, ptr<StorageBuffer, u32>> = var
         %1:ptr<StorageBuffer, u32> = access %a, 0u, 0u
         %2:ptr<StorageBuffer, u32> = access %b, 0u, 0u
         %3:ptr<StorageBuffer, u32> = access %c, 0u, 0u
         %either:ptr<StorageBuffer, u32> = if true [t: $t, f: $f] {
           $t: { exit_if %1 }
           $f: { exit_if %2 }
         }
         %returned:ptr<StorageBuffer, u32> = call %same, %either
         store %held, %3
         %loaded:ptr<StorageBuffer, u32> = load %held
         %value:u32 = load %loaded
         store %returned, %value",
    );
    assert_eq!(
        accesses(&entry),
        [(0, Access::Write), (1, Access::Write), (2, Access::Read)]
    );
}

#[test]
fn each_entry_point_has_only_what_it_reaches() {
    let reflection = reflect(
        &format!(
            "{BUFFERS}
             %uncalled = func():void {{ $top: {{ %1:u32 = spirv.array_length %a, 0 }} }}
             %helper = func():void {{ $top: {{ %2:u32 = spirv.array_length %b, 0 }} }}
             %other = @fragment func():void {{ $top: {{ %3:void = call %helper }} }}"
        ),
        "%4:u32 = spirv.array_length %c, 0",
    );
    let [other, main] = &reflection.entry_points[..] else {
        panic!()
    };
    assert_eq!(
        (other.stage_name(), other.workgroup_size),
        ("fragment", None)
    );
    assert_eq!(
        (main.stage_name(), main.workgroup_size),
        ("compute", Some([8, 2, 1]))
    );
    assert_eq!(accesses(other), [(1, Access::None)]);
    assert_eq!(accesses(main), [(2, Access::None)]);
}

#[test]
fn every_kind_of_descriptor_is_told_apart() {
    use DescriptorKind::*;
    let image = |dim, sampled| format!("image<f32, {dim}, 0, 0, 0, {sampled}, Unknown>");
    let combined = format!("sampled_image<{}>", image("2D", 1));
    for (class, ty, kind, count) in [
        ("UniformConstant", "sampler", Sampler, Some(1)),
        ("UniformConstant", &combined, CombinedImageSampler, Some(1)),
        ("UniformConstant", &image("Cube", 1), SampledImage, Some(1)),
        ("UniformConstant", &image("3D", 2), StorageImage, Some(1)),
        (
            "UniformConstant",
            &image("Buffer", 1),
            UniformTexelBuffer,
            Some(1),
        ),
        (
            "UniformConstant",
            &image("Buffer", 2),
            StorageTexelBuffer,
            Some(1),
        ),
        (
            "UniformConstant",
            &image("SubpassData", 2),
            InputAttachment,
            Some(1),
        ),
        (
            "UniformConstant",
            "spirv.type_acceleration_structure_khr",
            AccelerationStructure,
            Some(1),
        ),
        (
            "Uniform",
            "array<array<!New, 2u>, 3u>",
            UniformBuffer,
            Some(6),
        ),
        ("Uniform", "runtime_array<!Old>", StorageBuffer, None),
        ("StorageBuffer", "!New", StorageBuffer, Some(1)),
    ] {
        let entry = main_of(
            &format!(
                "!New = struct @Block {{ u32 @Offset(0) }}
                 !Old = struct @BufferBlock {{ u32 @Offset(0) }}
                 %it:ptr<{class}, {ty}> = var @DescriptorSet(3) @Binding(4)"
            ),
            &format!("%1:ptr<{class}, {ty}> = spirv.copy_object %it"),
        );
        let found = &entry.bindings[0];
        assert_eq!(
            (found.set, found.binding, found.kind, found.count),
            (3, 4, kind, count),
            "{ty}"
        );
    }
}

#[test]
fn a_layout_follows_its_decorations() {
    let reflection = reflect(
        "!Inner = struct { x: f16 @Offset(0), y: vec3<f64> @Offset(32) }
         !pairs = array<!Inner, 2u> @ArrayStride(64)
         !Push = struct @Block {
           pairs: !pairs @Offset(128),
           by_row: mat2x4<f32> @RowMajor @MatrixStride(8) @Offset(16),
           by_column: mat2x4<f32> @ColMajor @MatrixStride(32) @Offset(48),
         }
         %push:ptr<PushConstant, !Push> = var",
        "%1:!Push = load %push",
    );
    let push = &reflection.entry_points[0].push_constants[0];
    assert_eq!((push.offset, push.size), (16, Some(240)));
    let [block, inner] = &reflection.structs[..] else {
        panic!()
    };
    let members = block.members.iter().chain(&inner.members);
    let members: Vec<_> = members
        .map(|it| (&*it.ty.name, it.offset.unwrap(), it.ty.size.unwrap()))
        .collect();
    let expected = [
        ("array<Inner, 2>", 128, 128),
        ("mat2x4<f32>", 16, 32),
        ("mat2x4<f32>", 48, 64),
        ("f16", 0, 2),
        ("vec3<f64>", 32, 24),
    ];
    assert_eq!(members, expected);
    assert_eq!(inner.size, Some(56));
}

#[test]
fn sizes_come_from_specialization_constants_at_their_defaults() {
    let entry = main_of(
        "%n:u32 = spirv.spec_constant 3u @SpecId(7)
         %bias:i8 = spirv.spec_constant -2i8 @SpecId(1)
         %on:bool = spirv.spec_constant_true @SpecId(2)
         %half:f16 = spirv.spec_constant 0.5h @SpecId(3)
         %square:u32 = spirv.spec_constant_op mul, %n, %n
         %size:vec3<u32> = spirv.spec_constant_composite %n, %square, 1u @BuiltIn(WorkgroupSize)
         %samplers:ptr<UniformConstant, array<sampler, %square>> = var @DescriptorSet(0) @Binding(0)",
        "%1:ptr<UniformConstant, sampler> = access %samplers, 0u",
    );
    assert_eq!(entry.workgroup_size, Some([3, 9, 1]));
    assert_eq!(entry.workgroup_size_spec_ids, [Some(7), None, None]);
    assert_eq!(entry.bindings[0].count, Some(9));
    let defaults: Vec<_> = entry
        .spec_constants
        .iter()
        .map(|it| (it.id, it.default.unwrap()))
        .collect();
    let expected = [
        Number::Sint(-2),
        Number::Bool(true),
        Number::F32(0.5),
        Number::Uint(3),
    ];
    assert_eq!(
        defaults,
        [1, 2, 3, 7].into_iter().zip(expected).collect::<Vec<_>>()
    );
}

#[test]
fn ports_are_in_order_of_location() {
    let entry = main_of(
        "%index:ptr<Input, u32> = var @BuiltIn(LocalInvocationIndex)
         %late:ptr<Input, f32> = var @Location(2) @Component(1)
         %early:ptr<Input, f32> = var @Location(0)
         entry_point GLCompute %main \"main\" [%index, %late, %early]",
        "%1:f32 = load %late",
    );
    let ports = entry
        .inputs
        .iter()
        .map(|it| (it.location, it.component, it.built_in, it.used));
    let expected = [
        (Some(0), None, None, false),
        (Some(2), Some(1), None, true),
        (None, None, Some(BuiltIn::LocalInvocationIndex), false),
    ];
    assert_eq!(ports.collect::<Vec<_>>(), expected);
}

#[test]
fn a_struct_that_points_to_itself_is_listed_once() {
    let reflection = reflect(
        "forward_pointer !link
         !Node = struct @Block { next: !link @Offset(0) }
         !link = ptr<PhysicalStorageBuffer, !Node>
         %head:ptr<PushConstant, !Node> = var",
        "%1:!Node = load %head",
    );
    let [node] = &reflection.structs[..] else {
        panic!()
    };
    assert_eq!(node.size, Some(8));
    assert!(matches!(
        node.members[0].ty.element,
        Element::Pointer { index: Some(0), .. }
    ));
}

#[test]
fn deep_types_that_double_take_little_stack_and_time() {
    const DEPTH: usize = 20_000;
    let level = |n| {
        format!(
            "!{n} = struct {{ !{0} @Offset(0), !{0} @Offset(4) }}\n",
            n - 1
        )
    };
    let types: String = (1..=DEPTH).map(level).collect();
    let module = module(
        &format!(
            "!0 = struct {{ u32 @Offset(0) }}\n{types}%it:ptr<Uniform, !{DEPTH}> = var @Binding(0)"
        ),
        &format!("%1:!{DEPTH} = load %it"),
    );
    let thread = std::thread::Builder::new().stack_size(1 << 20);
    let reflection = thread
        .spawn(move || ir_reflect::reflect(&module).unwrap())
        .unwrap();
    let reflection = reflection.join().unwrap();
    assert_eq!(reflection.structs.len(), DEPTH + 1);
    assert_eq!(reflection.structs[0].size, Some(4 * DEPTH as u64 + 4));
}

#[test]
fn a_report_that_grows_as_a_square_is_refused() {
    let line = |n| {
        format!(
            "%{n}:u32 = spirv.spec_constant 0u @SpecId({n})\nentry_point GLCompute %main \"e{n}\"\n"
        )
    };
    let module = module(&(0..2_000).map(line).collect::<String>(), "");
    assert!(
        ir_reflect::reflect(&module)
            .unwrap_err()
            .to_string()
            .contains("limit")
    );
}

#[test]
fn constants_that_share_an_id_say_whether_their_defaults_differ() {
    let entry = main_of(
        "%a:u32 = spirv.spec_constant 1u @SpecId(0)
         %b:u32 = spirv.spec_constant 8u @SpecId(0)
         %c:u32 = spirv.spec_constant 3u @SpecId(1)
         %d:i32 = spirv.spec_constant 3i @SpecId(1)",
        "",
    );
    let found = entry.spec_constants.iter();
    let found = Vec::from_iter(found.map(|it| (it.id, it.defaults_differ)));
    assert_eq!(found, [(0, true), (1, false)]);
}

/// To read the shared code again for each entry point would pass the limit on steps.
#[test]
fn code_that_entry_points_share_is_read_once() {
    const COUNT: usize = 6_000;
    let entries = |n| {
        format!(
            "entry_point GLCompute %main \"direct{n}\"
             entry_point GLCompute %caller{n} \"caller{n}\"
             %caller{n} = func():void {{ $top: {{ %1:void = call %main }} }}\n"
        )
    };
    let store = |n| format!("%{n}:ptr<StorageBuffer, u32> = access %b, 0u, {n}u\nstore %{n}, 1u\n");
    let declarations = format!("{BUFFERS}\n{}", String::from_iter((0..COUNT).map(entries)));
    let reflection = reflect(&declarations, &String::from_iter((0..COUNT).map(store)));
    assert_eq!(reflection.entry_points.len(), 2 * COUNT);
    for entry in &reflection.entry_points {
        assert_eq!(accesses(entry), [(1, Access::Write)]);
    }
}

#[test]
fn floats_that_are_not_ieee_keep_their_kind_and_name_their_encoding() {
    let reflection = reflect(
        "%scale:spirv.type_float<8, Float8E4M3EXT> = spirv.spec_constant 0xc4 @SpecId(0)
         !Data = struct @Block { pair: vec2<spirv.type_float<16, BFloat16KHR>> @Offset(0) }
         %data:ptr<StorageBuffer, !Data> = var @DescriptorSet(0) @Binding(0)",
        "%1:!Data = load %data
         %2:f32 = spirv.f_convert %scale",
    );
    let pair = &reflection.structs[0].members[0].ty;
    assert_eq!((&*pair.name, pair.size), ("vec2<bf16>", Some(4)));
    assert_eq!(pair.element, Element::Other);
    let floats = pair.encoded.as_ref().unwrap();
    assert_eq!(floats.encoding, ir_core::FPEncoding::BFloat16KHR);
    assert_eq!(floats.components, Some(2));
    let scale = &reflection.entry_points[0].spec_constants[0];
    assert_eq!(scale.ty.name, "f8e4m3");
    assert_eq!(scale.default, Some(Number::F32(-3.0)));
}
