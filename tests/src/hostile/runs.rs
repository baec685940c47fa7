//! Short runs of any module on the executor.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::num::NonZeroUsize;

use ir_core::{ExecutionModel, Module, ScalarKind};
use ir_exec::{
    AddressMode, Bindings, CompileOptions, Filter, Format, Image, ImageKind, ImageLayout, Plane,
    Port, Program, Resource, RunOptions, Sampler,
};
use ir_reflect::{DescriptorKind, Element, EntryPoint};

use super::accepted;
use crate::executor::{are_same_bits, every_backend, is_for_the_interpreter};
use crate::memory::guarded;

/// So many invocations run in lockstep on every back end, so even a race has one result.
const IN_LOCKSTEP: u32 = 32;

#[derive(Clone)]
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

/// The resources of an entry point by their places, and its first output.
#[derive(Clone)]
pub(super) struct Memory(BTreeMap<(u32, u32), Data>, Image);

impl Memory {
    pub(super) fn of(entry: &EntryPoint) -> Option<Self> {
        let bound = |it: &ir_reflect::Binding| Some(((it.set, it.binding), data_for(it)?));
        let output = ImageLayout::new(ImageKind::D2, Format::RGBA32_FLOAT, [3, 2, 1]);
        Some(Self(
            entry.bindings.iter().map(bound).collect::<Option<_>>()?,
            accepted(Image::new(output))?,
        ))
    }

    fn parts(&self) -> impl Iterator<Item = Vec<u8>> {
        let resources = self.0.values().map(|data| match data {
            Data::Buffer(words) => words.iter().flat_map(|it| it.to_le_bytes()).collect(),
            Data::Image(image) => image.bytes().to_vec(),
            Data::Sampler => Vec::new(),
        });
        resources.chain([self.1.bytes().to_vec()])
    }
}

/// Runs a valid module on every back end, in memory that ends at guard pages, and compares the
/// results unless it could race. Says whether it did compare them.
pub fn compare_backends(module: &Module) -> bool {
    let reflection = accepted(ir_reflect::reflect(module));
    let entry = reflection.as_ref().and_then(|it| it.entry_points.first());
    let Some((entry, before)) = entry.and_then(|it| Some((it, Memory::of(it)?))) else {
        return false;
    };
    let lanes = entry.workgroup_size.into_iter().flatten();
    let may_race = lanes.fold(1, u32::saturating_mul) > IN_LOCKSTEP;
    let mut results = Vec::new();
    for (backend, options) in every_backend(&CompileOptions::default()) {
        let program = match Program::compile_with(module, &options) {
            Ok(program) => program,
            Err(error) if results.is_empty() || is_for_the_interpreter(&error) => return false,
            Err(error) => panic!("only {backend} refuses it: {error}\n{module}"),
        };
        let mut memory = guarded(|| before.clone());
        // Unrolled loops take fewer steps, so the budget can end one run and not another.
        results.push(run(&program, &mut memory, 1).map(|()| (backend, memory)));
    }
    let mut ended = results.iter().flatten().filter(|_| !may_race);
    let Some((first, expected)) = ended.next() else {
        return false;
    };
    for (backend, memory) in ended {
        let mut parts = expected.parts().zip(memory.parts());
        let is_same = parts.all(|(a, b)| are_same_bits(&a, &b));
        assert!(is_same, "{first} and {backend} differ on\n{module}");
    }
    true
}

/// Runs a few invocations for a few steps.
pub(super) fn run(program: &Program, memory: &mut Memory, workgroups: u32) -> Option<()> {
    let (pushed, sampler) = (
        [1u32; 64],
        Sampler::new(Filter::Linear, AddressMode::Repeat),
    );
    let mut bindings = Bindings::new()
        .push_constants(&pushed)
        .output(Port::Location(0), &mut memory.1);
    for (&(set, binding), data) in &mut memory.0 {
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
        _ => program.dispatch_with([workgroups, 1, 1], &bindings, &options),
    }))
}
