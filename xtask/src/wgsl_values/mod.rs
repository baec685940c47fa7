//! `cargo xtask wgsl-values`: WGSL that we read gives the results that Dawn gives.

mod accuracy;
mod calls;
mod constants;
mod edges;
mod interval;
mod job;
mod memory;
mod operations;
mod programs;
mod run_time;
mod textures;

use std::collections::BTreeSet;
use std::fs;
use std::ops::AddAssign;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use indicatif::ParallelProgressIterator;
use ir_core::Module;
use rayon::prelude::*;
use wgsl_lang::BuiltinFunction;
use wgsl_reader::Options;

use self::operations::Kind;
use crate::paths;
use crate::regress::{self, Groups, Outcome, Stop};

/// So many of the standard programs must be compared, lest skips empty the check.
const FEWEST_PROGRAMS: usize = 1200;
/// The share of the numbers at run time for which lavapipe may be less accurate than WGSL asks.
const MOST_OFF: f64 = 0.01;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Part {
    /// The operators, conversions and `@const` builtins in constant expressions
    Constants,
    /// The same at run time
    RunTime,
    /// The other builtins
    Calls,
    /// The compute entry points of the file
    Programs,
}

/// The arguments of `cargo xtask wgsl-values`.
#[derive(clap::Args)]
pub struct Args {
    /// Programs, as lines of JSON with `test` and `code` [default: ../shared/corpus/wgsl/tint.jsonl]
    file: Option<PathBuf>,
    /// Only these parts
    #[arg(long = "part", value_name = "PART", value_delimiter = ',')]
    parts: Vec<Part>,
    /// Only the overloads and programs whose names hold this
    #[arg(long, value_name = "TEXT", default_value = "")]
    filter: String,
    /// Try every size of vector and matrix for each type, and not a third of them
    #[arg(long)]
    all_sizes: bool,
    /// How many to name for each cause
    #[arg(long, value_name = "N", default_value_t = 3)]
    show: usize,
}

/// Counts of rows in constant expressions, and of numbers at run time.
#[derive(Clone, Copy, Default)]
struct Tally {
    constants: usize,
    refused: usize,
    agreed: usize,
    left_out: usize,
    dawn_is_off: usize,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.constants += other.constants;
        self.refused += other.refused;
        self.agreed += other.agreed;
        self.left_out += other.left_out;
        self.dawn_is_off += other.dawn_is_off;
    }
}

/// What came of one part.
#[derive(Default)]
struct Summary {
    tally: Tally,
    /// The indexes of the subjects that passed.
    passed: Vec<usize>,
    failed: usize,
    skipped: usize,
    /// The skipped ones that lavapipe can run.
    lost: usize,
}

fn is_valid(code: &str) -> bool {
    wgsl_reader::check(code, &Options::default()).is_ok()
}

/// The module as it is read and after `-O`, each with the name of that stage.
fn read(code: &str, options: &Options) -> Outcome<[(&'static str, Module); 2]> {
    let module = wgsl_reader::read_with(code, options)
        .map_err(Stop::at("read"))?
        .module;
    ir_core::validate(&module).map_err(Stop::at("validate"))?;
    let mut optimized = module.clone();
    ir_passes::optimize(&mut optimized);
    Ok([("plain", module), ("after -O", optimized)])
}

impl Args {
    /// Judges each subject that the arguments choose, and prints the skips and failures by cause.
    fn judge<T: Sync>(
        &self,
        subjects: &[T],
        name: impl Fn(&T) -> String + Sync,
        judge: impl Fn(&T) -> Outcome<Tally> + Sync,
    ) -> Result<Summary> {
        let mut chosen = Vec::from_iter(subjects.iter().enumerate());
        chosen.retain(|(_, it)| name(it).contains(&self.filter));
        let outcomes: Vec<_> = regress::with_quiet_panics(|| {
            (chosen.par_iter().with_max_len(8).progress())
                .map(|(_, it)| regress::caught(&name(it), || judge(it)))
                .collect::<Result<_>>()
        })?;
        let (mut summary, [mut skipped, mut failed]) =
            (Summary::default(), <[Groups; 2]>::default());
        for ((index, subject), outcome) in chosen.into_iter().zip(outcomes) {
            match outcome {
                Ok(tally) => {
                    summary.tally += tally;
                    summary.passed.push(index);
                }
                Err(Stop::DoesNotApply | Stop::Broken(_)) => {}
                Err(Stop::Skipped(finding)) => {
                    let is_loss = finding.stage != programs::BEYOND_DEVICE;
                    summary.skipped += 1;
                    summary.lost += usize::from(is_loss);
                    skipped.add(name(subject), index, &finding);
                }
                Err(Stop::Failed(finding)) => {
                    summary.failed += 1;
                    failed.add(name(subject), index, &finding);
                }
            }
        }
        let mut lines = Vec::new();
        skipped.render("Skipped", self.show, 0, &mut lines);
        failed.render("Failed", self.show, 8, &mut lines);
        lines.iter().for_each(|line| println!("{line}"));
        Ok(summary)
    }

    /// Runs a part, prints its figures, and gives its faults.
    fn run_part(&self, part: Part) -> Result<Vec<String>> {
        let mut faults = Vec::new();
        let mut demand = |holds: bool, fault: String| {
            faults.extend((!holds && self.filter.is_empty()).then_some(fault));
        };
        let mut covers = |is_const: bool, covered: BTreeSet<BuiltinFunction>| {
            for function in BuiltinFunction::ALL
                .iter()
                .filter(|it| it.is_const() == is_const)
            {
                demand(
                    covered.contains(function),
                    format!("no call of `{function}` agrees"),
                );
            }
        };
        let summary = match part {
            Part::Constants | Part::RunTime => {
                let mut all = operations::all();
                if !self.all_sizes {
                    all = operations::thinned(all);
                }
                all.retain(|it| part == Part::Constants || !it.is_abstract());
                let agree = if part == Part::Constants {
                    constants::agree
                } else {
                    run_time::agree
                };
                let summary = self.judge(&all, |it| it.name(), |it| agree(it, &edges::rows(it)))?;
                let builtins = summary.passed.iter().filter_map(|&at| match all[at].kind {
                    Kind::Builtin(function, _) => Some(function),
                    _ => None,
                });
                covers(true, builtins.collect());
                summary
            }
            Part::Calls => {
                let all = calls::all();
                let summary = self.judge(
                    &all,
                    |it| it.name.clone(),
                    |it| {
                        match it.is_out_of_bounds {
                            true => programs::is_safe(&it.code())?,
                            false => programs::agrees(&it.code(), it.stage())?,
                        }
                        Ok(Tally::default())
                    },
                )?;
                let compared = summary
                    .passed
                    .iter()
                    .map(|&at| &all[at])
                    .filter(|it| !it.is_out_of_bounds);
                covers(false, compared.map(|it| it.function).collect());
                summary
            }
            Part::Programs => self.judge(
                &self.programs()?,
                |it| it.test.clone(),
                |it| programs::test_agrees(&it.test, &it.code).map(|()| Tally::default()),
            )?,
        };
        let Summary {
            tally,
            failed,
            skipped,
            lost,
            ..
        } = summary;
        let passed = summary.passed.len();
        let counts = format!("{passed} agree, {failed} fail and {skipped} are skipped");
        match part {
            Part::Constants => println!(
                "Overloads as constants: {counts}. {} rows have Dawn's value, and both refuse {}",
                tally.constants, tally.refused
            ),
            Part::RunTime => {
                println!(
                    "Overloads at run time: {counts}. {} numbers agree, WGSL promises nothing of {}, \
                     and in {} only Dawn is less accurate than WGSL asks",
                    tally.agreed, tally.left_out, tally.dawn_is_off
                );
                let is_rare = tally.dawn_is_off as f64 <= MOST_OFF * tally.agreed as f64;
                demand(is_rare, "Dawn is off too often to judge by".into());
            }
            Part::Calls => {
                println!("Calls of the other builtins: {counts}");
                demand(lost == 0, format!("{lost} calls are not compared"));
            }
            Part::Programs => {
                println!("Compute programs: {counts}");
                let is_met = passed >= FEWEST_PROGRAMS || self.file.is_some();
                demand(is_met, "too few programs agree".into());
            }
        }
        faults.extend((failed > 0).then(|| format!("{failed} failed")));
        Ok(faults)
    }

    fn programs(&self) -> Result<Vec<Program>> {
        let standard = paths::shared().join("corpus/wgsl/tint.jsonl");
        let path = self.file.as_ref().unwrap_or(&standard);
        let text =
            fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(text
            .lines()
            .map(serde_json::from_str)
            .collect::<Result<_, _>>()?)
    }
}

#[derive(serde::Deserialize)]
struct Program {
    test: String,
    code: String,
}

/// Runs the parts and prints their reports.
pub fn run(args: &Args) -> Result<()> {
    let mut faults = Vec::new();
    for &part in <Part as clap::ValueEnum>::value_variants() {
        if args.parts.is_empty() || args.parts.contains(&part) {
            faults.extend(args.run_part(part)?);
        }
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}
