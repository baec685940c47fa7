//! Sends a valid module through everything that takes one.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::num::NonZeroUsize;

use ir_core::{ExecutionModel, Module, ScalarKind};
use ir_exec::{
    AddressMode, Bindings, CompileOptions, Filter, Format, Image, ImageKind, ImageLayout, Plane,
    Port, Program, Resource, RunOptions, Sampler,
};
use ir_passes::Pass;
use ir_reflect::{DescriptorKind, Element, EntryPoint};
use wgsl_writer::{Options, PushConstants};

use super::accepted;

/// How far a module got.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach {
    /// Whether it became WGSL.
    pub is_translated: bool,
    /// Whether the executor ran it.
    pub has_run: bool,
}

#[track_caller]
fn assert_valid(module: &Module, after: &str, original: &Module) {
    if let Err(errors) = ir_core::validate(module) {
        panic!("invalid after {after}: {errors}\nfrom\n{original}");
    }
}

/// A consumer may refuse the module, but what it makes must validate.
pub fn consume(module: &Module) -> Reach {
    let text = module.to_string();
    match ir_core::parse(&text) {
        Ok(parsed) => assert_valid(&parsed, "printing and parsing", module),
        Err(error) => panic!("the text does not parse: {error}\n{text}"),
    }
    if let Some(words) = accepted(spirv_writer::write(module))
        && let Some(again) = accepted(spirv_reader::read(&words))
    {
        assert_valid(&again, "a round trip", module);
    }
    for pass in passes(module) {
        let mut changed = module.clone();
        if accepted(pass.run(&mut changed)).is_some() {
            assert_valid(&changed, &pass.to_string(), module);
            if pass.to_string() == "optimize" {
                accepted(spirv_writer::write(&changed));
                accepted(wgsl_writer::write(&changed));
            }
        }
    }
    let mut reach = Reach {
        is_translated: accepted(wgsl_writer::write(module)).is_some(),
        has_run: false,
    };
    let reflection = accepted(ir_reflect::reflect(module));
    let entry = reflection.as_ref().and_then(|it| it.entry_points.first());
    if entry.is_some_and(|it| !it.push_constants.is_empty()) {
        let options = Options::default().with_push_constants(PushConstants::Immediate);
        accepted(wgsl_writer::write_with(module, &options));
    }
    for optimize in [false, true] {
        let options = CompileOptions::default().with_optimization(optimize);
        if let Some(program) = accepted(Program::compile_with(module, &options))
            && let Some(entry) = entry
        {
            reach.has_run |= run(&program, entry).is_some();
        }
    }
    reach
}

fn passes(module: &Module) -> impl Iterator<Item = Pass> {
    let first = module.entry_points().first();
    let name = first
        .map(|it| module.text(it.name))
        .filter(|it| !it.is_empty());
    let name = name.unwrap_or("main".into());
    Pass::all().iter().map(move |info| {
        let text = match info.name() {
            "keep-entry-point" => format!("keep-entry-point={name}"),
            "remap-bindings" => "remap-bindings=+1".into(),
            plain => plain.into(),
        };
        text.parse()
            .expect("each pass is given the argument that it needs")
    })
}

enum Data {
    Buffer(Vec<u32>),
    Image(Image),
    Sampler,
}

/// Something small that `binding` can be given.
fn data_for(binding: &ir_reflect::Binding) -> Option<Data> {
    let Element::Image {
        dim,
        arrayed,
        multisampled,
        format,
        scalar,
        ..
    } = binding.ty.element
    else {
        return Some(match binding.kind {
            DescriptorKind::Sampler => Data::Sampler,
            _ => Data::Buffer(Vec::from_iter(0..100)),
        });
    };
    let kind = ImageKind::from_spirv(dim, arrayed)?;
    let format = Format::from_spirv(format).unwrap_or(match scalar.map(|it| it.kind) {
        Some(ScalarKind::Sint) => Format::R32_SINT,
        Some(ScalarKind::Uint) => Format::R32_UINT,
        _ => Format::RGBA32_FLOAT,
    });
    let size = [0, 1, 2].map(|axis| if axis < kind.dimensions() { 2 } else { 1 });
    let layout = ImageLayout::new(kind, format, size);
    let layout = if arrayed {
        layout.with_layers(6)
    } else {
        layout
    };
    let layout = if multisampled {
        layout.with_samples(2)
    } else {
        layout
    };
    accepted(Image::new(layout)).map(Data::Image)
}

/// Runs a few invocations for a few steps.
fn run(program: &Program, entry: &EntryPoint) -> Option<()> {
    let mut memory = BTreeMap::new();
    for binding in &entry.bindings {
        memory.insert((binding.set, binding.binding), data_for(binding)?);
    }
    let (pushed, sampler) = (
        [1u32; 64],
        Sampler::new(Filter::Linear, AddressMode::Repeat),
    );
    let mut bindings = Bindings::new().push_constants(&pushed);
    for (&(set, binding), data) in &mut memory {
        let resource = match data {
            Data::Buffer(words) => Resource::buffer(words),
            Data::Image(image) => Resource::storage_image(image).with_sampler(sampler),
            Data::Sampler => Resource::sampler(sampler),
        };
        bindings = bindings.bind(set, binding, resource);
    }
    for location in 0..64 {
        bindings = bindings.plane(Port::Location(location), Plane::COORDINATE);
    }
    let options = RunOptions::default()
        .with_threads(NonZeroUsize::MIN)
        .with_step_budget(50);
    accepted(black_box(match program.stage() {
        ExecutionModel::Vertex => program.shade_vertices_with(3, &bindings, &options),
        ExecutionModel::Fragment => program.draw_with([3, 2], &bindings, &options),
        _ => program.dispatch_with([2, 1, 1], &bindings, &options),
    }))
}
