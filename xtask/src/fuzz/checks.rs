//! The checks that need an outside program. A new one is a function and a line in [`CHECKS`].

use anyhow::Result;
use tests::generator::Stage;
use tests::optimizer;
use tests::properties::{Subject, Verdict, during};

use super::drivers::{Drivers, Event};
use crate::dawn::{self, Dispatch};
use crate::{loss, spirv_library};

/// The outer error is a fault of the machine, and ends the run.
type Check = fn(&Subject, &mut Trial) -> Result<Verdict>;

/// Each with a name that suits a file.
pub(super) const CHECKS: &[(&str, Check)] = &[
    ("output-is-valid", output_is_valid),
    ("nothing-lost", nothing_lost),
    ("same-on-driver", same_on_driver),
    ("passes-are-valid", passes_are_valid),
    ("same-on-dawn", same_on_dawn),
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

fn nothing_lost(subject: &Subject, trial: &mut Trial) -> Result<Verdict> {
    Ok(match loss::compare(&subject.original, &subject.written) {
        Ok(()) => Ok(()),
        Err(loss) if loss.cause == "added: an instruction of OpAccessChain" => {
            trial.driver_events.push(Event::RepeatsPointer);
            Ok(())
        }
        Err(loss) => Err(format!("{}: {}", loss.cause, loss.detail)),
    })
}

fn passes_are_valid(subject: &Subject, _: &mut Trial) -> Result<Verdict> {
    for pass in optimizer::passes() {
        let verdict = match optimizer::apply(&pass, &subject.module) {
            Ok(words) if words == subject.written => continue,
            Ok(words) => spirv_val(&words)?,
            Err(message) => Err(message),
        };
        if verdict.is_err() {
            return Ok(verdict.map_err(during(&pass.to_string())));
        }
    }
    Ok(Ok(()))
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

/// Stands in for WGSL's builtin of this name, with the evaluator's texels, which Dawn's textures lack.
const EVALUATOR_TEXELS: &str = "
fn textureSampleLevel(image: texture_2d<f32>, unused: sampler, at: vec2f, level: f32) -> vec4f {
  return vec4((f32(i32(floor(at.x * 128)) & 127) + 50 * textureLoad(image, vec2(0), 0).w) % 256);
}";

fn same_on_dawn(subject: &Subject, trial: &mut Trial) -> Result<Verdict> {
    let mut code = match wgsl_writer::write(&subject.module) {
        Ok(output) => output.into_text(),
        Err(refusal) => return Ok(Err(refusal.to_string())),
    };
    if !trial.drivers.has_dawn {
        return Ok(Ok(()));
    }
    if trial.stage == Stage::Fragment {
        if let Err(complaint) = dawn::compile(&code)? {
            return Ok(Err(complaint.to_string()));
        }
        code += EVALUATOR_TEXELS;
    }
    let expected = [(0, subject.outcome.words.clone())].into();
    dawn::gives(&code, &Dispatch::over_64_words(), &expected, 0.0)
}

/// Unlike [`crate::spirv_tools::validate`], this keeps no answer: a program seldom comes twice.
pub(super) fn spirv_val(words: &[u32]) -> Result<Verdict> {
    spirv_library::validate(words, "vulkan1.3")
}
