//! The executor as a second judge: a module gives the same results before and after a transform.

pub(super) mod backends;
mod cells;
pub(super) mod checked;
mod defined;
pub(super) mod drivers;
mod job;
mod races;

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use ir_core::{ExecutionModel, Module};
use ir_exec::{Backend, CompileOptions, Program, RunOptions};
use ir_reflect::{EntryPoint, Reflection};
use ir_verify::Inputs;

use self::defined::without_undefined_values;
use crate::corpus::{Shader, Suite, Variant};
use crate::regress::{Outcome, Stop, Subject, each};

/// The share of the corpus's vertex, fragment and compute modules that must run.
const CORPUS_TARGET: f64 = 0.85;

const STEP_BUDGET: u64 = 20_000;
const PICTURE: [u32; 2] = [7, 5];
const VERTICES: u32 = 9;

fn runnable(reflection: &Reflection) -> Outcome<Vec<&EntryPoint>> {
    use ir_core::ExecutionModel as Stage;
    let mut entries = Vec::from_iter(&reflection.entry_points);
    entries.retain(|it| matches!(it.stage, Stage::Vertex | Stage::Fragment | Stage::GLCompute));
    match entries.is_empty() {
        true => Err(Stop::DoesNotApply),
        false => Ok(entries),
    }
}

pub(super) fn results_are_kept(subject: &Subject) -> Outcome {
    let module = subject.module()?;
    let reflection = ir_reflect::reflect(module).map_err(Stop::at("reflect"))?;
    let entries = runnable(&reflection)?;
    let again = spirv_reader::read(subject.output()?).map_err(Stop::at("read again"))?;
    let defined = without_undefined_values(module);
    let mut optimized = defined.clone();
    ir_passes::optimize(&mut optimized);
    let check = |entry: &EntryPoint| -> Outcome {
        let inputs = inputs_for(module, entry, 2, PICTURE);
        let inputs = inputs.map_err(|it| Stop::skipped("not run", it))?;
        let run = |module| run(module, entry, &inputs);
        for (stage, before, after, compare) in [
            (
                "round trip",
                module,
                &again,
                same_bytes as fn(&Inputs, &Inputs) -> _,
            ),
            ("-O", &defined, &optimized, near_numbers),
        ] {
            let before = run(before).map_err(|it| Stop::skipped("not run", it))?;
            let after =
                run(after).map_err(|it| Stop::failed(stage, format!("it no longer runs: {it}")))?;
            compare(&before, &after).map_err(Stop::at(stage))?;
        }
        Ok(())
    };
    each(entries.into_iter().map(check))
}

fn same_bytes(before: &Inputs, after: &Inputs) -> Result<()> {
    for (before, after) in before.parts().iter().zip(after.parts()) {
        ensure!(
            before.bytes() == after.bytes(),
            "a result differs\nin {}",
            before.place()
        );
    }
    Ok(())
}

/// `-O` folds functions with more precision than a shader has.
fn near_numbers(before: &Inputs, after: &Inputs) -> Result<()> {
    if same_bytes(before, after).is_ok() {
        return Ok(());
    }
    for (before, after) in cells::of(before).into_iter().zip(cells::of(after)) {
        let (was, now) = (before.value, after.value);
        ensure!(
            before.is_near(after),
            "a result differs\n{} was {was}, and is now {now}",
            before.place()
        );
    }
    Ok(())
}

fn options_for(entry: &EntryPoint) -> CompileOptions {
    CompileOptions::default()
        .with_entry_point(&entry.name)
        .with_stage(entry.stage)
}

fn run(module: &Module, entry: &EntryPoint, inputs: &Inputs) -> Result<Inputs> {
    let options = options_for(entry).with_backend(Backend::Interpreter);
    let program = Program::compile_with(module, &options.with_optimization(false))?;
    let mut memory = inputs.clone();
    execute(&program, &mut memory)?;
    Ok(memory)
}

fn inputs_for(
    module: &Module,
    entry: &EntryPoint,
    workgroups: u32,
    [width, height]: [u32; 2],
) -> Result<Inputs> {
    let extent = match entry.stage {
        ExecutionModel::Vertex => [VERTICES, 1, 1],
        ExecutionModel::Fragment => [width, height, 1],
        _ => [workgroups, 1, 1],
    };
    Ok(Inputs::gentle(module, &entry.name, entry.stage, extent)?)
}

fn execute(program: &Program, memory: &mut Inputs) -> Result<(), ir_exec::Error> {
    let options = RunOptions::default()
        .with_threads(NonZeroUsize::MIN)
        .with_step_budget(STEP_BUDGET);
    memory.run(program, &options)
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
    Ok((line, passed as f64 >= CORPUS_TARGET * all as f64))
}
