//! What B may lose, what it may not change, and the kinds of resource.

use ir_verify::{Options, Verdict, verify};

use crate::{agree, differ, kernel, module, report_with};

const COPY: &str = "store %whole, %n";

#[test]
fn b_may_lose_names_and_bindings_that_do_not_matter() {
    let spare = "%spare:ptr<StorageBuffer, !Push> = var @DescriptorSet(1) @Binding(0)";
    let wasteful = kernel(spare, &format!("%1:!Push = load %spare; {COPY}"));
    agree(&wasteful, &kernel("", COPY));
    differ(
        &kernel("", COPY),
        &wasteful,
        "B uses binding 1:0, which A does not have",
    );
    let mut stripped = module(&wasteful);
    ir_passes::strip_debug_info(&mut stripped);
    assert!(verify(&module(&wasteful), &stripped, &Options::default()).agrees());
}

#[test]
fn a_changed_interface_is_a_difference() {
    let shader = kernel("", COPY);
    for (old, new, words) in [
        (
            "(8u, 1u, 1u)",
            "(4u, 2u, 1u)",
            "the workgroup size is [8, 1, 1] in A, and [4, 2, 1] in B",
        ),
        ("@Binding(0)", "@Binding(3)", "B uses binding 0:3"),
        ("%main", "%other", "B has this entry point, and A does not"),
        ("@ArrayStride(24)", "@ArrayStride(28)", "records[1]"),
    ] {
        differ(&shader, &shader.replace(old, new), words);
    }
}

#[test]
fn every_entry_point_is_compared_unless_one_is_chosen() {
    let shader = |stored| {
        let second = format!(
            "%second = @compute @workgroup_size(1u, 1u, 1u) func():void {{ $B1: {{
               %p:ptr<StorageBuffer, u32> = access %data, 0u, 0u, 5u
               store %p, {stored}u
             }} }}"
        );
        module(&(kernel("", COPY) + "\n" + &second))
    };
    let report = verify(&shader(100), &shader(101), &Options::default());
    let differs = report
        .entry_points()
        .iter()
        .map(|it| matches!(it.verdict(), Verdict::Differs(_)));
    assert_eq!(Vec::from_iter(differs), [false, true]);
    assert!(!report.agrees());
    assert!(
        verify(
            &shader(100),
            &shader(101),
            &Options::default().with_entry_point("main")
        )
        .agrees()
    );
}

#[test]
fn specialization_constants_are_varied_unless_they_are_fixed() {
    let flag = "%flag:bool = spirv.spec_constant_false @SpecId(3)";
    let chosen = |other| {
        kernel(
            flag,
            &format!("%r:u32 = spirv.select %flag, {other}u, %n; store %whole, %r"),
        )
    };
    differ(&chosen(100), &chosen(101), "constants 3=true");
    differ(&chosen(100), &kernel("", COPY), "3=true (which B lacks)");
    let fixed = Options::default().with_constants("3=false".parse().unwrap());
    let entry = report_with(&chosen(100), &kernel("", COPY), &fixed);
    assert!(matches!(entry.verdict(), Verdict::Agrees));
}

#[test]
fn a_subgroup_size_that_is_taken_for_granted_is_caught() {
    let size = "%size:ptr<Input, u32> = var @BuiltIn(SubgroupSize)";
    let asked = kernel(size, "%r:u32 = load %size; store %whole, %r");
    differ(
        &asked,
        &kernel("", "store %whole, 32u"),
        "with subgroups of 8",
    );
    let capped = kernel(
        size,
        "%r:u32 = load %size; %low:u32 = spirv.bitwise_and %r, 63u; store %whole, %low",
    );
    differ(&asked, &capped, "with subgroups of 64");
}

#[test]
fn buffers_are_reached_by_address() {
    let shader = |holds: &str, to_pointer: &str, added| {
        format!(
            "memory_model PhysicalStorageBuffer64 GLSL450
             !Counter = struct @Block {{ total: u32 @Offset(0) }}
             !Push = struct @Block {{ counter: {holds} @Offset(0) }}
             %push:ptr<PushConstant, !Push> = var
             %main = @compute @workgroup_size(1u, 1u, 1u) func():void {{ $B1: {{
               %1:ptr<PushConstant, {holds}> = access %push, 0u
               %2:{holds} = load %1
               %3:ptr<PhysicalStorageBuffer, !Counter> = {to_pointer} %2
               %4:ptr<PhysicalStorageBuffer, u32> = access %3, 0u
               %5:u32 = load %4, Aligned, 4
               %6:u32 = spirv.add %5, {added}u
               store %4, %6, Aligned, 4
             }} }}"
        )
    };
    for (holds, to_pointer) in [
        ("ptr<PhysicalStorageBuffer, !Counter>", "spirv.copy_object"),
        ("u64", "spirv.convert_u_to_ptr"),
        ("vec2<u32>", "bitcast<ptr<PhysicalStorageBuffer, !Counter>>"),
    ] {
        agree(&shader(holds, to_pointer, 1), &shader(holds, to_pointer, 1));
        differ(
            &shader(holds, to_pointer, 1),
            &shader(holds, to_pointer, 2),
            "addressed buffer 0",
        );
    }
}

#[test]
fn each_element_of_an_array_of_images_is_its_own_even_where_a_buffer_shares_the_binding() {
    let fetched = |element| {
        let image = "image<f32, 2D, 0, 0, 0, 1, Unknown>";
        let declaration = format!(
            "%images:ptr<UniformConstant, array<{image}, 3u>> = var @DescriptorSet(0) @Binding(0)"
        );
        let code = format!(
            "%1:ptr<UniformConstant, {image}> = access %images, {element}u; %2:{image} = load %1
             %3:vec4<f32> = spirv.image_fetch %2, vec2<i32>(1i, 1i)
             %4:f32 = spirv.composite_extract %3, 2; store %real, %4"
        );
        kernel(&declaration, &code)
    };
    agree(&fetched(1), &fetched(1));
    differ(&fetched(1), &fetched(2), "real");
}

#[test]
fn a_storage_image_is_compared_by_texel() {
    let written = |blue| {
        let image = "image<f32, 2D, 0, 0, 0, 2, Rgba8>";
        let declaration =
            format!("%target:ptr<UniformConstant, {image}> = var @DescriptorSet(0) @Binding(1)");
        let code = format!(
            "%1:{image} = load %target
             spirv.image_write %1, vec2<i32>(60i, 3i), vec4<f32>(0.0f, 0.0f, {blue}f, 1.0f)"
        );
        kernel(&declaration, &code)
    };
    differ(
        &written("0.5"),
        &written("0.51"),
        "binding 0:1 (\"target\"), texel (60, 3).b",
    );
}
