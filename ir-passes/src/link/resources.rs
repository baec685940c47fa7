//! Decides which variables of the inputs are one resource.
//!
//! The stages of a pipeline have one descriptor at a binding. Other shaders may use the number for
//! anything, so theirs must also agree in name, and in whether they compare depths.

use std::borrow::Cow;
use std::collections::HashMap;

use ir_core::conventions::{
    CallGraph, ImageAction, ImageOp, Roots, arguments, contents_of, descriptor_of, without_arrays,
};
use ir_core::hash::{FastMap, FastSet};
use ir_core::{Decoration, ExecutionModel, Id, Module, Opcode, StorageClass, Value};

use super::twins::{Node, Twins, decorations};
use super::{Input, LinkOptions, RenamedResource, notes};
use crate::Binding;

/// Whether each input holds only stages of the one pipeline that draws. If a stage comes twice,
/// which shaders go together is not known, and none does.
pub(super) fn members_of_sole_pipeline(inputs: &[Input]) -> Vec<bool> {
    let stages_of = |input: &Input| {
        let entries = input.module.entry_points().iter();
        Vec::from_iter(entries.map(|it| it.stage))
    };
    let draws = |stage: &ExecutionModel| *stage != ExecutionModel::GLCompute;
    let mut seen = FastSet::default();
    let mut stages = inputs.iter().flat_map(stages_of).filter(draws);
    let is_sole = stages.all(|it| seen.insert(it));
    Vec::from_iter((inputs.iter()).map(|it| is_sole && stages_of(it).iter().all(draws)))
}

/// Each resource or block of push constants that an earlier input has too, with that one.
/// `starts` has the first value of each input after the first.
pub(super) fn shared(
    module: &Module,
    shapes: &Twins,
    starts: &[usize],
    is_in_pipeline: &[bool],
    options: &LinkOptions,
) -> Vec<(Value, Value)> {
    let (uses, facts) = (image_uses(module), notes::facts(module));
    let use_of = |variable| uses.get(&variable).copied().unwrap_or_default();
    let input_of = |variable| input_of(starts, variable);
    let resources = Vec::from_iter(module.variables().filter_map(|variable| {
        let (ty, descriptor) = (module.type_of(variable), descriptor_of(module, variable));
        let is_pushed = module.storage_class(ty) == Some(StorageClass::PushConstant);
        let is_plain = module.pointee(ty).is_some() && module.def_op(variable)?.1.is_empty();
        (is_plain && (is_pushed || descriptor.is_some()))
            .then(|| (variable, (descriptor, shapes.of_type(ty))))
    }));

    // To the other inputs, the pipeline has its first name for a resource, and all its uses.
    let mut of_pipeline = HashMap::new();
    for &(variable, slot) in resources.iter().filter(|it| is_in_pipeline[input_of(it.0)]) {
        let (_, compares) = of_pipeline.entry(slot).or_insert((variable, false));
        *compares |= use_of(variable).compares;
    }
    let is_kept = |name: &Cow<'_, str>| options.kept_names.iter().any(|it| it == name);
    let mut repeats = HashMap::<_, usize>::new();
    let mut firsts = HashMap::new();
    let shared = resources.into_iter().filter_map(|(variable, slot)| {
        let (input, own) = (input_of(variable), use_of(variable));
        let (namesake, compares) = match is_in_pipeline[input] {
            true => of_pipeline[&slot],
            false => (variable, own.compares),
        };
        let place = [Decoration::DescriptorSet, Decoration::Binding];
        let key = (
            slot,
            decorations(module, Node::Value(variable), &place),
            name_of(module, namesake),
            names_of(module, variable).map(|name| name.filter(is_kept)),
            ImageUse { compares, ..own },
            (module.name(variable)).and_then(|name| {
                facts
                    .get(&notes::subject(module, variable, &name)?)
                    .cloned()
            }),
        );
        // Two equal variables of one input stay two.
        let nth = repeats.entry((input, key.clone())).or_default();
        *nth += 1;
        let first = *firsts.entry((*nth, key)).or_insert(variable);
        (first != variable).then_some((variable, first))
    });
    shared.collect()
}

/// Those of [`shared`] that lose their names.
pub(super) fn renamed(
    module: &Module,
    shared: &[(Value, Value)],
    starts: &[usize],
) -> Vec<RenamedResource> {
    let renamed = shared.iter().filter_map(|&(variable, first)| {
        let from = name_of(module, variable)?;
        let to = name_of(module, first).unwrap_or_default();
        (from != to).then(|| RenamedResource {
            input: input_of(starts, variable),
            binding: Binding::of(module, variable),
            from: from.into(),
            to: to.into(),
        })
    });
    renamed.collect()
}

fn input_of(starts: &[usize], variable: Value) -> usize {
    starts.partition_point(|&start| start <= variable.index())
}

/// That of a variable, or else of its block.
fn name_of(module: &Module, variable: Value) -> Option<Cow<'_, str>> {
    names_of(module, variable).into_iter().flatten().next()
}

/// That of a variable, and that of its block.
fn names_of(module: &Module, variable: Value) -> [Option<Cow<'_, str>>; 2] {
    let block = without_arrays(module, contents_of(module, variable));
    [module.name(variable), module.name(block)].map(|name| name.filter(|it| !it.is_empty()))
}

/// The uses that decide an image's type in WGSL. Few formats of a storage image allow both reading
/// and writing, and a texture that is compared with has no colours.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct ImageUse {
    reads: bool,
    writes: bool,
    compares: bool,
}

fn image_uses(module: &Module) -> FastMap<Value, ImageUse> {
    let (mut all, mut roots) = (FastMap::<Value, ImageUse>::default(), Roots::default());
    let graph = CallGraph::of(module, module.functions().iter().copied());
    let functions = graph.callees_first().iter();
    let bodies = functions.filter_map(|it| it.body(module));
    for inst in bodies.flat_map(|it| module.walk(it)) {
        let opcode = module.op(inst).opcode();
        let uses = if let Some(op) = opcode.and_then(ImageOp::of) {
            let own = ImageUse {
                reads: op.action == ImageAction::Read,
                writes: op.action == ImageAction::Write,
                compares: op.compares,
            };
            vec![(module.arg(inst, 0), own)]
        } else if opcode == Some(Opcode::FunctionCall) {
            let passed = arguments(module, inst);
            Vec::from_iter(passed.filter_map(|(param, arg)| Some((arg, *all.get(&param)?))))
        } else {
            continue;
        };
        for (image, own) in uses {
            let known = all.entry(roots.of(module, image)).or_default();
            known.reads |= own.reads;
            known.writes |= own.writes;
            known.compares |= own.compares;
        }
    }
    all
}
