//! naga must take all that is written for wgpu.

use ::tests::wgsl::naga_accepts;
use wgsl_writer::{Options, Output, PushConstants, Target};

use super::{makes_pipelines, translated};
use crate::regress::{Outcome, Stop, Subject};

/// What Dawn needs before WGSL for wgpu that uses subgroups.
const SUBGROUPS: &str = "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n";

/// The module for wgpu. Where only that target is refused, the module is tallied by the cause.
pub(super) fn written(subject: &Subject, push_constants: PushConstants) -> Outcome<Output> {
    let options = Options::default()
        .with_target(Target::Wgpu)
        .with_push_constants(push_constants)
        .with_report(true);
    wgsl_writer::write_with(subject.module()?, &options)
        .map_err(|refusal| Stop::skipped("refused for wgpu", refusal.feature()))
}

/// The text for wgpu as Dawn takes it, unless it is the same as the usual one.
pub(super) fn for_dawn(output: &Output, usual: &Output) -> Option<String> {
    let has_subgroups = usual.text().contains("enable subgroups;");
    let directives = if has_subgroups { SUBGROUPS } else { "" };
    (output.text() != usual.text()).then(|| format!("{directives}{}", output.text()))
}

/// Dawn judges the report too, where the target changes anything.
pub(in crate::regress) fn agrees(subject: &Subject) -> Outcome {
    let usual = translated(subject)?;
    let output = written(subject, PushConstants::Uniform)?;
    takes(&output)?;
    for_dawn(&output, usual).map_or(Ok(()), |code| makes_pipelines(&code, &output))
}

pub(super) fn takes(output: &Output) -> Outcome {
    naga_accepts(output.text()).map_err(Stop::at("naga refuses"))
}
