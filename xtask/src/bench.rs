//! `cargo xtask bench`, and what its parts share.
//!
//! Each part is a bench target in `xtask/benches`, behind the feature `bench`, so that the peers
//! stay out of every other build. Cargo builds them under its default release profile, as it builds
//! a downstream crate. To add a part, add the target to the manifest and a variant to [`Part`].

use std::fmt;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use cpu_time::ThreadTime;

use crate::corpus::{Selection, Shader, Variant};
use crate::driver::{Driver, Job, Kind, Outcome};
use crate::memo::{self, Input};
use crate::tools::Tool;
use crate::{paths, process, spirv_tools};

/// A bench target.
#[derive(Clone, Copy, ValueEnum)]
pub enum Part {
    /// Reading, validating and writing, beside naga, SPIR-T and rspirv.
    Convert,
    /// The size that `-O` leaves and the time that it takes, beside spirv-opt.
    Optimize,
    /// SPIR-V to WGSL, beside naga.
    Wgsl,
    /// WGSL to SPIR-V, beside naga.
    ReadWgsl,
    /// Compute shaders on the executor, beside lavapipe and SwiftShader.
    Execute,
    /// Fragment shaders on the executor, beside the same.
    Draw,
    /// Checked runs of the compute shaders: their cost, and each barrier deleted in turn.
    Checks,
    /// Each operation at each width on the interpreter, beside its 32-bit twin.
    Operations,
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
    let epoch = Instant::now();
    race_by(|| epoch.elapsed(), inputs, contestants, rounds)
}

/// As [`race`], by this thread's processor time. That clock costs a system call, but it is the one
/// for jobs of milliseconds, which a busy machine interrupts in every round.
pub fn race_by_cpu_time<T, const N: usize>(
    inputs: &[T],
    contestants: [&dyn Fn(&T); N],
    rounds: usize,
) -> Vec<[Duration; N]> {
    let epoch = ThreadTime::now();
    race_by(|| epoch.elapsed(), inputs, contestants, rounds)
}

fn race_by<T, const N: usize>(
    clock: impl Fn() -> Duration,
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
                    let start = clock();
                    contestants[contestant](input);
                    best[contestant] = best[contestant].min(clock() - start);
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

/// A module as naga reads and validates it, with every capability allowed.
#[cfg(feature = "bench")]
pub fn read_with_naga(bytes: &[u8]) -> Option<(naga::Module, naga::valid::ModuleInfo)> {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let reading = naga::front::spv::Options {
        adjust_coordinate_space: false,
        strict_capabilities: false,
        ..Default::default()
    };
    let module = naga::front::spv::parse_u8_slice(bytes, &reading).ok()?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    let info = validator.validate(&module).ok()?;
    Some((module, info))
}

/// The geometric mean of some ratios.
pub fn geometric_mean(ratios: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = ratios.len() as f64;
    (ratios.map(f64::ln).sum::<f64>() / count).exp()
}

/// A file of GLSL as SPIR-V. It may include a `textures.h` beside it.
pub fn compile_glsl(path: &std::path::Path, environment: &str) -> Result<Vec<u32>> {
    let mut contents = std::fs::read(path)?;
    contents.extend(std::fs::read(path.with_file_name("textures.h")).unwrap_or_default());
    let (contents, args) = (&contents, ["-V", "--target-env", environment]);
    let answer = memo::run(Tool::Glslang, &args, &Input::File { path, contents })?;
    Ok(spirv_tools::to_words(&answer.map_err(anyhow::Error::msg)?))
}

/// The software drivers: lavapipe at each vector width that may be its best, and SwiftShader.
pub struct Peers {
    lavapipe: [Driver; 2],
    swiftshader: Driver,
}

impl Peers {
    /// Call this first in `main`. A driver's process is this program again, and never returns.
    pub fn new() -> Result<Self> {
        if std::env::args()
            .nth(1)
            .is_some_and(|it| it == "driver-worker")
        {
            crate::driver::serve()?;
            std::process::exit(0);
        }
        let lavapipe =
            |width| Driver::new(Kind::Lavapipe).with_setting("LP_NATIVE_VECTOR_WIDTH", width);
        Ok(Self {
            lavapipe: ["256", "512"].map(lavapipe),
            swiftshader: Driver::new(Kind::SwiftShader),
        })
    }

    /// The outcome of lavapipe at its better width, of those at which `is_right` takes its result.
    pub fn lavapipe(
        &mut self,
        job: &Job,
        is_right: impl Fn(&Outcome) -> Result<()>,
    ) -> Result<Outcome> {
        let usual = self.lavapipe[0].run(job)??;
        is_right(&usual).context("beside lavapipe")?;
        // At the greater width it crashes on some shaders, and is wrong on others.
        let wide = self.lavapipe[1].run(job)?.map_err(anyhow::Error::from);
        Ok(match wide.and_then(|it| is_right(&it).map(|()| it)) {
            Ok(wide) => std::cmp::min_by_key(usual, wide, |it| it.timing.dispatch),
            Err(fault) => {
                eprintln!("  (lavapipe is timed at 256 bits alone, since at 512 {fault})");
                usual
            }
        })
    }

    /// The time that lavapipe takes from a module's words to its result, once it has a device.
    pub fn lavapipe_first_result(&mut self, job: &Job) -> Result<Duration> {
        Ok(self.lavapipe[0].run(job)??.timing.first_result)
    }

    /// The outcome of SwiftShader.
    pub fn swiftshader(&mut self, job: &Job) -> Result<Outcome> {
        // It takes so long that its times vary little.
        let job = Job {
            repeats: job.repeats.min(1),
            ..job.clone()
        };
        Ok(self.swiftshader.run(&job)??)
    }
}
