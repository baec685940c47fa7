//! `cargo xtask bench`, and what its parts share.
//!
//! Each part is a bench target in `xtask/benches`, behind the feature `bench`, so that the peers
//! stay out of every other build. Cargo builds them under its default release profile, as it builds
//! a downstream crate. To add a part, add the target to the manifest and a variant to [`Part`].

use std::fmt;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::{Parser, ValueEnum};

use crate::corpus::{Selection, Shader, Variant};
use crate::{paths, process};

/// A bench target.
#[derive(Clone, Copy, ValueEnum)]
pub enum Part {
    /// Reading, validating and writing, beside naga, SPIR-T and rspirv.
    Convert,
    /// Growth of time and memory with the size of a module.
    Scale,
    /// Each stage alone, under criterion.
    Stages,
}

/// The arguments of `cargo xtask bench`.
#[derive(clap::Args)]
pub struct Args {
    /// The part to run [default: all]
    part: Option<Part>,
    /// Passed on to the part: see `cargo xtask bench PART -- --help`
    #[arg(requires = "part", trailing_var_arg = true, allow_hyphen_values = true)]
    rest: Vec<String>,
}

/// Builds and runs the chosen parts.
pub fn run(args: &Args) -> Result<()> {
    let parts = args
        .part
        .as_ref()
        .map_or(Part::value_variants(), std::slice::from_ref);
    for part in parts.iter().filter_map(Part::to_possible_value) {
        process::run(
            Command::new(env!("CARGO"))
                .current_dir(paths::workspace())
                .args(["bench", "--quiet", "--package=xtask", "--features=bench"])
                .args(["--bench", part.get_name(), "--"])
                .args(&args.rest),
        )?;
    }
    Ok(())
}

/// The command line of a part that runs over shaders.
#[derive(Parser)]
pub struct Options {
    #[command(flatten)]
    selection: Selection,
    /// How often to time each module; the best time counts
    #[arg(long, value_name = "N", default_value = "7")]
    pub rounds: std::num::NonZeroUsize,
    /// Cargo passes this to every bench target.
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    /// The chosen modules. Debug builds are left out unless they are asked for, since copying their
    /// source text would flatter every rate.
    pub fn shaders(mut self) -> Result<Vec<Shader>> {
        if self.selection.variants.is_empty() {
            self.selection.variants = vec![Variant::Plain, Variant::Opt];
        }
        Ok(self.selection.load()?.shaders)
    }
}

/// The best time of each contestant on each input, as `times[input][contestant]`.
///
/// Contestants take turns over a few inputs at a time. So a slow spell of the machine hits them
/// all, while each still runs as it would over a batch: its code warm, and each input new to it.
pub fn race<T, const N: usize>(
    inputs: &[T],
    contestants: [&dyn Fn(&T); N],
    rounds: usize,
) -> Vec<[Duration; N]> {
    const TURN: usize = 32;
    let mut best = vec![[Duration::MAX; N]; inputs.len()];
    for round in 0..rounds {
        for (inputs, best) in inputs.chunks(TURN).zip(best.chunks_mut(TURN)) {
            for contestant in (0..N).map(|turn| (turn + round) % N) {
                for (input, best) in inputs.iter().zip(&mut *best) {
                    let start = Instant::now();
                    contestants[contestant](input);
                    best[contestant] = best[contestant].min(start.elapsed());
                }
            }
        }
    }
    best
}

/// What a figure is meant to be.
#[derive(Clone, Copy)]
pub enum Target {
    /// This much or more.
    AtLeast(f64),
    /// This much or less.
    AtMost(f64),
}

impl Target {
    /// The figure, and whether it meets the target.
    pub fn judge(self, figure: f64) -> String {
        let met = match self {
            Self::AtLeast(target) => figure >= target,
            Self::AtMost(target) => figure <= target,
        };
        format!("{figure:.2} {:6}", if met { "met" } else { "MISSED" })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&match self {
            Self::AtLeast(target) => format!("at least {target}"),
            Self::AtMost(target) => format!("at most {target}"),
        })
    }
}

/// Races us against one peer over `shaders`, which both accept, and prints the rates by size class.
pub fn duel(
    title: &str,
    target: Option<Target>,
    shaders: &[&Shader],
    [ours, theirs]: [&dyn Fn(&Shader); 2],
    rounds: usize,
) {
    const KB: usize = 1024;
    let classes = [
        ("under 2 KB", 0..2 * KB),
        ("2 to 8 KB", 2 * KB..8 * KB),
        ("8 to 32 KB", 8 * KB..32 * KB),
        ("over 32 KB", 32 * KB..usize::MAX),
        ("all", 0..usize::MAX),
    ];
    let times = race(shaders, [&|it| ours(it), &|it| theirs(it)], rounds);
    let goal = target.map_or("none".to_owned(), |target| target.to_string());
    println!("\n{title}");
    println!(
        "{:12}{:>8}{:>11}{:>11}   ratio (target: {goal})",
        "size", "modules", "shir MB/s", "peer MB/s"
    );
    for (name, sizes) in classes {
        let members = || {
            shaders
                .iter()
                .zip(&times)
                .filter(|(it, _)| sizes.contains(&it.bytes.len()))
        };
        let count = members().count();
        if count == 0 {
            continue;
        }
        let bytes: usize = members().map(|(shader, _)| shader.bytes.len()).sum();
        let [ours, theirs] = [0, 1].map(|side| {
            let time: Duration = members().map(|(_, times)| times[side]).sum();
            bytes as f64 / 1e6 / time.as_secs_f64()
        });
        let ratio = ours / theirs;
        let verdict = target.map_or(format!("{ratio:.2}"), |target| target.judge(ratio));
        println!(
            "{name:12}{count:8}{ours:11.1}{theirs:11.1}   {}",
            verdict.trim_end()
        );
    }
}

/// Whether `convert` takes the module without an error or a panic.
pub fn accepts<T>(convert: impl Fn(&Shader) -> Option<T>, shader: &Shader) -> bool {
    use std::panic;
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let accepted = panic::catch_unwind(panic::AssertUnwindSafe(|| convert(shader).is_some()));
    panic::set_hook(usual_hook);
    accepted.unwrap_or(false)
}
