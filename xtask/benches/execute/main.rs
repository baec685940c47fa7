//! Compute shaders on the executor, beside lavapipe and SwiftShader, with all cores on each side.

mod kernel;

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use clap::Parser;
use ir_exec::{Backend, Bindings, CompileOptions, Program};
use xtask::bench::{Peers, Target, geometric_mean};
use xtask::driver::{Job, Outcome, swiftshader_can_run};
use xtask::paths;

use self::kernel::Kernel;

#[derive(Parser)]
struct Options {
    /// Only the kernels of these names
    kernels: Vec<String>,
    /// How often to dispatch each; the best time counts
    #[arg(long, default_value_t = 5)]
    rounds: u32,
    /// Time only the executor
    #[arg(long)]
    alone: bool,
    /// Leave out the interpreter alone
    #[arg(long)]
    no_interpreter: bool,
    /// Leave out SwiftShader, which takes most of the time
    #[arg(long)]
    no_swiftshader: bool,
    /// Cargo passes this to every bench target.
    #[arg(long, hide = true)]
    bench: bool,
}

/// The buffers afterwards, the best dispatch, and the time from the words to the first result.
fn ours(job: &Job, backend: Backend) -> Result<(Vec<Vec<u32>>, Duration, Duration)> {
    let (mut buffers, start) = (job.buffers.clone(), Instant::now());
    let module = spirv_reader::read(&job.module)?;
    ir_core::validate(&module)?;
    let options = CompileOptions::default().with_backend(backend);
    let (program, compiling) = (Program::compile_with(&module, &options)?, start.elapsed());
    let mut times = Vec::new();
    for _ in 0..=job.repeats {
        buffers.clone_from(&job.buffers);
        let bindings = (0..)
            .zip(&mut buffers)
            .fold(Bindings::new(), |all, (at, it)| all.buffer(0, at, it));
        let start = Instant::now();
        program.dispatch(job.groups, &bindings)?;
        times.push(start.elapsed());
    }
    Ok((
        buffers,
        times.iter().copied().min().unwrap_or_default(),
        compiling + times[0],
    ))
}

/// A folder of kernels, with the mean lead over lavapipe that it should reach.
struct Set {
    name: &'static str,
    folder: &'static str,
    mean: f64,
}

const SETS: [Set; 2] = [
    Set {
        name: "the kernels that the executor was tuned on",
        folder: "xtask/benches/execute",
        mean: 2.5,
    },
    Set {
        name: "kernels that were written afterwards",
        folder: "xtask/benches/execute/later",
        mean: 1.8,
    },
];

/// For each kernel, how many times as fast the executor is.
#[derive(Default)]
struct Leads {
    over_lavapipe: Vec<f64>,
    interpreted: Vec<f64>,
    /// From the words to the result of one workgroup.
    first_result: Vec<f64>,
    over_swiftshader: Vec<f64>,
}

fn ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// Prints a kernel's row, after its name.
fn measure(
    kernel: &Kernel,
    job: &Job,
    options: &Options,
    peers: &mut Peers,
    leads: &mut Leads,
) -> Result<()> {
    let (buffers, mut time, _) = ours(job, Backend::Auto)?;
    let mut interpreted = None;
    if !options.no_interpreter {
        let (own, time, _) = ours(job, Backend::Interpreter)?;
        kernel.check(&own[kernel.output], &buffers[kernel.output])?;
        interpreted = Some(ms(time));
    }
    if options.alone {
        println!("{:9.2}{:30.2}", ms(time), interpreted.unwrap_or(f64::NAN));
        return Ok(());
    }
    let small = Job {
        groups: [1; 3],

        repeats: 0,
        ..job.clone()
    };
    // This comes first, so that lavapipe has not seen the module.
    let their_start = ms(peers.lavapipe_first_result(&small)?);
    let our_start = ms(ours(&small, Backend::Auto)?.2);
    let is_right = |it: &Outcome| kernel.check(&buffers[kernel.output], &it.buffers[kernel.output]);
    let lavapipe = ms(peers.lavapipe(job, is_right)?.timing.dispatch);
    time = time.min(ours(job, Backend::Auto)?.1);
    let lead = leads.over_lavapipe.push_mut(lavapipe / ms(time));
    print!("{:9.2}{lavapipe:10.2}{lead:7.2}", ms(time));
    match interpreted {
        Some(time) => print!(
            "{time:13.2}{:7.2}",
            leads.interpreted.push_mut(lavapipe / time)
        ),
        None => print!("{:20}", ""),
    }
    print!(
        "{our_start:14.2}{:6.0}",
        leads.first_result.push_mut(their_start / our_start)
    );
    if options.no_swiftshader {
        println!();
        return Ok(());
    }
    let swiftshader = match swiftshader_can_run(&spirv_reader::read(&job.module)?) {
        true => peers
            .swiftshader(job)
            .and_then(|it| is_right(&it).map(|()| it)),
        false => Err(anyhow!("it lacks the kernel's types")),
    };
    match swiftshader.map(|it| ms(it.timing.dispatch)) {
        Ok(theirs) => println!(
            "{theirs:13.2}{:7.1}",
            leads.over_swiftshader.push_mut(theirs / ms(time))
        ),
        Err(fault) => println!("  not timed: {fault}"),
    }
    Ok(())
}

impl Leads {
    fn print(&self, set: &Set) {
        for (what, figures, mean, least) in [
            ("Over lavapipe", &self.over_lavapipe, set.mean, 1.0),
            ("The interpreter alone", &self.interpreted, 1.2, 0.4),
            ("To the first result", &self.first_result, 20.0, 20.0),
            ("Over SwiftShader", &self.over_swiftshader, 15.0, 1.0),
        ] {
            let Some(worst) = figures.iter().copied().reduce(f64::min) else {
                continue;
            };
            let [mean, least] = [mean, least].map(Target::AtLeast);
            println!(
                "{what}, of {}: geometric mean {} (target: {mean}), worst {} (target: {least})",
                figures.len(),
                mean.judge(geometric_mean(figures.iter().copied()))
                    .trim_end(),
                least.judge(worst).trim_end()
            );
        }
    }
}

fn main() -> Result<()> {
    let mut peers = Peers::new()?;
    let options = Options::parse();
    let mut sets = Vec::new();
    for set in &SETS {
        let folder = paths::workspace().join(set.folder);
        let kernels = Kernel::all_in(&folder)?;
        sets.push((set, folder, kernels));
    }
    for name in &options.kernels {
        let is_known = sets.iter().any(|it| it.2.contains_key(name));
        ensure!(is_known, "no kernel is named `{name}`");
    }
    for (set, folder, mut kernels) in sets {
        kernels.retain(|name, _| options.kernels.is_empty() || options.kernels.contains(name));
        if kernels.is_empty() {
            continue;
        }
        println!(
            "\nTimes in ms, and how many times as fast shir is, on {}",
            set.name
        );
        println!(
            "{:16}{:>9}{:>10}{:>20}{:>21}{:>19}",
            "kernel", "shir", "lavapipe", "interpreter", "first result", "SwiftShader"
        );
        let mut leads = Leads::default();
        for (name, kernel) in &kernels {
            let job = kernel.job(&folder, options.rounds)?;
            print!("{name:16}");
            measure(kernel, &job, &options, &mut peers, &mut leads)?;
        }
        leads.print(set);
    }
    Ok(())
}
