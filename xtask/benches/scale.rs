//! What ten times the size costs, for every shape of `tests::scale`.

use std::hint::black_box;

use anyhow::Result;
use clap::Parser;
use tests::memory::{Counting, peak_of};
use tests::scale::Shape;
use xtask::bench::{Target, race_by_cpu_time};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

const GROWTH: Target = Target::AtMost(15.0);
const PEAK_OVER_INPUT: Target = Target::AtMost(20.0);

/// The larger size, for a shape that SPIR-V does not limit.
const LARGE: usize = 20_000;

type Job = fn(&[u32]) -> Result<()>;

/// Each goes from words to its end, and is measured on its own.
const JOBS: &[(&str, Job)] = &[("Read, validate and write", round_trip)];

fn round_trip(words: &[u32]) -> Result<()> {
    let module = spirv_reader::read(words)?;
    ir_core::validate(&module)?;
    black_box(spirv_writer::write(&module)?);
    Ok(())
}

#[derive(Parser)]
struct Options {
    /// Only these shapes
    shapes: Vec<String>,
    /// How often to time each module; the best time counts
    #[arg(long, value_name = "N", default_value = "15")]
    rounds: std::num::NonZeroUsize,
    /// Cargo passes this to every bench target.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let names = Shape::ALL.map(Shape::name);
    let is_known = |name| names.contains(name);
    anyhow::ensure!(
        options.shapes.iter().all(is_known),
        "the shapes are {}",
        names.join(", ")
    );
    let is_chosen = |it: &Shape| options.shapes.is_empty() || options.shapes.contains(&it.name());
    for (title, job) in JOBS {
        println!("\n{title}: size N against N / 10");
        println!(
            "{:12}{:>7}{:>9}{:>9}{:>16}{:>16}{:>16}",
            "shape", "N", "KB", "ms", "time growth", "memory growth", "peak / input"
        );
        println!(
            "{:37}{GROWTH:>16}{GROWTH:>16}{PEAK_OVER_INPUT:>16}",
            "target"
        );
        for shape in Shape::ALL.into_iter().filter(is_chosen) {
            measure(shape, *job, options.rounds.get())?;
        }
    }
    Ok(())
}

fn measure(shape: Shape, job: Job, rounds: usize) -> Result<()> {
    let n = shape.limit().unwrap_or(LARGE) / 10 * 10;
    let modules = [n / 10, n].map(|n| shape.words(n));
    // This also builds the grammar's tables, which are no part of a module's cost.
    modules.iter().try_for_each(|words| job(words))?;
    let run = |words: &Vec<u32>| job(words).expect("it worked before");

    let peaks = modules
        .each_ref()
        .map(|words| peak_of(|| run(words)).1 as f64);
    let times = race_by_cpu_time(&modules, [&run], rounds);
    let [small, large] = [0, 1].map(|size| times[size][0].as_secs_f64());
    let bytes = 4.0 * modules[1].len() as f64;
    let footprint = match shape {
        // Each value is a result of every construct that it leaves, so the IR outgrows the input.
        Shape::Escape => format!("{:.2} exempt", peaks[1] / bytes),
        _ => PEAK_OVER_INPUT.judge(peaks[1] / bytes),
    };
    println!(
        "{:12}{n:7}{:9.0}{:9.2}{:>16}{:>16}{footprint:>16}",
        shape.name(),
        bytes / 1024.0,
        large * 1e3,
        GROWTH.judge(large / small),
        GROWTH.judge(peaks[1] / peaks[0]),
    );
    Ok(())
}
