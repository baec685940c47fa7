//! From SPIR-V to WGSL, with Dawn as the judge and naga as a second reader.

mod case;
pub(super) mod naga;
pub(super) mod overrides;
mod peers;
pub(super) mod read_back;
mod runs;

use anyhow::Context;
use wgsl_writer::{
    BindingSelector, Change, Options, Output, PushConstants, Reason, StorageAccess, StorageFormat,
};

use crate::corpus::{Shader, Suite, Variant};
use crate::dawn::{self, Rejection};
use crate::regress::{Outcome, Stop, Subject};
use crate::stored_cases;

/// How many of the corpus's files must be translated.
const CORPUS_TARGET: usize = 2100;

/// The stage at which valid WGSL passes a limit of the device.
const BEYOND_DEVICE: &str = "beyond the device";

/// A refusal is tallied by its cause, and fails only a module that is known to be translatable.
pub(super) fn dawn_compiles(subject: &Subject) -> Outcome {
    let refusal = match subject.wgsl()? {
        Ok(output)
            if wgsl_writer::write(subject.module()?).is_ok_and(|it| it.text() == output.text()) =>
        {
            return makes_pipelines(output.text(), output);
        }
        Ok(_) => return Err(Stop::failed("report", "asking for it changes the text")),
        Err(refusal) => refusal,
    };
    let (shader, feature) = (subject.shader, refusal.feature());
    let message = format!("{feature}\n{refusal}");
    Err(match shader.suite {
        Suite::Engine => Stop::failed("refused", message),
        Suite::Corpus if peers::translate(&shader.name)? => {
            if peers::CHANGE_THE_MEANING_OF.contains(&feature) {
                Stop::skipped("refused, where peers change the meaning", message)
            } else {
                Stop::failed("refused, though a peer translates it", message)
            }
        }
        _ => Stop::skipped("refused", message),
    })
}

/// The same holds for the other form of push constants, which naga must take too.
pub(super) fn dawn_compiles_immediates(subject: &Subject) -> Outcome {
    let is_pushed = |change: &Change| matches!(change, Change::Binding { reason, .. } if *reason == Some(Reason::PushConstants));
    if !translated(subject)?.report().iter().any(is_pushed) {
        return Err(Stop::DoesNotApply);
    }
    let options = Options::default()
        .with_push_constants(PushConstants::Immediate)
        .with_report(true);
    match wgsl_writer::write_with(subject.module()?, &options) {
        Ok(output) => {
            makes_pipelines(output.text(), &output)?;
            naga::takes(&naga::written(subject, PushConstants::Immediate)?)
        }
        Err(refusal) => Err(Stop::skipped("refused as immediates", refusal.feature())),
    }
}

/// And for the declared access, another format and a dropped point size, where they change anything.
pub(super) fn dawn_compiles_choices(subject: &Subject) -> Outcome {
    let formats = ["rgba8unorm", "r32sint", "r16uint"]
        .into_iter()
        .filter_map(StorageFormat::named);
    let options = formats
        .fold(Options::default(), |options, it| {
            options.with_storage_format(BindingSelector::all(), it)
        })
        .with_storage_access(BindingSelector::all(), StorageAccess::Declared)
        .with_point_size_dropped(true)
        .with_report(true);
    match (
        wgsl_writer::write_with(subject.module()?, &options),
        subject.wgsl()?,
    ) {
        (Ok(chosen), Ok(plain)) if chosen.text() == plain.text() => Err(Stop::DoesNotApply),
        (Ok(chosen), _) => makes_pipelines(chosen.text(), &chosen),
        (Err(refusal), Ok(_)) => Err(Stop::skipped("refused with the choices", refusal.feature())),
        (Err(refusal), Err(_))
            if refusal
                .hint()
                .is_some_and(|it| it.contains("--drop-point-size")) =>
        {
            Err(Stop::failed("refused", refusal))
        }
        (Err(_), Err(_)) => Err(Stop::DoesNotApply),
    }
}

/// And after `-O`, which leaves the module in a state that no reader does. A case keeps its results.
pub(super) fn dawn_compiles_optimized(subject: &Subject) -> Outcome {
    let shader = subject.shader;
    if shader.variant != Variant::Plain {
        return Err(Stop::DoesNotApply);
    }
    translated(subject)?;
    let mut module = subject.module()?.clone();
    ir_passes::optimize(&mut module);
    let output = wgsl_writer::write_owned(module, &Options::default().with_report(true));
    let output = output.map_err(Stop::at("refused after -O"))?;
    makes_pipelines(output.text(), &output)?;
    runs::of_case(
        &case::of(shader)?,
        shader,
        subject.module()?,
        &output,
        output.text(),
    )
}

fn makes_pipelines(code: &str, output: &Output) -> Outcome {
    let report = output
        .pipeline_report()
        .context("no report was asked for")?;
    dawn::follow_report(code, report)?.map_err(|rejection| match rejection {
        Rejection::BeyondDevice(limit) => Stop::skipped(BEYOND_DEVICE, limit),
        Rejection::Invalid(complaint) => Stop::failed("Dawn rejects", complaint),
    })
}

/// The WGSL gives the results of the SPIR-V, and is what the file's comments say.
pub(super) fn meaning_is_kept(subject: &Subject) -> Outcome {
    let shader = subject.shader;
    let case = case::of(shader)?;
    if case.says_nothing() {
        return match shader.suite {
            Suite::Wgsl => Err(Stop::failed("case", "its comments ask for nothing")),
            _ => runs::over_64_words(shader, translated(subject)?.text()),
        };
    }
    let output = case.check_refusal(subject.wgsl()?);
    let Some(output) = output.map_err(Stop::at("case"))? else {
        return Ok(());
    };
    if shader.variant == Variant::Plain {
        case.check_text(output).map_err(Stop::at("case"))?;
    } else if case.runs.is_empty() {
        return Err(Stop::DoesNotApply);
    }
    runs::of_case(&case, shader, subject.module()?, output, output.text())?;
    if case.runs.is_empty() {
        return Ok(());
    }
    let for_wgpu = naga::written(subject, PushConstants::Uniform)?;
    match naga::for_dawn(&for_wgpu, output) {
        Some(code) => runs::of_case(&case, shader, subject.module()?, &for_wgpu, &code),
        None => Ok(()),
    }
}

/// The IR that `cargo test` opens is what the compiler makes of the case today.
pub(super) fn stored_ir_is_current(subject: &Subject) -> Outcome {
    let shader = subject.shader;
    if shader.suite != Suite::Wgsl || !stored_cases::needs_stored_ir(shader) {
        return Err(Stop::DoesNotApply);
    }
    match stored_cases::is_current(shader, subject.module()?)? {
        true => Ok(()),
        false => Err(Stop::failed("stale", "run cargo xtask store-cases")),
    }
}

/// For the checks that have nothing to say of a refusal.
fn translated<'a>(subject: &'a Subject) -> Outcome<&'a Output> {
    subject.wgsl()?.as_ref().map_err(|_| Stop::DoesNotApply)
}

/// The count that only a run over the whole corpus can be held to.
pub(super) fn enough_compile(outcomes: &[(&Shader, &Outcome)]) -> anyhow::Result<(String, bool)> {
    let [mut files, mut compiled, mut listed, mut listed_compiled] = [0; 4];
    let mut beyond = 0;
    for (shader, outcome) in outcomes {
        if (shader.suite, shader.variant) == (Suite::Corpus, Variant::Plain) {
            let is_listed = peers::translate(&shader.name)?;
            files += 1;
            let is_beyond = matches!(outcome, Err(Stop::Skipped(it)) if it.stage == BEYOND_DEVICE);
            let is_compiled = outcome.is_ok() || is_beyond;
            beyond += usize::from(is_beyond);
            compiled += usize::from(is_compiled);
            listed += usize::from(is_listed);
            listed_compiled += usize::from(is_listed && is_compiled);
        }
    }
    let line = format!(
        "Dawn compiles our WGSL for {compiled} of {files} corpus files (target for the whole \
         corpus: {CORPUS_TARGET}), and for {listed_compiled} of the {listed} that a peer translates. \
         It makes the pipelines of all but {beyond}, which are beyond the device"
    );
    Ok((line, listed == peers::count()? && compiled >= CORPUS_TARGET))
}
