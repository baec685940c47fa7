//! A second, read-only variable for a resource that a vertex shader reads and others write.
//!
//! WGSL gives a variable one access, and a vertex shader may name none that can be written. Two
//! variables may share a binding if no entry point uses both. A fragment shader that only reads gets
//! the second one too, since the stages of a pipeline must agree on the access.

use ir_core::conventions::{
    Touch, arguments, callee_of, class_of, descriptor_of, pointee_of, touch,
};
use ir_core::hash::{FastMap, FastSet};
use ir_core::{ExecutionModel, Function, Inst, InstKind, Module, Opcode, Value};
use text_writer::survey::{Survey, Usage};

use super::storage::is_storage;
use super::{Lowered, inlining};
use crate::Output;
use crate::error::Result;

/// Whether any resource is written in a module that has a vertex shader.
#[inline]
fn may_be_needed(lowered: &Lowered<'_>) -> bool {
    let mut entries = lowered.module.entry_points().iter();
    entries.any(|it| it.stage == ExecutionModel::Vertex)
        && !lowered.authored.is_only_wgsl
        && written(lowered).next().is_some()
}

fn written<'a>(lowered: &'a Lowered<'_>) -> impl Iterator<Item = Value> + 'a {
    let globals = lowered.survey.globals.iter().copied();
    globals
        .filter(|&it| lowered.survey.usage(it).has(Usage::WRITE) && is_storage(&lowered.module, it))
}

fn entries(module: &Module, stage: ExecutionModel) -> impl Iterator<Item = Function> + '_ {
    let entries = module.entry_points().iter();
    entries
        .filter(move |it| it.stage == stage)
        .map(|it| it.function)
}

/// The roots that a function and its callees may write through.
fn written_from(module: &Module, survey: &Survey, entry: Function) -> FastSet<Value> {
    let mut roots = FastSet::default();
    for function in survey.graph.reached_from(entry) {
        for inst in survey.insts_of(survey.facts(function)) {
            if module.op(inst) == InstKind::Call.into() {
                let passed = arguments(module, inst);
                let passed = passed.filter(|&(param, _)| survey.usage(param).has(Usage::WRITE));
                roots.extend(passed.filter_map(|(_, arg)| survey.root(arg)));
                continue;
            }
            roots.extend(module.args(inst).enumerate().filter_map(|(position, arg)| {
                let root = survey.root(arg)?;
                (!matches!(touch(module, inst, position), Touch::None | Touch::Read))
                    .then_some(root)
            }));
        }
    }
    roots
}

/// A vertex shader that itself writes still does so afterwards, and the printer refuses it.
pub(super) fn separate(lowered: &mut Lowered<'_>, output: &mut Output) -> Result<()> {
    if !may_be_needed(lowered) {
        return Ok(());
    }
    let vertex_entries = FastSet::from_iter(entries(&lowered.module, ExecutionModel::Vertex));
    let reached = vertex_entries
        .iter()
        .flat_map(|&it| lowered.survey.globals_reached(it));
    let reached = FastSet::from_iter(reached);
    // In a linked module, the vertex shader may have a variable of its own at the binding.
    let place = |&it: &Value| descriptor_of(&lowered.module, it);
    let places = FastSet::from_iter(reached.iter().filter_map(place));
    let is_shared =
        |it: &Value| reached.contains(it) || place(it).is_some_and(|it| places.contains(&it));
    let shared = Vec::from_iter(written(lowered).filter(is_shared));
    if shared.is_empty() {
        return Ok(());
    }
    // Each entry point that gets second variables, with the ones that it must keep.
    let mut readers = FastMap::from_iter(vertex_entries.iter().map(|&it| (it, FastSet::default())));
    for entry in entries(&lowered.module, ExecutionModel::Fragment) {
        let kept = written_from(&lowered.module, &lowered.survey, entry);
        let used = lowered.survey.globals_reached(entry);
        if (used.iter()).any(|it| shared.contains(it) && !kept.contains(it)) {
            readers.insert(entry, kept);
        }
    }
    inline_users(lowered, &readers.keys().copied().collect(), &shared)?;
    // A call that kills from a continuing block stays, and no entry point may have both variables.
    let survey = &lowered.survey;
    for (&entry, kept) in &mut readers {
        let callees = survey.graph.reached_from(entry).into_iter();
        let callees = callees.filter(|&it| it != entry);
        kept.extend(callees.flat_map(|it| survey.globals_of(survey.facts(it))));
    }
    let views = lowered.edit(|module, survey| {
        let only_reads = |module: &Module, inst, variable| {
            let kept = module.function_of(inst).and_then(|it| readers.get(&it));
            kept.is_some_and(|it| !it.contains(&variable))
        };
        // Nothing writes the resource while a draw has it bound for reading.
        for &atomic in &survey.work.atomics {
            let pointer = module.arg(atomic, 0);
            if module.op(atomic).opcode() == Some(Opcode::AtomicLoad)
                && let Some(root) = survey.root(pointer).filter(|it| shared.contains(it))
                && only_reads(module, atomic, root)
            {
                module.rewrite(atomic, InstKind::Load, &[pointer.into()]);
            }
        }
        let view = |&variable: &Value| {
            let class = class_of(module, variable).expect("a variable is a pointer");
            let view = module.add_variable(class, pointee_of(module, variable));
            module.copy_annotations(variable, view, |_| true);
            if let Some(name) = module.name(variable).filter(|it| !it.is_empty()) {
                module.set_name(view, &format!("{name}_read"));
            }
            for used in module.uses(variable) {
                if only_reads(module, used.inst, variable) {
                    module.set_operand(used.inst, used.index, view);
                }
            }
            (variable, view)
        };
        let views = Vec::from_iter(shared.iter().map(view));
        module.forget_uses();
        views
    })?;
    let fragment_entries = entries(&lowered.module, ExecutionModel::Fragment);
    let of_fragments =
        FastSet::from_iter(fragment_entries.flat_map(|it| lowered.survey.globals_reached(it)));
    for (variable, view) in views {
        lowered.origins.derive(view, variable);
        if reached.contains(&variable)
            && of_fragments.contains(&variable)
            && lowered.survey.usage(variable).has(Usage::WRITE)
        {
            let what = "a resource is read-only for a vertex shader and writable for a fragment \
                        shader, so WebGPU cannot have the two in one pipeline";
            output.warn(&lowered.module, variable, what);
        }
    }
    Ok(())
}

/// Leaves no use of `shared` in a function that one of `entries` calls, and others may too.
fn inline_users(
    lowered: &mut Lowered<'_>,
    entries: &FastSet<Function>,
    shared: &[Value],
) -> Result<()> {
    let (survey, shared) = (&lowered.survey, FastSet::from_iter(shared));
    let mut users = FastSet::default();
    for facts in &survey.functions {
        let mut calls = survey.graph.calls_of(facts.function).iter();
        if survey
            .globals_of(facts)
            .iter()
            .any(|it| shared.contains(it))
            || calls.any(|it| users.contains(&it.callee))
        {
            users.insert(facts.function);
        }
    }
    let mut calls = entries.iter().flat_map(|&it| survey.graph.calls_of(it));
    if !calls.any(|it| users.contains(&it.callee)) {
        return Ok(());
    }
    inlining::check(lowered, |call| users.contains(&call.callee))?;
    let is_chosen = |module: &Module, call: Inst| {
        users.contains(&callee_of(module, call))
            && module
                .function_of(call)
                .is_some_and(|it| entries.contains(&it))
    };
    lowered.edit(|module, _| _ = ir_passes::inline_calls(module, is_chosen))
}
