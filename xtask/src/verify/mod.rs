//! `cargo xtask verify`: how often `shir verify` passes a sound change, and catches a planted one.

mod live;
mod mutate;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use indicatif::ParallelProgressIterator;
use ir_core::Module;
use ir_data::Random;
use ir_exec::{Backend, CompileOptions, Program};
use ir_verify::{Options, Report, Verdict, verify};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::corpus::{Selection, Shader, Suite, Variant};

/// The shares of shaders that must pass, and of planted changes that must be caught.
const TO_PASS: f64 = 0.95;
const TO_CATCH: f64 = 0.8;

const ENGINE_TARGET: &str = "spv1.4";

/// How many changes are drawn for each that is wanted, before a shader is taken to offer no more.
const DRAWS: usize = 40;

/// The arguments of `cargo xtask verify`.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Only this part
    #[arg(long)]
    part: Option<Part>,
    /// The changes to plant in each shader, one at a time. An engine shader gets four times as many
    #[arg(long, value_name = "N", default_value_t = 2)]
    changes: usize,
    /// Chooses the changes
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Name each shader that does not pass and each change that is missed, and write both modules here
    #[arg(long, value_name = "DIR")]
    misses: Option<PathBuf>,
}

/// The corpus is halved by a hash of each name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
enum Part {
    /// The half of the corpus to study when changing how inputs are made.
    Tuning,
    /// The half to report.
    HeldOut,
    /// The shaders in tests/shaders.
    Engine,
    /// A folder named on the command line.
    Given,
}

impl Part {
    fn of(shader: &Shader) -> Option<Self> {
        match shader.suite {
            Suite::Corpus if xxh3_64(shader.name.as_bytes()).is_multiple_of(2) => {
                Some(Self::Tuning)
            }
            Suite::Corpus => Some(Self::HeldOut),
            Suite::Engine => Some(Self::Engine),
            Suite::Given => Some(Self::Given),
            Suite::ControlFlow | Suite::Wgsl => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Answer {
    Agrees,
    Differs,
    /// They agree, since neither can write anything.
    NoOutputs,
    Unknown,
}

impl Answer {
    fn of(report: &Report) -> Self {
        let answers = report.entry_points().iter().map(|it| match it.verdict() {
            Verdict::Agrees if it.numbers_compared() == 0 => Self::NoOutputs,
            Verdict::Agrees => Self::Agrees,
            Verdict::Differs(_) => Self::Differs,
            Verdict::Unknown(_) => Self::Unknown,
        });
        let differs = answers.clone().find(|&it| it == Self::Differs);
        differs.or(answers.max()).unwrap_or(Self::Unknown)
    }
}

/// What came of one shader.
struct Trial {
    part: Part,
    /// Beside its `spirv-opt -O`.
    answer: Answer,
    time: Duration,
    reach: f64,
    planted: Vec<Planted>,
}

struct Planted {
    kind: &'static str,
    is_caught: bool,
    /// Whether `-O` makes the same words of it as of the original, which proves that it is no change.
    is_void: bool,
}

/// Prints the figures, and fails if one that is reported is under its target.
pub fn run(args: &Args) -> Result<()> {
    let corpus = Selection {
        variants: vec![Variant::Plain, Variant::Opt],
        dir: args.selection.dir.clone(),
        filter: args.selection.filter.clone(),
        every: args.selection.every,
    }
    .load()?;
    let is_pair = |it: &&[Shader]| it[0].name == it[1].name && it[1].variant == Variant::Opt;
    // An engine shader is built for several versions, and counts once.
    let is_repeat = |it: &Shader| it.suite == Suite::Engine && it.target != ENGINE_TARGET;
    let pairs = corpus
        .shaders
        .windows(2)
        .filter(|it| is_pair(it) && !is_repeat(&it[0]));
    let pairs = pairs.filter_map(|it| Some((Part::of(&it[0])?, it)));
    let pairs = Vec::from_iter(pairs.filter(|it| args.part.is_none_or(|part| part == it.0)));
    let trials: Vec<Option<Trial>> = (pairs.par_iter().progress())
        .map(|&(part, pair)| try_shader(args, part, &pair[0], &pair[1]))
        .collect::<Result<_>>()?;
    let mut parts = BTreeMap::<Part, Vec<Trial>>::new();
    for trial in trials.into_iter().flatten() {
        parts.entry(trial.part).or_default().push(trial);
    }
    ensure!(!parts.is_empty(), "no chosen shader can be run");
    let short = parts
        .iter()
        .filter(|(part, trials)| !summarize(**part, trials));
    let short = Vec::from_iter(short.map(|it| it.0));
    ensure!(short.is_empty(), "under a target: {short:?}");
    Ok(())
}

fn is_runnable(module: &Module) -> bool {
    let compiles = |entry: &ir_core::EntryPoint| {
        let options = CompileOptions::default()
            .with_entry_point(module.text(entry.name))
            .with_stage(entry.stage)
            .with_backend(Backend::Interpreter);
        Program::compile_with(module, &options.with_optimization(false)).is_ok()
    };
    !module.entry_points().is_empty() && module.entry_points().iter().all(compiles)
}

/// `None` if the executor refuses the shader.
fn try_shader(args: &Args, part: Part, plain: &Shader, opt: &Shader) -> Result<Option<Trial>> {
    let module = spirv_reader::read(&plain.words)?;
    if !is_runnable(&module) {
        return Ok(None);
    }
    let optimized = spirv_reader::read(&opt.words)?;
    let start = ThreadTime::now();
    let report = verify(&module, &optimized, &Options::default());
    let reaches = || report.entry_points().iter().map(|it| &it.reach()[0]);
    let mut trial = Trial {
        part,
        answer: Answer::of(&report),
        time: start.elapsed(),
        reach: share(
            reaches().map(|it| it.reached).sum(),
            reaches().map(|it| it.instructions).sum(),
        ),
        planted: Vec::new(),
    };
    if !matches!(trial.answer, Answer::Agrees | Answer::NoOutputs) {
        keep(args, (&plain.name, "opt"), [&module, &optimized], &report)?;
    }
    let mut random = Random::new(xxh3_64(plain.name.as_bytes()) ^ args.seed);
    let (live, reduced) = (live::instructions(&module), reduced(&module));
    let wanted = args.changes * if part == Part::Engine { 4 } else { 1 };
    for _ in 0..wanted * DRAWS {
        let Some(inst) = mutate::pick(&live, &mut random).filter(|_| trial.planted.len() < wanted)
        else {
            break;
        };
        // Each kind that the instruction offers is as likely as the others.
        let mut kinds = mutate::KINDS;
        kinds.sort_by_cached_key(|_| random.bits());
        let planted = kinds.into_iter().find_map(|(kind, change)| {
            let mut changed = module.clone();
            change(&mut changed, inst, &mut random)?;
            ir_core::validate(&changed)
                .is_ok()
                .then_some((kind, changed))
        });
        let Some((kind, changed)) = planted else {
            continue;
        };
        let report = verify(&module, &changed, &Options::default());
        let is_caught = Answer::of(&report) == Answer::Differs;
        let is_void = reduced.is_some() && self::reduced(&changed) == reduced;
        if is_caught == is_void {
            let label = format!(
                "{}-{}{}",
                trial.planted.len(),
                kind.replace(' ', "-"),
                if is_void { "-void" } else { "" }
            );
            keep(args, (&plain.name, &label), [&module, &changed], &report)?;
        }
        trial.planted.push(Planted {
            kind,
            is_caught,
            is_void,
        });
    }
    Ok(Some(trial))
}

fn reduced(module: &Module) -> Option<Vec<u32>> {
    let mut module = module.clone();
    ir_passes::strip_debug_info(&mut module);
    ir_passes::optimize(&mut module);
    spirv_writer::write(&module).ok()
}

fn keep(
    args: &Args,
    (name, label): (&str, &str),
    modules: [&Module; 2],
    report: &Report,
) -> Result<()> {
    let Some(folder) = &args.misses else {
        return Ok(());
    };
    let name = name.replace('/', "-");
    fs::create_dir_all(folder)?;
    fs::write(folder.join(format!("{name}.shir")), modules[0].to_string())?;
    fs::write(
        folder.join(format!("{name}.{label}.shir")),
        modules[1].to_string(),
    )?;
    for entry in report.entry_points() {
        let (reach, rounds) = (&entry.reach()[0], entry.rounds());
        let verdict = match entry.verdict() {
            Verdict::Agrees => format!("agrees {}", entry.warnings().join("; ")),
            Verdict::Differs(it) => format!("{it} {}", it.notes().join("; ")),
            Verdict::Unknown(it) => it.to_string(),
        };
        println!(
            "{name}.{label}: {} of {} reached in {rounds} rounds: {verdict}",
            reach.reached, reach.instructions
        );
    }
    Ok(())
}

fn share(part: usize, whole: usize) -> f64 {
    if whole == 0 {
        1.0
    } else {
        part as f64 / whole as f64
    }
}

fn tally<T>(all: &[T], is_it: impl Fn(&T) -> bool) -> (f64, String) {
    let count = all.iter().filter(|it| is_it(it)).count();
    let share = share(count, all.len());
    (
        share,
        format!("{count} of {} ({:.1}%)", all.len(), 100.0 * share),
    )
}

/// Prints one part's figures, and says whether they meet the targets.
fn summarize(part: Part, trials: &[Trial]) -> bool {
    let count = |answer| trials.iter().filter(|it| it.answer == answer).count();
    let writing = Vec::from_iter(trials.iter().filter(|it| it.answer != Answer::NoOutputs));
    let (passed, text) = tally(&writing, |it| it.answer == Answer::Agrees);
    println!(
        "{part:?}: {} shaders run, of which {} have no output",
        trials.len(),
        count(Answer::NoOutputs)
    );
    println!(
        "  beside spirv-opt -O, of those with an output: {text} pass (target {}%)",
        100.0 * TO_PASS
    );
    println!(
        "    {} differ, and {} cannot be compared",
        count(Answer::Differs),
        count(Answer::Unknown)
    );
    println!(
        "    of all that run: {}",
        tally(trials, |it| matches!(
            it.answer,
            Answer::Agrees | Answer::NoOutputs
        ))
        .1
    );
    let mut times = Vec::from_iter(writing.iter().map(|it| it.time));
    times.sort();
    if let Some(longest) = times.last() {
        let reach = writing.iter().map(|it| it.reach).sum::<f64>() / writing.len() as f64;
        let median = times[times.len() / 2];
        println!(
            "    mean reach {:.1}%; median time {median:.0?}, longest {longest:.0?}",
            100.0 * reach
        );
    }
    let planted = Vec::from_iter(trials.iter().flat_map(|it| &it.planted));
    let real = Vec::from_iter(planted.iter().filter(|it| !it.is_void));
    let (caught, text) = tally(&planted, |it| it.is_caught);
    println!(
        "  planted changes: {text} are caught (target {}%)",
        100.0 * TO_CATCH
    );
    println!(
        "    without those that -O proves to be no change: {}",
        tally(&real, |it| it.is_caught).1
    );
    for (kind, _) in mutate::KINDS {
        let of_kind = Vec::from_iter(planted.iter().filter(|it| it.kind == kind));
        println!("    {kind}: {}", tally(&of_kind, |it| it.is_caught).1);
    }
    passed >= TO_PASS && caught >= TO_CATCH
}
