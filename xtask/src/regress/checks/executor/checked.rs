//! Whatever runs also runs with checks, and where those find nothing it gives the same results.

use ir_exec::{Checks, ErrorKind, Program};

use super::{PICTURE, execute, inputs_for, near_numbers, options_for, runnable};
use crate::corpus::Variant;
use crate::regress::{Outcome, Stop, Subject, each};

pub(in crate::regress) fn changes_nothing(subject: &Subject) -> Outcome {
    if subject.shader.variant == Variant::DebugOpt {
        return Err(Stop::DoesNotApply);
    }
    let module = subject.module()?;
    let reflection = ir_reflect::reflect(module).map_err(Stop::at("reflect"))?;
    each(runnable(&reflection)?.into_iter().map(|entry| {
        let before =
            inputs_for(module, entry, 1, PICTURE).map_err(|it| Stop::skipped("not run", it))?;
        let run = |optimize, checks| {
            let options = options_for(entry)
                .with_optimization(optimize)
                .with_checks(checks);
            let mut memory = before.clone();
            execute(&Program::compile_with(module, &options)?, &mut memory).map(|()| memory)
        };
        let plain = run(false, Checks::Off).map_err(|it| Stop::skipped("not run", it))?;
        let checked = run(false, Checks::FaultsAndNan).map_err(|error| match error.findings() {
            // Made-up inputs lead to faults, and many test shaders are not meant to be run.
            [first, ..] if error.kind() == ErrorKind::Fault => {
                Stop::skipped("has a finding", format!("{}\n{first}", first.kind))
            }
            _ => Stop::failed("checked", error),
        })?;
        // An exponent that a checked run finds to be a constant gives the bits that it does with `-O`.
        near_numbers(&plain, &checked)
            .or_else(|_| near_numbers(&run(true, Checks::Off)?, &checked))
            .map_err(Stop::at("checked"))
    }))
}
