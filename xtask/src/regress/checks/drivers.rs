//! Runs the control-flow cases on real drivers, before and after.

use std::cell::RefCell;
use std::fs;

use anyhow::{Context, Result};

use crate::corpus::{Shader, Suite, Variant};
use crate::driver::{Driver, Job, Kind};
use crate::regress::{Outcome, Stop, Subject};

thread_local! {
    static DRIVERS: RefCell<[Driver; 2]> = RefCell::new(Kind::ALL.map(Driver::new));
}

pub(super) fn result_is_kept(subject: &Subject) -> Outcome {
    keeps_the_result(subject.shader, "drivers", || Ok(subject.output()?.to_vec()))
}

/// Checks that what `convert` makes of a runnable case gives the case's result.
///
/// A case is runnable if it is one of the control-flow cases, or has a `.expected` file beside it.
/// Without that file, the right result is whatever each driver makes of the original.
pub(super) fn keeps_the_result(
    shader: &Shader,
    stage: &'static str,
    convert: impl FnOnce() -> Outcome<Vec<u32>>,
) -> Outcome {
    let expected = expected_words(shader)?;
    if expected.is_none() && shader.suite != Suite::ControlFlow {
        return Err(Stop::DoesNotApply);
    }
    let converted = convert()?;
    DRIVERS.with_borrow_mut(|drivers| {
        let mut judged = false;
        for driver in drivers {
            let name = driver.kind().name();
            let mut run = |module| -> Result<_> {
                let reply = driver.run(&Job::over_64_words(module))?;
                Ok(reply.map(|outcome| outcome.buffers.concat()))
            };
            let before = match run(&shader.words)? {
                Ok(before) if expected.as_ref().is_none_or(|words| *words == before) => before,
                _ => continue,
            };
            judged = true;
            let after =
                run(&converted)?.map_err(|it| Stop::failed(stage, format!("{name}: {it}")))?;
            if after != before {
                let message = format!("{name}: the result changed\n{before:?}\n{after:?}");
                return Err(Stop::failed(stage, message));
            }
        }
        let unjudged = "no driver runs the original rightly";
        match (judged, shader.variant) {
            (true, _) => Ok(()),
            (false, Variant::Plain) => Err(Stop::failed(stage, unjudged)),
            // The optimiser may have changed its meaning.
            (false, _) => Err(Stop::skipped(stage, unjudged)),
        }
    })
}

pub(super) fn expected_words(shader: &Shader) -> Result<Option<Vec<u32>>> {
    let path = shader.path.with_extension("expected");
    if !path.exists() {
        return Ok(None);
    }
    let text = fs::read_to_string(&path)?;
    let words: Result<_, _> = text.split_whitespace().map(str::parse).collect();
    Ok(Some(words.with_context(|| path.display().to_string())?))
}
