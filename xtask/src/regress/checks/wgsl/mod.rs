//! From SPIR-V to WGSL, with Dawn as the judge and naga as a second reader.

mod case;
mod peers;
mod runs;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use wgsl_writer::Output;

use crate::corpus::{Shader, Suite, Variant};
use crate::dawn;
use crate::regress::{Outcome, Stop, Subject};
use case::Case;

/// How many of the corpus's files must be translated.
const CORPUS_TARGET: usize = 2100;

/// A refusal is tallied by its cause, and fails only a module that is known to be translatable.
pub(super) fn dawn_compiles(subject: &Subject) -> Outcome {
    let refusal = match subject.wgsl()? {
        Ok(output) => return dawn::compile(output.text())?.map_err(Stop::at("Dawn rejects")),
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

/// What Dawn compiles is WGSL, so naga's complaints are listed and fail nothing.
pub(super) fn naga_agrees(subject: &Subject) -> Outcome {
    let text = translated(subject)?.text();
    let disagrees = |complaint: String| Stop::skipped("naga rejects", complaint);
    let module = naga::front::wgsl::parse_str(text)
        .map_err(|error| disagrees(error.emit_to_string(text).replace("error: ", "")))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    validator.validate(&module).map(drop).map_err(|error| {
        let chain = anyhow::Chain::new(error.as_inner());
        let cause = chain.last().expect("a chain holds its first error");
        disagrees(format!("{cause}\n{}", error.emit_to_string(text)))
    })
}

/// The WGSL gives the results of the SPIR-V, and is what the file's comments say.
pub(super) fn meaning_is_kept(subject: &Subject) -> Outcome {
    let shader = subject.shader;
    let case = Case::of(shader)?;
    if case.says_nothing() {
        return match shader.suite {
            Suite::Wgsl => Err(Stop::failed("case", "its comments ask for nothing")),
            _ => runs::over_64_words(shader, translated(subject)?.text()),
        };
    }
    match (subject.wgsl()?, &case.refused) {
        (Err(refusal), Some(text)) if refusal.to_string().contains(text) => Ok(()),
        (Err(refusal), _) => Err(Stop::failed("case is refused", refusal)),
        (Ok(_), Some(text)) => Err(Stop::failed("case is not refused", text)),
        (Ok(output), None) => {
            if shader.variant == Variant::Plain {
                case.check_text(output).map_err(Stop::at("case"))?;
            }
            runs::of_case(&case, shader, subject.module()?, output)
        }
    }
}

/// For the checks that have nothing to say of a refusal.
fn translated<'a>(subject: &'a Subject) -> Outcome<&'a Output> {
    subject.wgsl()?.as_ref().map_err(|_| Stop::DoesNotApply)
}

/// The count that only a run over the whole corpus can be held to.
pub(super) fn enough_compile(outcomes: &[(&Shader, &Outcome)]) -> anyhow::Result<(String, bool)> {
    let [mut files, mut compiled, mut listed, mut listed_compiled] = [0; 4];
    for (shader, outcome) in outcomes {
        if (shader.suite, shader.variant) == (Suite::Corpus, Variant::Plain) {
            let is_listed = peers::translate(&shader.name)?;
            files += 1;
            compiled += usize::from(outcome.is_ok());
            listed += usize::from(is_listed);
            listed_compiled += usize::from(is_listed && outcome.is_ok());
        }
    }
    let is_whole = listed > 0 && listed == peers::count()?;
    let line = format!(
        "Dawn compiles our WGSL for {compiled} of {files} corpus files (target for the whole \
         corpus: {CORPUS_TARGET}), and for {listed_compiled} of the {listed} that a peer translates"
    );
    Ok((line, !is_whole || compiled >= CORPUS_TARGET))
}
