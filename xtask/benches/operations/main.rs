//! Each operation at each width, and each shape of access, on the interpreter and beside its twin.
//!
//! An entry's twin is the same row at 32 bits. At 32 bits, an access to a local array, to workgroup
//! memory or by an address has as its twin the like access to a bound buffer.

mod reasons;
mod rows;
mod shader;

use std::num::NonZeroUsize;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use ir_exec::{Backend, Bindings, CompileOptions, Program, Resource, RunOptions};
use xtask::bench::{Target, race_by_cpu_time};

use self::rows::Row;

/// An entry that costs more times its twin needs a reason.
const MOST_TIMES: f64 = 6.0;
const WIDTHS: [u32; 4] = [8, 16, 32, 64];
const GROUPS: u32 = 4;
const INVOCATIONS: u32 = 128 * GROUPS;
const TURNS: u32 = 1000;

#[derive(Parser)]
struct Options {
    /// Only the rows whose names have one of these in them
    rows: Vec<String>,
    /// How often to time each entry; the best time counts
    #[arg(long, default_value_t = 7)]
    rounds: usize,
    /// Time the kernels that every processor has
    #[arg(long)]
    portable: bool,
    /// Cargo passes this to every bench target.
    #[arg(long, hide = true)]
    bench: bool,
}

fn compile(row: &Row, width: u32, options: &CompileOptions) -> Result<Program> {
    let module = spirv_reader::read(&spirv_syntax::assemble(&shader::assembly(row, width))?)?;
    ir_core::validate(&module)?;
    Ok(Program::compile_with(&module, options)?)
}

/// The nanoseconds that each program takes for one operation in one invocation. They take turns.
fn time(programs: &[Program], rounds: usize) -> Vec<f64> {
    let mut buffers = [(); 3].map(|()| vec![0_u64; 1 << 14]);
    let [bound, first, second] = &mut buffers;
    let mut bindings = Bindings::new().buffer(0, 0, bound);
    let [address, _] = [first, second].map(|it| bindings.add_address(Resource::buffer(it)));
    let pushed = [address, TURNS.into()];
    let bindings = bindings.push_constants(&pushed);
    let options = RunOptions::default().with_threads(NonZeroUsize::MIN);
    let run = |program: &Program| {
        let outcome = program.dispatch_with([GROUPS, 1, 1], &bindings, &options);
        outcome.expect("the loop is short, and all is bound");
    };
    let count = f64::from(INVOCATIONS * TURNS) * shader::COPIES as f64;
    let times = race_by_cpu_time(programs, [&run], rounds).into_iter();
    times.map(|[it]| it.as_secs_f64() * 1e9 / count).collect()
}

fn main() -> Result<()> {
    let options = Options::parse();
    // The optimiser would see that the operands never change.
    let compiling = CompileOptions::default()
        .with_backend(Backend::Interpreter)
        .with_optimization(false)
        .with_portable_kernels(options.portable);
    let (rows, mut costly) = (rows::all(), Vec::new());
    let is_chosen =
        |row: &&Row| options.rows.is_empty() || options.rows.iter().any(|it| row.name.contains(it));
    println!(
        "\nNanoseconds for an operation in one invocation, and how many times its twin's that is"
    );
    println!(
        "{:42}{}",
        "bits",
        WIDTHS.map(|it| format!("{it:9}{:6}", "")).concat()
    );
    for row in rows.iter().filter(is_chosen) {
        let like = rows.iter().find(|it| Some(&it.name) == row.like.as_ref());
        let empty = Row::empty();
        let entries = row.widths.iter().map(|&width| (row, width));
        let entries = entries.chain([(like.unwrap_or(row), 32), (&empty, 32)]);
        let programs = entries.map(|(row, width)| {
            compile(row, width, &compiling).with_context(|| format!("{} at {width} bits", row.name))
        });
        let mut times = time(&programs.collect::<Result<Vec<_>>>()?, options.rounds);
        let [like_time, idle] = times
            .split_off(row.widths.len())
            .try_into()
            .expect("two were added");
        let at = |width| Some(times[row.widths.iter().position(|&it| it == width)?]);
        let word_time = at(32).context("every row has 32 bits")?;
        ensure!(word_time > idle, "{} was lifted out of its loop", row.name);
        let cells = WIDTHS.map(|width| match at(width) {
            None => format!("{:15}", ""),
            Some(time) if width == 32 && like.is_none() => format!("{time:9.3}{:6}", ""),
            Some(time) => {
                let times = time / if width == 32 { like_time } else { word_time };
                if times > MOST_TIMES {
                    costly.push((&row.name, width, times));
                }
                format!("{time:9.3}{times:6.1}")
            }
        });
        println!("{:42}{}", row.name, cells.concat().trim_end());
    }

    println!("\nWhat costs over {MOST_TIMES} times its twin");
    let mut unexplained = 0;
    for (name, width, times) in costly {
        let reason = reasons::reason(name, width);
        unexplained += u32::from(reason.is_none());
        println!(
            "{name:42}{width:3} bits{times:7.1}  {}",
            reason.unwrap_or("NO REASON IS GIVEN")
        );
    }
    let target = Target::AtMost(0.0);
    let verdict = target.judge(unexplained.into());
    println!(
        "Entries with no reason: {} (target: {target})",
        verdict.trim_end()
    );
    Ok(())
}
