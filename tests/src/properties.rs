//! What must hold for every runnable module, checked with nothing but Rust.
//!
//! `cargo test` checks [`PROPERTIES`] on generated programs and on the files under `tests/cases`,
//! and `cargo xtask fuzz` on many more programs. A new property is a function and a line there.

use std::fmt::Display;

use ir_core::Module;

use crate::evaluator::{Outcome, evaluate};
use crate::optimizer;

/// Says what went wrong, if anything did.
pub type Verdict<T = ()> = Result<T, String>;

/// A name that suits a file, and a check.
pub type Property = (&'static str, fn(&Subject) -> Verdict);

/// Every property, the most basic first.
pub const PROPERTIES: &[Property] = &[
    ("ir-validates", ir_validates),
    ("same-result", same_result),
    ("second-trip", second_trip),
    ("through-text", through_text),
    ("through-wgsl", crate::wgsl::keeps_the_result),
    ("optimized", optimizer::keeps_the_result),
    ("executor", crate::executor::agrees_with_the_evaluator),
    ("checked", crate::executor::has_no_faults),
];

/// A module before and after one round trip.
pub struct Subject {
    /// The input.
    pub original: Vec<u32>,
    /// What the evaluator makes of the input.
    pub outcome: Outcome,
    /// The input as IR.
    pub module: Module,
    /// The IR as SPIR-V.
    pub written: Vec<u32>,
}

impl Subject {
    /// Evaluates, reads and writes `original`.
    pub fn new(original: &[u32]) -> Verdict<Self> {
        let outcome = evaluate(original).map_err(during("evaluating the input"))?;
        let module = spirv_reader::read(original).map_err(during("reading"))?;
        let written = spirv_writer::write(&module).map_err(during("writing"))?;
        Ok(Self {
            original: original.to_vec(),
            outcome,
            module,
            written,
        })
    }

    /// Checks that `words`, made from this subject, mean the same to the evaluator.
    pub fn is_kept_by(&self, words: &[u32]) -> Verdict {
        let outcome = evaluate(words).map_err(during("evaluating the output"))?;
        let mut pairs = self.outcome.words.iter().zip(&outcome.words).enumerate();
        if let Some((at, (before, after))) = pairs.find(|(_, (before, after))| before != after) {
            return Err(format!("word {at} was {before} and is now {after}"));
        }
        let is_same = outcome.killed == self.outcome.killed;
        is_same
            .then_some(())
            .ok_or_else(|| "other invocations are killed".into())
    }
}

/// Checks every property of a module.
pub fn check_all(original: &[u32]) -> Verdict {
    let subject = Subject::new(original)?;
    PROPERTIES
        .iter()
        .try_for_each(|(name, check)| check(&subject).map_err(during(name)))
}

/// Puts the name of a stage before its error.
pub fn during<E: Display>(stage: &str) -> impl Fn(E) -> String {
    move |error| format!("{stage}: {error}")
}

/// Checks that two modules are the same words.
pub fn same_words(first: &[u32], second: &[u32]) -> Verdict {
    if first == second {
        return Ok(());
    }
    let [first, second] = [first, second].map(spirv_syntax::disassemble);
    let (first, second) = (
        first.map_err(during("first"))?,
        second.map_err(during("second"))?,
    );
    // The header's bound differs whenever anything else does.
    let mut lines = first
        .lines()
        .zip(second.lines())
        .filter(|(line, _)| !line.starts_with(';'));
    Err(match lines.find(|(a, b)| a.trim() != b.trim()) {
        Some((a, b)) => format!("`{}` became `{}`", a.trim(), b.trim()),
        None => "the header or the length differs".into(),
    })
}

fn ir_validates(subject: &Subject) -> Verdict {
    ir_core::validate(&subject.module).map_err(|errors| errors.to_string())
}

fn same_result(subject: &Subject) -> Verdict {
    subject.is_kept_by(&subject.written)
}

fn second_trip(subject: &Subject) -> Verdict {
    let module = spirv_reader::read(&subject.written).map_err(during("reading"))?;
    same_words(
        &subject.written,
        &spirv_writer::write(&module).map_err(during("writing"))?,
    )
}

fn through_text(subject: &Subject) -> Verdict {
    let module = ir_core::parse(&subject.module.to_string()).map_err(during("parsing"))?;
    same_words(
        &subject.written,
        &spirv_writer::write(&module).map_err(during("writing"))?,
    )
}
