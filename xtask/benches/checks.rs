//! What a checked run of each compute kernel costs, and whether it notices each barrier's absence.

#[path = "execute/kernel.rs"]
mod kernel;

use std::num::NonZeroUsize;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;
use ir_core::{Module, Opcode};
use ir_exec::{Backend, Bindings, Checks, CompileOptions, ErrorKind, Program, RunOptions};
use tests::memory::{Counting, peak_of};
use xtask::bench::{Peers, Target, geometric_mean};
use xtask::driver::Job;
use xtask::paths;

use self::kernel::Kernel;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

const TIME: Target = Target::AtMost(30.0);
const MEMORY: Target = Target::AtMost(10.0);

#[derive(Parser)]
struct Options {
    /// Only the kernels of these names
    kernels: Vec<String>,
    /// How often to dispatch each; the best time counts
    #[arg(long, default_value_t = 3)]
    rounds: u32,
    /// Cargo passes this to every bench target.
    #[arg(long, hide = true)]
    bench: bool,
}

struct Run {
    outcome: Result<(), ir_exec::Error>,
    buffers: Vec<Vec<u32>>,
    ms: f64,
    /// What this thread held beside the buffers.
    peak_bytes: usize,
}

fn run(module: &Module, job: &Job, checks: Checks, options: RunOptions<'_>) -> Result<Run> {
    let compiling = CompileOptions::default().with_backend(Backend::Interpreter);
    let program = Program::compile_with(module, &compiling.with_checks(checks))?;
    let once = |_| {
        let mut buffers = job.buffers.clone();
        let bindings = (0..)
            .zip(&mut buffers)
            .fold(Bindings::new(), |all, (at, it)| all.buffer(0, at, it));
        let start = Instant::now();
        let (outcome, peak_bytes) =
            peak_of(|| program.dispatch_with(job.groups, &bindings, &options));
        Run {
            ms: start.elapsed().as_secs_f64() * 1e3,
            outcome,
            buffers,
            peak_bytes,
        }
    };
    Ok((0..job.repeats.max(1))
        .map(once)
        .min_by(|a, b| a.ms.total_cmp(&b.ms))
        .expect("it ran"))
}

/// Deletes each barrier in turn. Gives how many there are, and the places of those that bring no finding.
fn delete_barriers(
    module: &Module,
    kernel: &Kernel,
    job: &Job,
    right: &[u32],
    peers: &mut Peers,
) -> Result<(usize, Vec<usize>)> {
    let is_barrier = |&it: &_| module.op(it) == Opcode::ControlBarrier.into();
    let (barriers, mut unnoticed) = (
        Vec::from_iter(module.walk_functions().filter(is_barrier)),
        Vec::new(),
    );
    for (place, &barrier) in (1..).zip(&barriers) {
        let mut without = module.clone();
        without.remove(barrier);
        let job = Job {
            module: spirv_writer::write(&without)?,
            repeats: 0,
            ..job.clone()
        };
        match run(&without, &job, Checks::Faults, RunOptions::default())?.outcome {
            Err(error) if error.kind() == ErrorKind::Fault => {}
            Err(error) => return Err(error.into()),
            // A driver runs subgroups one after another, so it shows most barriers that matter.
            Ok(()) => {
                peers.lavapipe(&job, |it| kernel.check(&it.buffers[kernel.output], right))?;
                unnoticed.push(place);
            }
        }
    }
    Ok((barriers.len(), unnoticed))
}

fn main() -> Result<()> {
    let (mut peers, options) = (Peers::new()?, Options::parse());
    let (all_cores, one_thread) = (
        RunOptions::default(),
        RunOptions::default().with_threads(NonZeroUsize::MIN),
    );
    let mut count = 0;
    for folder in ["xtask/benches/execute", "xtask/benches/execute/later"] {
        println!(
            "\n{folder}: a checked run in ms, and as a multiple of the interpreter's time and of the buffers"
        );
        println!(
            "{:12}{:>9}{:>12}{:>11}{:>8}{:>14}  barriers",
            "kernel", "checked", "one thread", "all cores", "memory", "--check-nan"
        );
        let (folder, mut rows) = (paths::workspace().join(folder), Vec::new());
        for (name, kernel) in Kernel::all_in(&folder)? {
            if !options.kernels.is_empty() && !options.kernels.contains(&name) {
                continue;
            }
            let job = kernel.job(&folder, options.rounds)?;
            let module = spirv_reader::read(&job.module)?;
            let [alone, together] =
                [one_thread, all_cores].map(|it| run(&module, &job, Checks::Off, it));
            let (alone, checked) = (alone?, run(&module, &job, Checks::Faults, all_cores)?);
            let checked_alone = run(&module, &job, Checks::Faults, one_thread)?;
            checked.outcome.and(checked_alone.outcome)?;
            let right = &alone.buffers[kernel.output];
            kernel.check(&checked.buffers[kernel.output], right)?;
            let bytes = 4 * job.buffers.iter().map(Vec::len).sum::<usize>();
            // Memory is counted by thread, so the copy that a run on several makes is added here.
            let changed = job
                .buffers
                .iter()
                .zip(&alone.buffers)
                .filter(|it| it.0 != it.1);
            let written = 4 * changed.map(|it| it.0.len()).sum::<usize>();
            let with_nan = run(&module, &job, Checks::FaultsAndNan, one_thread)?;
            let row = [
                checked_alone.ms / alone.ms,
                checked.ms / together?.ms,
                1.0 + (checked_alone.peak_bytes + written) as f64 / bytes as f64,
                with_nan.ms / alone.ms,
            ];
            let (barriers, unnoticed) = delete_barriers(&module, &kernel, &job, right, &mut peers)?;
            print!(
                "{name:12}{:9.0}{:12.1}{:11.1}{:8.1}{:14.1}",
                checked.ms, row[0], row[1], row[2], row[3]
            );
            match (barriers, &unnoticed[..]) {
                (0, _) => println!(),
                (_, []) => println!("  {barriers} deleted, and each is found"),
                _ => {
                    println!("  {barriers} deleted; {unnoticed:?} not found, and right on lavapipe")
                }
            }
            rows.push(row);
        }
        let columns = [
            ("Time, on one thread", TIME),
            ("Time, on all cores", TIME),
            ("Memory", MEMORY),
        ];
        for (at, (what, target)) in columns.into_iter().enumerate().filter(|_| !rows.is_empty()) {
            let figures = rows.iter().map(|it| it[at]);
            let worst = target.judge(figures.clone().fold(0.0, f64::max));
            println!(
                "{what}: geometric mean {:.1}, worst {} (target: {target})",
                geometric_mean(figures),
                worst.trim_end()
            );
        }
        count += rows.len();
    }
    ensure!(
        count >= options.kernels.len().max(1),
        "no kernel has one of those names"
    );
    Ok(())
}
