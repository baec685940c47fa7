//! The checks that need an outside program. A new one is a function and a line in [`CHECKS`].

use std::io::Write;
use std::process::Stdio;

use anyhow::{Context, Result};
use tests::generator::Stage;
use tests::properties::{Subject, Verdict};

use super::drivers::{Drivers, Event};
use crate::loss;
use crate::spirv_tools::to_bytes;
use crate::tools::Tool;

/// The outer error is a fault of the machine, and ends the run.
type Check = fn(&Subject, &mut Trial) -> Result<Verdict>;

/// Each with a name that suits a file.
pub(super) const CHECKS: &[(&str, Check)] = &[
    ("output-is-valid", output_is_valid),
    ("nothing-lost", nothing_lost),
    ("same-on-driver", same_on_driver),
];

/// What the checks of one program share.
pub(super) struct Trial<'a> {
    stage: Stage,
    drivers: &'a Drivers,
    pub(super) driver_events: Vec<Event>,
}

impl<'a> Trial<'a> {
    pub(super) fn new(stage: Stage, drivers: &'a Drivers) -> Self {
        Self {
            stage,
            drivers,
            driver_events: Vec::new(),
        }
    }
}

fn output_is_valid(subject: &Subject, _: &mut Trial) -> Result<Verdict> {
    spirv_val(&subject.written)
}

fn nothing_lost(subject: &Subject, _: &mut Trial) -> Result<Verdict> {
    let verdict = loss::compare(&subject.original, &subject.written);
    Ok(verdict.map_err(|loss| format!("{}: {}", loss.cause, loss.detail)))
}

fn same_on_driver(subject: &Subject, trial: &mut Trial) -> Result<Verdict> {
    match trial.stage {
        Stage::Compute => {
            trial
                .drivers
                .compare(subject, &subject.written, &mut trial.driver_events)
        }
        Stage::Fragment => Ok(Ok(())),
    }
}

/// Unlike [`crate::spirv_tools::validate`], this keeps no answer: a program seldom comes twice.
pub(super) fn spirv_val(words: &[u32]) -> Result<Verdict> {
    let mut child = Tool::SpirvVal
        .command()?
        .args(["--target-env", "vulkan1.3", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()?;
    child
        .stdin
        .take()
        .context("no pipe to spirv-val")?
        .write_all(&to_bytes(words))?;
    let output = child.wait_with_output()?;
    let complaint = || String::from_utf8_lossy(&output.stderr).into_owned();
    Ok(output.status.success().then_some(()).ok_or_else(complaint))
}
