//! Which invocations of a compute shader share a quad or a subgroup.

use ir_core::Module;
use ir_exec::{
    AddressMode, Bindings, CompileOptions, ErrorKind, Filter, Format, Image, ImageKind,
    ImageLayout, Program, Sampler,
};

use crate::{module, programs};

/// A shader that stores `%r` for each invocation. `%x`, `%y` and `%index` are its place in its
/// workgroup, as floats, and the workgroups lie in a row.
fn shader([x, y, z]: [u32; 3], globals: &str, body: &str) -> Module {
    module(&format!(
        "!floats = runtime_array<f32> @ArrayStride(4)
         !Data = struct @Block {{ values: !floats @Offset(0) }}
         %data:ptr<StorageBuffer, !Data> = var @DescriptorSet(0) @Binding(0)
         %local_id:ptr<Input, vec3<u32>> = var @BuiltIn(LocalInvocationId)
         %local_index:ptr<Input, u32> = var @BuiltIn(LocalInvocationIndex)
         %group_id:ptr<Input, vec3<u32>> = var @BuiltIn(WorkgroupId)
         {globals}
         %main = @compute @workgroup_size({x}u, {y}u, {z}u) func():void {{ $B1: {{
           %id:vec3<u32> = load %local_id
           %place:vec3<f32> = spirv.convert_u_to_f %id
           %x:f32 = spirv.composite_extract %place, 0
           %y:f32 = spirv.composite_extract %place, 1
           %i:u32 = load %local_index
           %index:f32 = spirv.convert_u_to_f %i
           {body}
           %groups:vec3<u32> = load %group_id
           %group:u32 = spirv.composite_extract %groups, 0
           %first:u32 = spirv.mul %group, {}u
           %at:u32 = spirv.add %first, %i
           %slot:ptr<StorageBuffer, f32> = access %data, 0u, %at
           store %slot, %r
         }} }}",
        x * y * z
    ))
}

/// `right` gives the result of the invocation of each index.
#[track_caller]
fn check(size: [u32; 3], globals: &str, body: &str, right: impl Fn(u32) -> u32) {
    let layout = ImageLayout::new(ImageKind::D2, Format::R32_FLOAT, [8, 8, 1]).with_levels(4);
    let mut image = Image::new(layout).unwrap();
    // Each texel holds its level.
    image.fill(|index| [[64, 80, 84].iter().filter(|&&end| index >= end).count() as f64; 4]);
    let sampler = Sampler::new(Filter::Nearest, AddressMode::Repeat);
    let count: u32 = size.iter().product();
    let right = Vec::from_iter((0..3 * count).map(|it| right(it % count) as f32));
    for program in programs(&shader(size, globals, body), &CompileOptions::default()) {
        let mut data = vec![-1.0_f32; right.len()];
        let bindings = Bindings::new()
            .buffer(0, 0, &mut data)
            .texture(0, 1, &image, sampler);
        program.dispatch([3, 1, 1], &bindings).unwrap();
        assert_eq!(data, right, "{size:?}\n{body}");
    }
}

const SQUARES: &str = "execution_mode %main DerivativeGroupQuadsKHR";
const LINES: &str = "execution_mode %main DerivativeGroupLinearKHR";

#[test]
fn square_quads_are_neighbours_in_the_workgroup() {
    for size @ [width, ..] in [[2, 2, 1], [6, 2, 3], [8, 8, 1], [16, 4, 2]] {
        let (x, y) = (|i| i % width, |i| i / width % size[1]);
        let product = |op| format!("%p:f32 = spirv.f_mul %x, %y\n%r:f32 = spirv.{op} %p");
        check(size, SQUARES, &product("d_pdx_fine"), y);
        check(size, SQUARES, &product("d_pdy_fine"), x);
        check(size, SQUARES, &product("fwidth_coarse"), |i| {
            (x(i) & !1) + (y(i) & !1)
        });
        let swap = "%r:f32 = spirv.group_non_uniform_quad_swap 3u, %index, 1u";
        check(size, SQUARES, swap, |i| {
            i - y(i) * width + (y(i) ^ 1) * width
        });
    }
}

#[test]
fn linear_quads_are_runs_of_four() {
    for size in [[4, 1, 1], [3, 4, 1], [8, 8, 1]] {
        check(size, LINES, "%r:f32 = spirv.d_pdx %index", |_| 1);
        check(size, LINES, "%r:f32 = spirv.d_pdy %index", |_| 2);
    }
}

#[test]
fn a_compute_shader_finds_its_level_of_detail() {
    let ty = "sampled_image<image<f32, 2D, 0, 0, 0, 1, Unknown>>";
    let texture =
        format!("%texture:ptr<UniformConstant, {ty}> = var @DescriptorSet(0) @Binding(1)");
    // A step down the quad crosses 4 texels, which is level 2.
    for (mode, along, scale) in [(SQUARES, "%y", 0.5), (LINES, "%index", 0.25)] {
        for question in [
            "vec4<f32> = spirv.image_sample_implicit_lod",
            "vec2<f32> = spirv.image_query_lod",
        ] {
            let body = format!(
                "%v:f32 = spirv.f_mul {along}, {scale}f
                 %uv:vec2<f32> = spirv.composite_construct 0.0f, %v
                 %image:{ty} = load %texture
                 %answer:{question} %image, %uv
                 %r:f32 = spirv.composite_extract %answer, 0"
            );
            check([4, 2, 1], &format!("{texture}\n{mode}"), &body, |_| 2);
        }
    }
}

#[test]
fn derivatives_need_a_mode_and_whole_quads() {
    for (size, mode, cause) in [
        ([2, 2, 1], "", "neither DerivativeGroupQuadsKHR"),
        ([4, 1, 1], SQUARES, "even width and height"),
        ([3, 2, 1], LINES, "multiple of 4"),
    ] {
        let error = Program::compile(&shader(size, mode, "%r:f32 = spirv.d_pdx %x")).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.to_string().contains(cause), "{error}");
    }
}

/// No capability is declared in any of these.
#[test]
fn a_builtin_or_an_instruction_alone_gives_a_workgroup_its_own_subgroups() {
    let read = "%n:u32 = load %builtin\n%r:f32 = spirv.convert_u_to_f %n";
    let builtin = |name| format!("%builtin:ptr<Input, u32> = var @BuiltIn({name})");
    check(
        [5, 1, 1],
        &builtin("SubgroupLocalInvocationId"),
        read,
        |i| i,
    );
    check(
        [40, 1, 1],
        &builtin("SubgroupLocalInvocationId"),
        read,
        |i| i % 32,
    );
    // A subgroup is 8 quads, which here are two rows.
    check(
        [16, 4, 1],
        &format!("{}\n{SQUARES}", builtin("SubgroupId")),
        read,
        |i| i / 32,
    );
    check(
        [32, 2, 1],
        &format!("{}\n{SQUARES}", builtin("SubgroupId")),
        read,
        |i| i % 32 / 16,
    );
    let votes = "%all:vec4<u32> = spirv.subgroup_ballot_khr true
                 %n:u32 = spirv.composite_extract %all, 0
                 %r:f32 = spirv.convert_u_to_f %n";
    check([3, 1, 1], "", votes, |_| 0b111);
}
