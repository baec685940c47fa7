//! Infers the capabilities and extensions of small modules, written as IR text.

/// What a compute shader lacks, capabilities first, with a space between each.
fn missing(declarations: &str, body: &str) -> String {
    let text = format!(
        "shir 1
         capability Shader
         {declarations}
         %main = @compute @workgroup_size(1u, 1u, 1u) func():void {{ $top: {{
           {body}
         }} }}"
    );
    let module = ir_core::parse(&text).unwrap_or_else(|it| panic!("{it}"));
    ir_core::validate(&module).unwrap_or_else(|it| panic!("{it}"));
    let missing = module.missing_requirements();
    let capabilities = missing.capabilities.iter().map(|it| it.to_string());
    let extensions = missing.extensions.iter().map(|it| it.to_string());
    Vec::from_iter(capabilities.chain(extensions)).join(" ")
}

const HALF_BUFFER: &str = "
    !Half = struct @Block { value: f16 @Offset(0) }
    %half:ptr<StorageBuffer, !Half> = var @DescriptorSet(0) @Binding(0)";
const LOAD_HALF: &str = "
    %1:ptr<StorageBuffer, f16> = access %half, 0u
    %2:f16 = load %1";

#[test]
fn an_instruction_needs_one_of_its_capabilities() {
    let sum = "%1:u32 = spirv.group_non_uniform_i_add 3u, Reduce, 1u";
    assert_eq!(missing("spirv 1.3", sum), "GroupNonUniformArithmetic");
    let clusters = "%1:u32 = spirv.group_non_uniform_i_add 3u, ClusteredReduce, 1u, 4u";
    assert_eq!(missing("spirv 1.3", clusters), "GroupNonUniformClustered");
}

#[test]
fn a_capability_that_another_implies_is_not_missing() {
    let elect = "%1:bool = spirv.group_non_uniform_elect 3u";
    assert_eq!(missing("spirv 1.3", elect), "GroupNonUniform");
    assert_eq!(
        missing("spirv 1.3\ncapability GroupNonUniformVote", elect),
        ""
    );
}

#[test]
fn an_extension_is_needed_only_before_the_version_that_took_it_in() {
    assert_eq!(
        missing(&format!("spirv 1.0{HALF_BUFFER}"), LOAD_HALF),
        "StorageBuffer16BitAccess SPV_KHR_16bit_storage SPV_KHR_storage_buffer_storage_class"
    );
    assert_eq!(
        missing(&format!("spirv 1.3{HALF_BUFFER}"), LOAD_HALF),
        "StorageBuffer16BitAccess"
    );
}

#[test]
fn a_narrow_type_needs_more_to_compute_than_to_convert() {
    let declarations = format!("spirv 1.3\ncapability StorageBuffer16BitAccess{HALF_BUFFER}");
    let after_load = |code| missing(&declarations, &format!("{LOAD_HALF}\n{code}"));
    assert_eq!(after_load("%3:f32 = spirv.f_convert %2"), "");
    assert_eq!(after_load("%3:f16 = spirv.f_add %2, %2"), "Float16");
    assert_eq!(after_load("%3:!Half = load %half"), "Float16");
    let pair = "%3:vec2<f16> = spirv.composite_construct %2, %2";
    assert_eq!(after_load(pair), "Float16");
}

#[test]
fn an_atomic_operation_goes_by_its_type() {
    let atomic = |ty, opcode, value| {
        missing(
            &format!("spirv 1.3\n%cell:ptr<Workgroup, {ty}> = var"),
            &format!("%1:{ty} = spirv.{opcode} %cell, 2u, 0u, {value}"),
        )
    };
    assert_eq!(atomic("u32", "atomic_i_add", "1u"), "");
    assert_eq!(atomic("u64", "atomic_i_add", "1u64"), "Int64Atomics");
    assert_eq!(
        atomic("f32", "atomic_f_add_ext", "1.0f"),
        "AtomicFloat32AddEXT SPV_EXT_shader_atomic_float_add"
    );
}

#[test]
fn modes_and_builtins_count() {
    assert_eq!(
        missing("spirv 1.3\nexecution_mode %main DenormPreserve(32)", ""),
        "DenormPreserve SPV_KHR_float_controls"
    );
    let mask = "spirv 1.3\n%mask:ptr<Input, vec4<u32>> = var @BuiltIn(SubgroupEqMask)";
    assert_eq!(missing(mask, ""), "GroupNonUniformBallot");
}

#[test]
fn a_choice_between_buffers_needs_more_than_one_within_a_buffer() {
    let buffers = "spirv 1.3
        !Pair = struct @Block { a: u32 @Offset(0), b: u32 @Offset(4) }
        %one:ptr<StorageBuffer, !Pair> = var @DescriptorSet(0) @Binding(0)
        %two:ptr<StorageBuffer, !Pair> = var @DescriptorSet(0) @Binding(1)";
    let choose = |other| {
        let body = format!(
            "%1:ptr<StorageBuffer, u32> = access %one, 0u
             %2:ptr<StorageBuffer, u32> = access {other}, 1u
             %3:ptr<StorageBuffer, u32> = spirv.select true, %1, %2"
        );
        missing(buffers, &body)
    };
    assert_eq!(choose("%one"), "VariablePointersStorageBuffer");
    assert_eq!(choose("%two"), "VariablePointers");
}

#[test]
fn a_choice_of_null_is_within_one_buffer() {
    let body = "%1:ptr<StorageBuffer, !Word> = spirv.select true, %one, %none";
    let buffer = "spirv 1.3
        !Word = struct @Block { a: u32 @Offset(0) }
        %one:ptr<StorageBuffer, !Word> = var @DescriptorSet(0) @Binding(0)
        %none:ptr<StorageBuffer, !Word> = spirv.constant_null";
    assert_eq!(missing(buffer, body), "VariablePointersStorageBuffer");
}

#[test]
fn the_scope_of_a_load_counts() {
    let model = "spirv 1.5
        capability VulkanMemoryModel
        memory_model Logical Vulkan
        %cell:ptr<Workgroup, u32> = var";
    let load =
        |scope| format!("%1:u32 = load %cell, MakePointerVisible|NonPrivatePointer, {scope}");
    assert_eq!(missing(model, &load("1u")), "VulkanMemoryModelDeviceScope");
    assert_eq!(missing(model, &load("2u")), "");
}

#[test]
fn a_capability_of_the_core_or_an_implied_one_needs_no_more() {
    assert_eq!(missing("capability Groups", ""), "");
    let bytes = "spirv 1.6\ncapability DotProductInput4x8Bit
        !Byte = struct @Block { a: u8 @Offset(0) }
        %byte:ptr<StorageBuffer, !Byte> = var @DescriptorSet(0) @Binding(0)";
    assert_eq!(missing(bytes, ""), "");
}

#[test]
fn an_extension_that_all_vendors_adopted_stands_for_the_first() {
    let barrier = "capability SplitBarrierINTEL";
    assert_eq!(missing(barrier, ""), "SPV_INTEL_split_barrier");
    let adopted = format!("{barrier}\nextension \"SPV_EXT_split_barrier\"");
    assert_eq!(missing(&adopted, ""), "");
}

#[test]
fn what_is_not_written_needs_nothing() {
    assert_eq!(missing("unlisted !wide = f64", ""), "");
    assert_eq!(missing("declare f64", ""), "Float64");
}
