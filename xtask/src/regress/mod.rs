//! The regression suite: every check, over every module.
//!
//! To add a check, write a function from a [`Subject`] to an [`Outcome`] in a module under
//! `checks/`, and list it in `checks::ALL`.

mod checks;
mod report;
mod subject;

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser};
use indicatif::ParallelProgressIterator;
use rayon::prelude::*;

use crate::corpus::{Selection, Shader};
pub(crate) use report::{Groups, MESSAGE_LINES};
pub use subject::{Finding, Outcome, Stop, Subject, each};

/// Something that must hold for each module.
struct Check {
    name: &'static str,
    about: &'static str,
    run: fn(&Subject) -> Outcome,
}

/// Gives a line for the report, and whether a run over all the standard shaders may pass.
type Total = fn(&[(&Shader, &Outcome)]) -> Result<(String, bool)>;

/// The arguments of `cargo xtask regress`.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Only these checks
    #[arg(long = "check", value_name = "CHECK", value_delimiter = ',', value_parser = check_names())]
    checks: Vec<String>,
    /// How many modules to name for each cause
    #[arg(long, value_name = "N", default_value_t = 3)]
    show: usize,
}

fn check_names() -> PossibleValuesParser {
    let names = checks::ALL.iter();
    PossibleValuesParser::new(names.map(|check| PossibleValue::new(check.name).help(check.about)))
}

/// Runs the suite and prints its report. If any module fails, the process ends with status 1.
pub fn run(args: &Args) -> Result<()> {
    let corpus = args.selection.load()?;
    let is_chosen = |check: &&Check| args.checks.iter().any(|name| name == check.name);
    let checks: Vec<&Check> = checks::ALL
        .iter()
        .filter(|check| args.checks.is_empty() || is_chosen(check))
        .collect();

    let rows: Result<Vec<_>> = with_quiet_panics(|| {
        let shaders = corpus.shaders.par_iter().progress();
        shaders.map(|shader| judge(shader, &checks)).collect()
    });

    let rows = rows?;
    let is_whole = args.selection.takes_every_file();
    let (text, mut passed) = report::render(&corpus, &checks, &rows, args.show, is_whole);
    for (name, total) in checks::TOTALS {
        if let Some(column) = checks.iter().position(|check| check.name == *name) {
            let outcomes = rows.iter().map(|row| &row[column]);
            let (line, is_met) = total(&Vec::from_iter(corpus.shaders.iter().zip(outcomes)))?;
            let is_missed = is_whole && !is_met;
            println!("{line}{}\n", if is_missed { ": MISSED" } else { "" });
            passed &= !is_missed;
        }
    }
    print!("{text}");
    if !passed {
        // An error would be printed after the tally, which has to be the last line.
        std::process::exit(1);
    }
    Ok(())
}

thread_local! {
    static LAST_PANIC: Cell<String> = const { Cell::new(String::new()) };
}

/// The stage of a finding that is a panic.
pub(crate) const PANIC: &str = "panic";

/// Runs `job`, in which the message of a panic is kept for [`caught`] and not printed.
pub(crate) fn with_quiet_panics<T>(job: impl FnOnce() -> T) -> T {
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|panic| LAST_PANIC.set(panic.to_string())));
    let result = job();
    panic::set_hook(usual_hook);
    result
}

/// The outcome of one check of what has this name. A panic is a failure.
pub(crate) fn caught<T>(name: &str, check: impl FnOnce() -> Outcome<T>) -> Result<Outcome<T>> {
    let outcome = panic::catch_unwind(AssertUnwindSafe(check));
    match outcome.unwrap_or_else(|_| Err(Stop::failed(PANIC, LAST_PANIC.take()))) {
        Err(Stop::Broken(error)) => Err(error.context(name.to_owned())),
        outcome => Ok(outcome),
    }
}

/// One outcome for each check.
fn judge(shader: &Shader, checks: &[&Check]) -> Result<Vec<Outcome>> {
    let subject = Subject::new(shader);
    let outcome = |check: &&Check| caught(&shader.name, || (check.run)(&subject));
    checks.iter().map(outcome).collect()
}
