use ir_core::{BuiltIn, ExecutionMode, Module};
use ir_exec::{
    AddressMode, Bindings, CompileOptions, ErrorKind, Filter, Format, Image, ImageKind,
    ImageLayout, Plane, Port, Program, Resource, Sampler,
};

use crate::{module, programs};

/// A fragment shader with its pixel's centre in `%x`, which stores `%y` to location 0.
fn fragment(globals: &str, body: &str) -> Module {
    module(&format!(
        "%coord:ptr<Input, vec4<f32>> = var @BuiltIn(FragCoord)
         %out:ptr<Output, f32> = var @Location(0)
         {globals}
         %main = @fragment func():void {{ $B1: {{
           %position:vec4<f32> = load %coord
           %x:f32 = spirv.composite_extract %position, 0
           {body}
           store %out, %y
         }} }}"
    ))
}

/// A row of pixels, which start as -1.
fn draw_row(program: &Program, width: usize, bindings: &Bindings<'_>) -> Vec<f64> {
    let mut row = Image::row(Format::R32_FLOAT, &vec![-1.0f32; width]).unwrap();
    let bindings = bindings.clone().output(Port::Location(0), &mut row);
    program.draw([width as u32, 1], &bindings).unwrap();
    row.texels().map(|it| it[0]).collect()
}

#[test]
fn a_demoted_fragment_feeds_derivatives_and_stores_nothing() {
    let module = fragment(
        "!Count = struct @Block { total: u32 @Offset(0) }
         %count:ptr<StorageBuffer, !Count> = var @DescriptorSet(0) @Binding(0)",
        "%is_first:bool = spirv.f_ord_less_than %x, 1.0f
         if %is_first [t: $B2, f: $B3] {
           $B2: {
             demote
             exit_if
           }
           $B3: { exit_if }
         }
         %total:ptr<StorageBuffer, u32> = access %count, 0u
         %old:u32 = spirv.atomic_i_add %total, 1u, 0u, 1u
         %square:f32 = spirv.f_mul %x, %x
         %y:f32 = spirv.d_pdx_fine %square",
    );
    for program in programs(&module, &CompileOptions::default()) {
        let mut count = [0u32];
        let row = draw_row(&program, 3, &Bindings::new().buffer(0, 0, &mut count));
        // The last pixel's neighbour is a helper outside the picture.
        assert_eq!(row, [-1.0, 2.0, 6.0]);
        assert_eq!(count, [2]);
    }
}

#[test]
fn a_kill_inside_a_call_ends_the_invocation() {
    for stop in ["discard\nret", "terminate_invocation"] {
        let clip = format!(
            "%clip = func(%v:f32):void {{ $C1: {{
               %is_low:bool = spirv.f_ord_less_than %v, 2.0f
               if %is_low [t: $C2, f: $C3] {{
                 $C2: {{ {stop} }}
                 $C3: {{ exit_if }}
               }}
             }} }}"
        );
        let module = fragment(
            &clip.replace("$C", "$B1"),
            "%1:void = call %clip, %x\n%y:f32 = spirv.f_negate %x",
        );
        for program in programs(&module, &CompileOptions::default()) {
            assert_eq!(draw_row(&program, 3, &Bindings::new()), [-1.0, -1.0, -2.5]);
        }
    }
}

fn sampling() -> Module {
    fragment(
        "%uv:ptr<Input, vec2<f32>> = var @Location(0)
         %texture:ptr<UniformConstant, sampled_image<image<f32, 2D, 0, 0, 0, 1, Unknown>>> = var @DescriptorSet(1) @Binding(3)",
        "%at:vec2<f32> = load %uv
         %image:sampled_image<image<f32, 2D, 0, 0, 0, 1, Unknown>> = load %texture
         %texel:vec4<f32> = spirv.image_sample_implicit_lod %image, %at
         %y:f32 = spirv.composite_extract %texel, 0",
    )
}

fn two_texels(kind: ImageKind, format: Format) -> Image {
    let mut image = Image::new(ImageLayout::new(kind, format, [2, 1, 1])).unwrap();
    image.fill(|index| [[4.0, 8.0][index]; 4]);
    image
}

#[test]
fn samplers_filter_and_address_by_vulkans_rules() {
    programs(&sampling(), &CompileOptions::default())
        .iter()
        .for_each(check_samplers);
}

fn check_samplers(program: &Program) {
    let image = two_texels(ImageKind::D2, Format::R32_FLOAT);
    let sample = |filter, address, plane| {
        let bindings = Bindings::new().texture(1, 3, &image, Sampler::new(filter, address));
        draw_row(program, 4, &bindings.plane(Port::Location(0), plane))
    };
    for (filter, address, right) in [
        (Filter::Nearest, AddressMode::Repeat, [4.0, 4.0, 8.0, 8.0]),
        (Filter::Linear, AddressMode::Repeat, [5.0, 5.0, 7.0, 7.0]),
        (
            Filter::Linear,
            AddressMode::ClampToEdge,
            [4.0, 5.0, 7.0, 8.0],
        ),
        (
            Filter::Linear,
            AddressMode::ClampToBorder,
            [3.0, 5.0, 7.0, 6.0],
        ),
    ] {
        assert_eq!(sample(filter, address, Plane::COORDINATE), right);
        for wild in [f32::NAN, f32::INFINITY, -1e30] {
            let row = sample(filter, address, Plane::constant([wild; 4]));
            assert!(row.iter().all(|it| it.is_nan() || (0.0..=8.0).contains(it)));
        }
    }
}

#[test]
fn an_image_that_does_not_fit_is_refused_by_its_binding() {
    let program = Program::compile(&sampling()).unwrap();
    for image in [
        two_texels(ImageKind::D3, Format::R32_FLOAT),
        two_texels(ImageKind::D2, Format::R32_UINT),
    ] {
        let bindings = Bindings::new().texture(1, 3, &image, Sampler::default());
        let bindings = bindings.plane(Port::Location(0), Plane::COORDINATE);
        let error = program.draw([1, 1], &bindings).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Binding);
        assert!(error.to_string().contains("1:3"), "{error}");
    }
}

#[test]
fn a_vertex_shader_gives_positions_and_varyings() {
    let module = module(
        "%corner:ptr<Input, vec4<f32>> = var @Location(2)
         %index:ptr<Input, i32> = var @BuiltIn(VertexIndex)
         %position:ptr<Output, vec4<f32>> = var @BuiltIn(Position)
         %number:ptr<Output, i32> = var @Location(0) @Flat
         %main = @vertex func():void { $B1: {
           %1:vec4<f32> = load %corner
           %2:vec4<f32> = spirv.vector_times_scalar %1, 2.0f
           store %position, %2
           %3:i32 = load %index
           %4:i32 = spirv.s_negate %3
           store %number, %4
         } }",
    );
    let corners = Image::row(Format::RG32_FLOAT, &[1.0f32, 2.0, 3.0, 4.0]).unwrap();
    for program in programs(&module, &CompileOptions::default()) {
        let mut positions = Image::row(Format::RGBA32_FLOAT, &[0u32; 8]).unwrap();
        let mut numbers = Image::row(Format::R32_SINT, &[9; 2]).unwrap();
        let bindings = Bindings::new()
            .input(Port::Location(2), &corners)
            .output(Port::BuiltIn(BuiltIn::Position), &mut positions)
            .output(Port::Location(0), &mut numbers);
        program.shade_vertices(2, &bindings).unwrap();
        let positions = Vec::from_iter(positions.texels());
        assert_eq!(positions, [[2.0, 4.0, 0.0, 2.0], [6.0, 8.0, 0.0, 2.0]]);
        assert!(numbers.texels().map(|it| it[0]).eq([0.0, -1.0]));
    }
}

#[test]
fn frag_coord_follows_the_origin_and_the_centre() {
    let body = "%row:f32 = spirv.composite_extract %position, 1
                %tens:f32 = spirv.f_mul %row, 10.0f
                %y:f32 = spirv.f_add %tens, %x";
    for (mode, right) in [
        (ExecutionMode::OriginLowerLeft, [15.5, 5.5]),
        (ExecutionMode::PixelCenterInteger, [0.0, 10.0]),
    ] {
        let mut module = fragment("", body);
        module.set_execution_mode(module.entry_points()[0].function, mode, &[]);
        for program in programs(&module, &CompileOptions::default()) {
            let layout = ImageLayout::new(ImageKind::D2, Format::R32_FLOAT, [1, 2, 1]);
            let mut column = Image::new(layout).unwrap();
            program
                .draw(
                    [1, 2],
                    &Bindings::new().output(Port::Location(0), &mut column),
                )
                .unwrap();
            assert_eq!(
                Vec::from_iter(column.texels().map(|it| it[0])),
                right,
                "{mode}"
            );
        }
    }
}

#[test]
fn every_texel_of_a_sparse_image_is_resident() {
    let module = fragment(
        "!Sparse = struct { code: u32, texel: vec4<f32> }
         %texture:ptr<UniformConstant, image<f32, 2D, 0, 0, 0, 1, Unknown>> = var @DescriptorSet(0) @Binding(0)",
        "%image:image<f32, 2D, 0, 0, 0, 1, Unknown> = load %texture
         %both:!Sparse = spirv.image_sparse_fetch %image, null<vec2<i32>>
         %code:u32 = spirv.composite_extract %both, 0
         %is_resident:bool = spirv.image_sparse_texels_resident %code
         %texel:f32 = spirv.composite_extract %both, 1, 0
         %y:f32 = spirv.select %is_resident, %texel, 0.0f",
    );
    let image = two_texels(ImageKind::D2, Format::R32_FLOAT);
    for program in programs(&module, &CompileOptions::default()) {
        assert_eq!(
            draw_row(
                &program,
                1,
                &Bindings::new().bind(0, 0, Resource::image(&image))
            ),
            [4.0]
        );
    }
}

#[test]
fn a_write_extends_as_told_and_needs_a_writable_image_through_a_call() {
    let ty = "image<u16, 2D, 0, 0, 0, 2, R32i>";
    for (operand, right) in [("SignExtend", -1.0), ("ZeroExtend", 65_535.0)] {
        let module = module(&format!(
            "%target:ptr<UniformConstant, {ty}> = var @DescriptorSet(0) @Binding(0)
             %write = func(%image:{ty}):void {{ $B2: {{
               spirv.image_write %image, null<vec2<i32>>, 65535u16, {operand}
             }} }}
             %main = @compute @workgroup_size(1u, 1u, 1u) func():void {{ $B1: {{
               %loaded:{ty} = load %target
               %done:void = call %write, %loaded
             }} }}"
        ));
        for program in programs(&module, &CompileOptions::default()) {
            let mut image = two_texels(ImageKind::D2, Format::R32_SINT);
            let run = |resource: Resource<'_>| {
                program.dispatch([1, 1, 1], &Bindings::new().bind(0, 0, resource))
            };
            assert_eq!(
                run(Resource::image(&image)).unwrap_err().kind(),
                ErrorKind::Binding
            );
            run(Resource::storage_image(&mut image)).unwrap();
            assert_eq!(image.texels().next().unwrap()[0], right);
        }
    }
}

#[test]
fn the_level_of_detail_is_the_logarithm_of_the_step() {
    let layout = ImageLayout::new(ImageKind::D2, Format::R32_FLOAT, [64, 64, 1]).with_levels(7);
    let numbers = (0..7).flat_map(|level| vec![level as f32; layout.level_range(level).len() / 4]);
    let image = Image::from_bytes(layout, bytemuck::cast_slice(&Vec::from_iter(numbers))).unwrap();
    let mut narrow = Sampler::default();
    (narrow.lod_bias, narrow.min_lod, narrow.max_lod) = (0.5, 1.25, 4.0);
    for program in programs(&sampling(), &CompileOptions::default()) {
        for (sixteenths, sampler) in
            (-20..110).flat_map(|it| [(it, Sampler::default()), (it, narrow)])
        {
            // Each of four pixels steps so many texels.
            let (level, zero) = (sixteenths as f32 / 16.0, [0.0; 4]);
            let plane = Plane::new(zero, [level.exp2() / 16.0, 0.0, 0.0, 0.0], zero);
            let bindings = Bindings::new()
                .texture(1, 3, &image, sampler)
                .plane(Port::Location(0), plane);
            let right = (level + sampler.lod_bias).clamp(sampler.min_lod, sampler.max_lod.min(6.0));
            let tolerance = if sixteenths % 16 == 0 { 0.0 } else { 1e-4 };
            for got in draw_row(&program, 4, &bindings) {
                assert!(
                    (got - f64::from(right)).abs() <= tolerance,
                    "{got} at {level}"
                );
            }
        }
    }
}

#[test]
fn an_image_of_one_level_still_chooses_its_filter_by_the_step() {
    let (image, mut sampler) = (
        two_texels(ImageKind::D2, Format::R32_FLOAT),
        Sampler::new(Filter::Linear, AddressMode::Repeat),
    );
    sampler.minify = Filter::Nearest;
    for program in programs(&sampling(), &CompileOptions::default()) {
        for (across, right) in [(1.0, [5.0, 5.0, 7.0, 7.0]), (9.0, [4.0, 4.0, 8.0, 8.0])] {
            let plane = Plane::new([0.0; 4], [across, 0.0, 0.0, 0.0], [0.0; 4]);
            let bindings = Bindings::new()
                .texture(1, 3, &image, sampler)
                .plane(Port::Location(0), plane);
            assert_eq!(draw_row(&program, 4, &bindings), right);
        }
    }
}

#[test]
fn a_quad_that_lacks_a_lane_takes_its_whole_row_or_column() {
    for (name, step, is_fine) in [
        ("x_coarse", 1, false),
        ("y_coarse", 2, false),
        ("x_fine", 1, true),
        ("y_fine", 2, true),
    ] {
        // Each quad has the lanes that its number has bits for.
        let module = fragment(
            "",
            &format!(
                "%down:f32 = spirv.composite_extract %position, 1
                 %column:u32 = spirv.convert_f_to_u %x
                 %row:u32 = spirv.convert_f_to_u %down
                 %quad:u32 = spirv.u_div %column, 2u
                 %odd:u32 = spirv.u_mod %column, 2u
                 %rows:u32 = spirv.mul %row, 2u
                 %lane:u32 = spirv.add %odd, %rows
                 %bit:u32 = spirv.shift_left_logical 1u, %lane
                 %own:u32 = spirv.bitwise_and %quad, %bit
                 %is_absent:bool = spirv.i_equal %own, 0u
                 if %is_absent [t: $B2, f: $B3] {{
                   $B2: {{ terminate_invocation }}
                   $B3: {{ exit_if }}
                 }}
                 %value:f32 = spirv.convert_u_to_f %bit
                 %y:f32 = spirv.d_pd{name} %value"
            ),
        );
        let right = (0..64).map(|at| {
            let (quad, lane) = (at % 32 / 2, at % 2 + at / 32 * 2);
            let own = if is_fine { lane & !step } else { 0 };
            let first = [own, 0, 3 - step]
                .into_iter()
                .find(|it| quad >> it & quad >> (it + step) & 1 != 0);
            f64::from(match first {
                _ if quad >> lane & 1 == 0 => -1,
                Some(first) => (1 << (first + step)) - (1 << first),
                None => 0,
            })
        });
        let right = Vec::from_iter(right);
        for program in programs(&module, &CompileOptions::default()) {
            let mut picture = Image::new(ImageLayout::new(
                ImageKind::D2,
                Format::R32_FLOAT,
                [32, 2, 1],
            ))
            .unwrap();
            picture.fill(|_| [-1.0; 4]);
            program
                .draw(
                    [32, 2],
                    &Bindings::new().output(Port::Location(0), &mut picture),
                )
                .unwrap();
            assert_eq!(
                Vec::from_iter(picture.texels().map(|it| it[0])),
                right,
                "{name}"
            );
        }
    }
}
