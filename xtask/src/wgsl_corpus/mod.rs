//! `cargo xtask wgsl-corpus`: the WGSL reader, on texts whose verdicts are known.

mod checks;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser};
use indicatif::ParallelProgressIterator;
use rayon::prelude::*;

pub(crate) use self::checks::gives_valid_spirv;
use self::checks::{CHECKS, Check, Subject};
use crate::paths;
use crate::regress::{self, Groups, MESSAGE_LINES, Outcome, Stop};

const STANDARD_FILES: [&str; 2] = ["conformance.jsonl", "tint.jsonl"];

/// The arguments of `cargo xtask wgsl-corpus`.
#[derive(clap::Args)]
pub struct Args {
    /// Files with a row of JSON on each line [default: those in ../shared/corpus/wgsl]
    files: Vec<PathBuf>,
    /// Only the rows whose name holds this: FILE:LINE, a space and the test
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Only one row in N
    #[arg(long, value_name = "N")]
    every: Option<std::num::NonZeroUsize>,
    /// Only these checks
    #[arg(long = "check", value_name = "CHECK", value_delimiter = ',', value_parser = check_names())]
    checks: Vec<String>,
    /// How many rows to name for each cause
    #[arg(long, value_name = "N", default_value_t = 3)]
    show: usize,
    /// Print the text of each row, and check nothing
    #[arg(long)]
    print: bool,
}

fn check_names() -> PossibleValuesParser {
    let names = CHECKS.iter();
    PossibleValuesParser::new(names.map(|check| PossibleValue::new(check.name).help(check.about)))
}

/// A text, and Dawn's verdicts on it.
#[derive(serde::Deserialize)]
struct Row {
    /// It starts as the name of the test, and gains the file and the line.
    #[serde(rename = "test")]
    name: String,
    code: String,
    valid: bool,
    #[serde(default)]
    constants: BTreeMap<String, f64>,
    /// Whether a pipeline can be made with the constants.
    pipeline: Option<bool>,
}

fn load(path: &Path) -> Result<Vec<Row>> {
    let text = fs::read_to_string(path).with_context(|| path.display().to_string())?;
    let file = path.file_name().unwrap_or_default().to_string_lossy();
    let row = |(number, line): (usize, &str)| {
        let mut row: Row =
            serde_json::from_str(line).with_context(|| format!("{file}:{number}"))?;
        row.name = format!("{file}:{number} {}", row.name);
        Ok(row)
    };
    (1..).zip(text.lines()).map(row).collect()
}

/// Checks the rows, and prints a report.
pub fn run(args: &Args) -> Result<()> {
    let standard = STANDARD_FILES.map(|name| paths::shared().join("corpus/wgsl").join(name));
    let files = match &args.files[..] {
        [] => &standard[..],
        given => given,
    };
    let mut rows = Vec::new();
    for file in files {
        rows.extend(load(file)?);
    }
    rows.retain(|row| args.filter.as_ref().is_none_or(|it| row.name.contains(it)));
    let rows = Vec::from_iter(rows.into_iter().step_by(args.every.map_or(1, usize::from)));
    ensure!(!rows.is_empty(), "no row is chosen");
    if args.print {
        for row in &rows {
            println!("// {}\n{}", row.name, row.code);
        }
        return Ok(());
    }

    let is_chosen = |name| args.checks.is_empty() || args.checks.iter().any(|it| it == name);
    let checks = Vec::from_iter(CHECKS.iter().filter(|check| is_chosen(check.name)));
    let judge = |row| {
        let subject = Subject::new(row);
        let outcome = |check: &&Check| regress::caught(&row.name, || (check.run)(&subject));
        checks.iter().map(outcome).collect()
    };
    let outcomes: Result<Vec<_>> =
        regress::with_quiet_panics(|| rows.par_iter().progress().map(judge).collect());

    let is_narrowed = args.filter.is_some() || args.every.is_some() || !args.checks.is_empty();
    let is_whole = args.files.is_empty() && !is_narrowed;
    let (text, passed) = report(&rows, &checks, &outcomes?, args.show, is_whole);
    print!("{text}");
    ensure!(passed, "the WGSL corpus fails");
    Ok(())
}

/// Returns the report, and whether the run passed. In a run over the whole corpus, each check must
/// pass some row.
fn report(
    rows: &[Row],
    checks: &[&Check],
    outcomes: &[Vec<Outcome>],
    show: usize,
    is_whole: bool,
) -> (String, bool) {
    let mut failed = Groups::default();
    let mut table = vec![format!(
        "{:18}{:>8}{:>8}{:>10}",
        "check", "passed", "failed", "share"
    )];
    let mut is_passed = true;
    for (column, check) in checks.iter().enumerate() {
        let [mut passes, mut failures] = [0usize; 2];
        for (row, outcome) in rows.iter().zip(outcomes) {
            let finding = match &outcome[column] {
                Ok(()) => {
                    passes += 1;
                    continue;
                }
                Err(Stop::Failed(finding) | Stop::Skipped(finding)) => finding,
                Err(Stop::DoesNotApply | Stop::Broken(_)) => continue,
            };
            failures += 1;
            is_passed &= finding.stage != regress::PANIC;
            failed.add(row.name.clone(), row.code.len(), finding);
        }
        let total = passes + failures;
        let is_met = failures * 1000 <= total * check.misses_in_1000 && (passes > 0 || !is_whole);
        is_passed &= is_met;
        let share = 100.0 * passes as f64 / total.max(1) as f64;
        let (name, note) = (check.name, if is_met { "" } else { "  MISSED" });
        table.push(format!("{name:18}{passes:8}{failures:8}{share:9.2}%{note}"));
    }

    let mut lines = Vec::new();
    failed.render("Failed", show, MESSAGE_LINES, &mut lines);
    lines.extend(table);
    lines.push(format!("\n{} rows\n", rows.len()));
    (lines.join("\n"), is_passed)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(code: &str, valid: bool) -> Row {
        Row {
            name: String::new(),
            code: code.into(),
            valid,
            constants: BTreeMap::new(),
            pipeline: None,
        }
    }

    fn check(name: &str) -> &'static Check {
        CHECKS.iter().find(|it| it.name == name).expect("a check")
    }

    /// Whether a run passes in which this many of 1,000 rows fail at a stage.
    fn passes(name: &str, failures: usize, stage: &'static str) -> bool {
        let rows = Vec::from_iter((0..1000).map(|_| row("", true)));
        let outcome = |index| match index < failures {
            true => vec![Err(Stop::failed(stage, "wrong"))],
            false => vec![Ok(())],
        };
        let outcomes = Vec::from_iter((0..1000).map(outcome));
        report(&rows, &[check(name)], &outcomes, 1, false).1
    }

    #[test]
    fn only_a_verdict_may_be_missed_and_only_once_in_1000() {
        assert!(passes("valid", 1, "refused") && !passes("valid", 2, "refused"));
        assert!(!passes("valid", 1, regress::PANIC));
        assert!(passes("spirv", 0, "spirv-val") && !passes("spirv", 1, "spirv-val"));
    }

    #[test]
    fn a_wrong_verdict_fails() {
        let fails =
            |name, row: Row| matches!((check(name).run)(&Subject::new(&row)), Err(Stop::Failed(_)));
        assert!(fails("valid", row("fn", true)) && !fails("valid", row("", true)));
        assert!(fails("invalid", row("", false)) && !fails("invalid", row("fn", false)));
        let pipeline = |size, verdict| Row {
            constants: [("n".into(), size)].into(),
            pipeline: Some(verdict),
            ..row(
                "override n: i32; @compute @workgroup_size(n) fn main() {}",
                true,
            )
        };
        assert!(fails("pipeline-valid", pipeline(0.0, true)));
        assert!(fails("pipeline-invalid", pipeline(1.0, false)));
        assert!(!fails("pipeline-invalid", pipeline(0.0, false)));
    }
}
