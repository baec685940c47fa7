//! Finds the textures that are depth textures though the module's code never compares with them.
//!
//! A layout says whether a binding holds a depth texture, so all stages must agree. A stage can tell
//! by the image's type, or by the other stage's variable at the same binding.

use ir_core::conventions::{
    ImageAction, ImageArgs, ImageOp, arguments, descriptor_of, image_of, pointee_of,
};
use ir_core::hash::{FastMap, FastSet};
use ir_core::{
    Dim, ExecutionModel, ImageType, Inst, Module, Opcode, Operand, ScalarKind, Step, Value,
};
use text_writer::BindingMap;
use text_writer::names::source_name;
use text_writer::survey::{Survey, Usage, texture_op};

use super::Lowered;
use crate::Options;

/// The type of a texture for which WGSL has a depth texture.
fn plain_texture(module: &Module, root: Value) -> Option<ImageType> {
    image_of(module, pointee_of(module, root)).filter(|image| {
        let texel = module.numeric(image.texel);
        matches!(image.dim, Dim::Dim2D | Dim::Cube)
            && image.sampled != Some(false)
            && texel.is_some_and(|it| it.scalar.kind == ScalarKind::Float)
    })
}

/// Whether an instruction gives the same for a depth texture as for a texture that holds depth.
fn suits_depth(module: &Module, inst: Inst, op: ImageOp) -> bool {
    let args = ImageArgs::of(module, inst, op);
    let is_zero = |it: Value| module.constant_bits(it) == Some(0);
    match op.action {
        _ if op.compares => true,
        ImageAction::Sample => {
            args.bias.is_none() && args.gradients.is_none() && args.level.is_none_or(is_zero)
        }
        ImageAction::Gather => args.third.is_some_and(is_zero),
        _ => true,
    }
}

/// The roots of the textures that are used as no depth texture can be. Vulkan lets an image that is
/// declared as depth hold colours, which shows where more than its first channel is read.
fn colour_textures(module: &Module, survey: &Survey) -> Vec<Value> {
    let (mut roots, mut texels) = (Vec::new(), FastMap::<Value, Value>::default());
    for &step in &survey.steps {
        let Step::Inst(inst) = step else { continue };
        let opcode = module.op(inst).opcode();
        let takes_first = opcode == Some(Opcode::CompositeExtract)
            && module.operands(inst)[1..] == [Operand::Literal(0)];
        if !takes_first {
            roots.extend(module.args(inst).filter_map(|it| texels.get(&it)));
        }
        if let Some(op) = opcode.and_then(texture_op)
            && let Some(root) = survey.root(module.arg(inst, 0))
        {
            roots.extend((!suits_depth(module, inst, op)).then_some(root));
            if !op.compares && matches!(op.action, ImageAction::Sample | ImageAction::Fetch) {
                texels.extend(module.result(inst).map(|it| (it, root)));
            }
        }
    }
    roots
}

/// What a vertex shader uses at a binding with which a fragment shader compares, and the other way
/// round. Where a stage comes twice, which shaders share a pipeline is not known, so the two
/// variables must also have one name.
fn compared_by_the_other_stage(lowered: &Lowered<'_>, map: &BindingMap) -> FastSet<Value> {
    let (module, survey) = (&*lowered.module, &lowered.survey);
    let stages = [ExecutionModel::Vertex, ExecutionModel::Fragment];
    let entries = |stage| (module.entry_points().iter()).filter(move |it| it.stage == stage);
    let is_one_pipeline = stages.iter().all(|&it| entries(it).count() == 1);
    let [vertex, fragment] = stages.map(|stage| {
        FastSet::from_iter(entries(stage).flat_map(|it| survey.globals_reached(it.function)))
    });
    let identity = |&variable: &Value| {
        let resource = lowered.resource(variable);
        let name = match is_one_pipeline {
            true => None,
            false => Some(source_name(module, resource.origin.variable)?),
        };
        let at = descriptor_of(module, variable)?;
        Some((at, map.parting_rule(&resource), name))
    };
    let mut found = FastSet::default();
    for (own, other) in [(&vertex, &fragment), (&fragment, &vertex)] {
        let compared = (other.iter()).filter(|&&it| survey.usage(it).has(Usage::DEPTH));
        let compared = FastSet::from_iter(compared.filter_map(identity));
        let is_same = |it: &Value| identity(it).is_some_and(|it| compared.contains(&it));
        found.extend(own.iter().copied().filter(is_same));
    }
    found
}

/// Notes in the survey which other textures, and which parameters that take them, hold depth.
pub(super) fn mark_depth_textures(lowered: &mut Lowered<'_>, options: &Options) {
    let (module, survey) = (&*lowered.module, &lowered.survey);
    let is_compared = |it: Value| survey.usage(it).has(Usage::DEPTH);
    let globals = || survey.globals.iter().copied();
    let compared = match module.entry_points().len() > 1 && globals().any(is_compared) {
        true => compared_by_the_other_stage(lowered, &options.binding_map()),
        false => FastSet::default(),
    };
    let is_candidate = |it: Value| {
        plain_texture(module, it)
            .is_some_and(|image| image.depth == Some(true) || compared.contains(&it))
    };
    let candidates = Vec::from_iter(globals().filter(|&it| !is_compared(it) && is_candidate(it)));
    if candidates.is_empty() {
        return;
    }
    // A parameter has one type, so it and all its arguments decide together.
    let mut neighbours = FastMap::<Value, Vec<Value>>::default();
    for call in survey.graph.calls() {
        for (param, arg) in arguments(module, call.inst) {
            if let Some(root) = survey
                .root(arg)
                .filter(|&it| plain_texture(module, it).is_some())
            {
                neighbours.entry(param).or_default().push(root);
                neighbours.entry(root).or_default().push(param);
            }
        }
    }
    let reach = |mut pending: Vec<Value>| {
        let mut reached = FastSet::default();
        while let Some(root) = pending.pop() {
            if reached.insert(root) {
                pending.extend(neighbours.get(&root).into_iter().flatten());
            }
        }
        reached
    };
    let colours = reach(
        colour_textures(module, survey)
            .into_iter()
            .chain(globals().filter(|&it| !is_candidate(it)))
            .collect(),
    );
    for root in reach(candidates).difference(&colours) {
        lowered.survey.add_usage(*root, Usage::DEPTH);
    }
}
