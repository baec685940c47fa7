//! Every back end gives the interpreter's bits, in memory that ends at guard pages.
//!
//! Made-up inputs lead many a module into a race, which back ends may settle differently. But all
//! run 32 lanes in lockstep. So a module that differs runs again with no more lanes than that.

use anyhow::{Result, ensure};
use ir_core::{Builder, BuiltIn, ExecutionModel, Module, Scalar};
use ir_exec::{CompileOptions, Program};
use ir_reflect::EntryPoint;
use ir_verify::Inputs;
use tests::executor::{are_same_bits, backend_names, every_backend, is_for_the_interpreter};
use tests::memory::guarded;

use super::{PICTURE, execute, inputs_for, options_for, runnable};
use crate::corpus::{Shader, Suite, Variant};
use crate::regress::{Outcome, Stop, Subject, each};

const IN_LOCKSTEP: u32 = 32;
const PICTURE_IN_LOCKSTEP: [u32; 2] = [7, 3];

const MAY_RACE: &str = "the back ends agree on 32 invocations, and more may race";

/// The share of the modules that run which may be put down to a race.
const MOST_RACES: f64 = 0.01;

pub(in crate::regress) fn agree(subject: &Subject) -> Outcome {
    // Debug information changes no code.
    if !matches!(subject.shader.variant, Variant::Plain | Variant::Opt) {
        return Err(Stop::DoesNotApply);
    }
    let module = subject.module()?;
    let reflection = ir_reflect::reflect(module).map_err(Stop::at("reflect"))?;
    each(runnable(&reflection)?.into_iter().map(|entry| {
        // These are written for one workgroup, and a second would race with it.
        let workgroups = if subject.shader.suite == Suite::ControlFlow {
            1
        } else {
            2
        };
        match compare(module, entry, (workgroups, PICTURE)) {
            Err(Stop::Failed(_)) => {
                let narrowed = narrowed(module, entry);
                compare(&narrowed, entry, (1, PICTURE_IN_LOCKSTEP))?;
                Err(Stop::skipped(MAY_RACE, entry.stage))
            }
            outcome => outcome,
        }
    }))
}

fn compare(module: &Module, entry: &EntryPoint, (workgroups, picture): (u32, [u32; 2])) -> Outcome {
    let before = inputs_for(module, entry, workgroups, picture);
    let before = before.map_err(|it| Stop::skipped("not run", it))?;
    let run = |options: &CompileOptions| {
        let (program, mut memory) = (
            Program::compile_with(module, options)?,
            guarded(|| before.clone()),
        );
        execute(&program, &mut memory).map(|()| memory)
    };
    let backends = every_backend(&options_for(entry));
    let expected = run(&backends[0].1).map_err(|it| Stop::skipped("not run", it))?;
    for (backend, options) in &backends[1..] {
        match run(options) {
            Ok(after) => same_bits(&expected, &after).map_err(Stop::at(backend))?,
            Err(error) if is_for_the_interpreter(&error) => {
                return Err(Stop::skipped("only interpreted", error));
            }
            Err(error) => return Err(Stop::failed(backend, error)),
        }
    }
    Ok(())
}

fn same_bits(expected: &Inputs, after: &Inputs) -> Result<()> {
    for (expected, after) in expected.parts().iter().zip(after.parts()) {
        let is_same = are_same_bits(expected.bytes(), after.bytes());
        ensure!(is_same, "a result differs\nin {}", expected.place());
    }
    Ok(())
}

/// The module in which a workgroup's later invocations return at once.
fn narrowed(module: &Module, entry: &EntryPoint) -> Module {
    let mut module = module.clone();
    let own = module.entry_points().iter().find(|it| {
        it.stage == ExecutionModel::GLCompute
            && it.stage == entry.stage
            && module.text(it.name) == entry.name
    });
    if let Some(first) = own.and_then(|it| module.first_inst(it.function.body(&module)?)) {
        let mut b = Builder::before(&mut module, first);
        let index = b.builtin_input(BuiltIn::LocalInvocationIndex, Scalar::U32);
        let is_late = b.ge(index, IN_LOCKSTEP);
        b.if_then(is_late, |b| _ = b.ret(()));
    }
    module
}

/// A fault that shows only past 32 lanes would pass for a race, so those must stay rare.
pub(in crate::regress) fn few_race(outcomes: &[(&Shader, &Outcome)]) -> Result<(String, bool)> {
    let may_race = |it: &Outcome| matches!(it, Err(Stop::Skipped(it)) if it.stage == MAY_RACE);
    let same = outcomes.iter().filter(|it| it.1.is_ok()).count();
    let racing = outcomes.iter().filter(|it| may_race(it.1)).count();
    let line = format!(
        "{same} modules give the same bits on: {}. {racing} more do so only on {IN_LOCKSTEP} \
         invocations (at most {}%)",
        backend_names(),
        100.0 * MOST_RACES
    );
    Ok((line, racing as f64 <= MOST_RACES * (same + racing) as f64))
}
