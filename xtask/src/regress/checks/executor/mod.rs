//! The executor as a second judge: a module gives the same results before and after a transform.

mod inputs;

use std::num::NonZeroUsize;

use anyhow::Result;
use ir_core::{Declaration, ExecutionModel, InstKind, Module, Opcode, StorageClass};
use ir_exec::{CompileOptions, Program, RunOptions};
use ir_reflect::{EntryPoint, Reflection};

use self::inputs::{Memory, PICTURE, VERTICES};
use crate::corpus::{Shader, Suite, Variant};
use crate::regress::{Outcome, Stop, Subject};

/// The share of the corpus's vertex, fragment and compute modules that must run.
const CORPUS_TARGET: f64 = 0.85;

const STEP_BUDGET: u64 = 20_000;

/// How far `-O` may move a float, relative to its size or to 1. It folds functions with more
/// precision than a shader has.
const TOLERANCE: f32 = 1e-3;

pub(super) fn results_are_kept(subject: &Subject) -> Outcome {
    let module = subject.module()?;
    let stages = [
        ExecutionModel::Vertex,
        ExecutionModel::Fragment,
        ExecutionModel::GLCompute,
    ];
    let reflection = ir_reflect::reflect(module).map_err(Stop::at("reflect"))?;
    let entries = Vec::from_iter(
        reflection
            .entry_points
            .iter()
            .filter(|it| stages.contains(&it.stage)),
    );
    if entries.is_empty() {
        return Err(Stop::DoesNotApply);
    }
    let again = spirv_reader::read(subject.output()?).map_err(Stop::at("read again"))?;
    let defined = without_undefined_values(module);
    let mut optimized = defined.clone();
    ir_passes::optimize(&mut optimized);
    for entry in entries {
        let run = |module| run(module, &reflection, entry);
        for (stage, before, after, tolerance) in [
            ("round trip", module, &again, 0.0),
            ("-O", &defined, &optimized, TOLERANCE),
        ] {
            let before = run(before).map_err(|it| Stop::skipped("not run", it))?;
            let after =
                run(after).map_err(|it| Stop::failed(stage, format!("it no longer runs: {it}")))?;
            before.compare(&after, tolerance).map_err(Stop::at(stage))?;
        }
    }
    Ok(())
}

fn run(module: &Module, reflection: &Reflection, entry: &EntryPoint) -> Result<Memory> {
    let options = CompileOptions::default()
        .with_entry_point(&entry.name)
        .with_stage(entry.stage);
    let program = Program::compile_with(module, &options.with_optimization(false))?;
    let mut memory = Memory::for_entry(reflection, entry)?;
    let options = RunOptions::default()
        .with_threads(NonZeroUsize::MIN)
        .with_step_budget(STEP_BUDGET);
    let bindings = memory.bind();
    match entry.stage {
        ExecutionModel::Vertex => program.shade_vertices_with(VERTICES, &bindings, &options),
        ExecutionModel::Fragment => program.draw_with(PICTURE, &bindings, &options),
        _ => program.dispatch_with([2, 1, 1], &bindings, &options),
    }?;
    Ok(memory)
}

/// The module with zero for all that it leaves undefined, which `-O` may take to be anything.
fn without_undefined_values(module: &Module) -> Module {
    let mut module = module.clone();
    let listed = module.declarations().iter().filter_map(|&it| match it {
        Declaration::Inst(inst) => Some(inst),
        _ => None,
    });
    let interned = module
        .all_values()
        .filter(|&it| module.is_global(it))
        .filter_map(|it| module.def_inst(it));
    for inst in Vec::from_iter(listed.chain(interned).chain(module.walk_functions())) {
        let Some((result, ty)) = module
            .result(inst)
            .and_then(|it| Some((it, module.try_type_of(it)?)))
        else {
            continue;
        };
        let is_own = matches!(
            module.storage_class(ty),
            Some(StorageClass::Function | StorageClass::Private | StorageClass::Output)
        );
        if module.op(inst) == InstKind::Var.into() && is_own && module.operands(inst).is_empty() {
            let zero = module.null(module.pointee(ty).unwrap_or(ty));
            module.set_operands(inst, &[zero.into()]);
        } else if module.op(inst) == Opcode::Undef.into() && module.is_global(result) {
            module.rewrite(inst, Opcode::ConstantNull, &[]);
        } else if module.op(inst) == Opcode::Undef.into() {
            let zero = module.null(ty);
            module.rewrite(inst, Opcode::CopyObject, &[zero.into()]);
        }
    }
    module
}

/// The share that only a run over the whole corpus can be held to.
pub(super) fn enough_run(outcomes: &[(&Shader, &Outcome)]) -> Result<(String, bool)> {
    let corpus = outcomes
        .iter()
        .filter(|(it, _)| (it.suite, it.variant) == (Suite::Corpus, Variant::Plain));
    let runnable = corpus.filter(|(_, outcome)| !matches!(outcome, Err(Stop::DoesNotApply)));
    let (all, passed) = (
        runnable.clone().count(),
        runnable.filter(|(_, it)| it.is_ok()).count(),
    );
    let line = format!(
        "The executor runs {passed} of the corpus's {all} vertex, fragment and compute modules \
         with the same results (target for the whole corpus: {}%)",
        100.0 * CORPUS_TARGET
    );
    Ok((
        line,
        all < 2000 || passed as f64 >= CORPUS_TARGET * all as f64,
    ))
}
