//! `cargo xtask fuzz`: generated programs through every check.
//!
//! A check that needs only Rust belongs in [`tests::properties`], where `cargo test` runs it too.
//! One that needs an outside program is a function in `checks.rs`.

mod checks;
mod drivers;

use std::collections::BTreeMap;
use std::fs;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use indicatif::ParallelProgressIterator;
use proptest::strategy::ValueTree;
use rayon::prelude::*;
use tests::cases;
use tests::generator::{self, Census, Program, Stage};
use tests::properties::{PROPERTIES, Subject, Verdict};

use crate::driver::Kind;
use checks::{CHECKS, Trial};
use drivers::{Drivers, Tally};

/// The arguments of `cargo xtask fuzz`.
#[derive(clap::Args)]
pub struct Args {
    /// How many programs to generate
    #[arg(long, default_value_t = 1000)]
    programs: u64,
    /// Names the series of programs
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The drivers to try, in order, until one runs a program rightly before and after
    #[arg(long, value_delimiter = ',', default_value = "swiftshader,lavapipe")]
    drivers: Vec<Kind>,
    /// Run no driver, nor Dawn
    #[arg(long, conflicts_with = "drivers")]
    no_driver: bool,
    /// Do not run Dawn, which takes most of the time
    #[arg(long)]
    no_dawn: bool,
    /// Make only the check of this name on the series
    #[arg(long, value_name = "CHECK", value_parser = check_names())]
    only: Option<String>,
    /// Print the program of this number in the series, and check nothing
    #[arg(long, value_name = "NUMBER")]
    show: Option<u64>,
    /// Print how often each shape occurs
    #[arg(long)]
    shapes: bool,
}

fn check_names() -> PossibleValuesParser {
    let names = PROPERTIES.iter().map(|it| it.0);
    names
        .chain(CHECKS.iter().map(|it| it.0))
        .collect::<Vec<_>>()
        .into()
}

/// The first check that a program failed.
struct Failure {
    check: &'static str,
    message: String,
}

#[derive(Default)]
struct Report {
    census: Census,
    fragment_programs: u64,
    drivers: Tally,
    /// The numbers of the programs that failed each check.
    failures: BTreeMap<&'static str, Vec<u64>>,
}

/// Checks the saved failures and a series of programs, and saves one new failure of each check.
pub fn run(args: &Args) -> Result<()> {
    if let Some(number) = args.show {
        print!(
            "{}",
            generator::draw(&generator::programs(), args.seed, number)
                .current()
                .text()
        );
        return Ok(());
    }
    let kinds: &[Kind] = if args.no_driver { &[] } else { &args.drivers };
    let drivers = Drivers::new(kinds, !(args.no_driver || args.no_dawn));
    // A panic is reported as a failure, and shrinking would print thousands.
    panic::set_hook(Box::new(|_| {}));

    let mut failed = 0;
    let found = cases::found();
    for case in &found {
        let stage = if case.text.contains("GLCompute") {
            Stage::Compute
        } else {
            Stage::Fragment
        };
        if let Err(failure) = check(&case.words, None, &mut Trial::new(stage, &drivers))? {
            println!(
                "{} fails `{}`: {}",
                case.name, failure.check, failure.message
            );
            failed += 1;
        }
    }

    let report = check_series(args, &drivers)?;
    if args.shapes {
        println!("{}", report.census);
    }
    println!(
        "{} saved cases and {} programs of seed {}; {} programs are fragment shaders, which only Dawn runs",
        found.len(),
        args.programs,
        args.seed,
        report.fragment_programs,
    );
    print!("{}", report.drivers);
    for (check, numbers) in &report.failures {
        failed += numbers.len();
        println!(
            "{} programs fail `{check}`: {}",
            numbers.len(),
            some_of(numbers)
        );
        shrink_and_save(args.seed, numbers[0], check, &drivers)?;
    }
    ensure!(failed == 0, "{failed} failed");
    let compute_programs = args.programs - report.fragment_programs;
    ensure!(
        !report.drivers.is_mostly_unconfirmed(compute_programs),
        "no driver runs most of the programs rightly"
    );
    println!("0 failed");
    Ok(())
}

fn check_series(args: &Args, drivers: &Drivers) -> Result<Report> {
    let report = Mutex::new(Report::default());
    let numbers = Vec::from_iter(0..args.programs).into_par_iter().progress();
    numbers.try_for_each_init(generator::programs, |strategy, number| {
        let program = generator::draw(strategy, args.seed, number).current();
        let mut trial = Trial::new(program.stage(), drivers);
        let verdict = check(&program.words(), args.only.as_deref(), &mut trial)?;

        let mut report = report.lock().expect("nothing panics under this lock");
        report.census.add(&program);
        report.fragment_programs += u64::from(program.stage() == Stage::Fragment);
        report.drivers.add(number, trial.driver_events);
        if let Err(failure) = verdict {
            report
                .failures
                .entry(failure.check)
                .or_default()
                .push(number);
        }
        anyhow::Ok(())
    })?;
    let mut report = report.into_inner()?;
    report
        .failures
        .values_mut()
        .for_each(|numbers| numbers.sort_unstable());
    Ok(report)
}

/// The outer error is a fault of the machine, such as a missing tool.
fn check(words: &[u32], only: Option<&str>, trial: &mut Trial) -> Result<Result<(), Failure>> {
    let is_wanted = |name| only.is_none_or(|it| it == name);
    let mut check = "input-is-valid";
    let run_all = || -> Result<Verdict> {
        if let Err(message) = checks::spirv_val(words)? {
            return Ok(Err(message));
        }
        check = "round-trip";
        let subject = match Subject::new(words) {
            Ok(subject) => subject,
            Err(message) => return Ok(Err(message)),
        };
        for (name, property) in PROPERTIES.iter().filter(|it| is_wanted(it.0)) {
            check = name;
            if let Err(message) = property(&subject) {
                return Ok(Err(message));
            }
        }
        for (name, outside_check) in CHECKS.iter().filter(|it| is_wanted(it.0)) {
            check = name;
            if let Err(message) = outside_check(&subject, trial)? {
                return Ok(Err(message));
            }
        }
        Ok(Ok(()))
    };
    let verdict = panic::catch_unwind(AssertUnwindSafe(run_all)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied());
        Ok(Err(format!("panic: {}", text.unwrap_or_default())))
    })?;
    Ok(verdict.map_err(|message| Failure { check, message }))
}

fn shrink_and_save(seed: u64, number: u64, failed_check: &str, drivers: &Drivers) -> Result<()> {
    let failure = |program: &Program| {
        let verdict = check(
            &program.words(),
            None,
            &mut Trial::new(program.stage(), drivers),
        )
        .ok()?;
        verdict
            .err()
            .filter(|failure| failure.check == failed_check)
    };
    let tree = generator::draw(&generator::programs(), seed, number);
    let smallest = generator::shrink(tree, |program| failure(program).is_some());
    let path = cases::found_folder().join(format!("{failed_check}-{seed}-{number}.spvasm"));
    fs::write(&path, smallest.text())?;
    let message = failure(&smallest).map_or("it passes this time".into(), |found| found.message);
    println!(
        "  {}\n  saved as {}",
        message.trim().replace('\n', "\n  "),
        path.display()
    );
    Ok(())
}

/// The first few of a sorted list of program numbers.
fn some_of(numbers: &[u64]) -> String {
    let shown = Vec::from_iter(numbers.iter().take(5).map(u64::to_string)).join(", ");
    if numbers.len() > 5 {
        shown + ", ..."
    } else {
        shown
    }
}
