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

/// Goes from words to its end.
type Job<'a> = &'a dyn Fn(&[u32]) -> Result<()>;

/// The passes that take no argument, and the other consumers of a module.
const STEPS: [&str; 15] = [
    "optimize",
    "inline",
    "split-aggregates",
    "promote-variables",
    "simplify",
    "fold-branches",
    "merge-common-subexpressions",
    "remove-dead-code",
    "specialize",
    "strip-debug-info",
    "rectify-signedness",
    "text",
    "reflect",
    "wgsl",
    "execute",
];

fn step(name: &str, words: &[u32]) -> Result<()> {
    let mut module = spirv_reader::read(words)?;
    match name {
        "text" => drop(black_box(ir_core::parse(&module.to_string())?)),
        "reflect" => drop(black_box(ir_reflect::reflect(&module)?)),
        "wgsl" => drop(black_box(wgsl_writer::write(&module)?)),
        "execute" => drop(black_box(ir_exec::Program::compile(&module)?)),
        _ => name.parse::<ir_passes::Pass>()?.run(&mut module)?,
    }
    Ok(())
}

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
    /// Measure the shapes of WGSL input instead
    #[arg(long, conflicts_with = "shapes")]
    wgsl: bool,
    /// How often to time each module; the best time counts
    #[arg(long, value_name = "N", default_value = "15")]
    rounds: std::num::NonZeroUsize,
    /// Cargo passes this to every bench target.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    if options.wgsl {
        wgsl_growth(options.rounds.get());
        return Ok(());
    }
    let names = Shape::ALL.map(Shape::name);
    let is_known = |name| names.contains(name);
    anyhow::ensure!(
        options.shapes.iter().all(is_known),
        "the shapes are {}",
        names.join(", ")
    );
    let is_chosen = |it: &Shape| options.shapes.is_empty() || options.shapes.contains(&it.name());
    let (shapes, rounds) = (
        Vec::from_iter(Shape::ALL.into_iter().filter(is_chosen)),
        options.rounds.get(),
    );
    println!("\nRead, validate and write: size N against N / 10");
    println!(
        "{:12}{:>7}{:>9}{:>9}{:>16}{:>16}{:>16}",
        "shape", "N", "KB", "ms", "time growth", "memory growth", "peak / input"
    );
    println!(
        "{:37}{GROWTH:>16}{GROWTH:>16}{PEAK_OVER_INPUT:>16}",
        "target"
    );
    for &shape in &shapes {
        let cost = measure(shape, &round_trip, rounds)?;
        let footprint = match shape {
            // Each value is a result of every construct that it leaves, so the IR outgrows the input.
            Shape::Escape => format!("{:.2} exempt", cost.peak / cost.bytes),
            _ => PEAK_OVER_INPUT.judge(cost.peak / cost.bytes),
        };
        println!(
            "{:12}{:7}{:9.0}{:9.2}{:>16}{:>16}{footprint:>16}",
            shape.name(),
            cost.n,
            cost.bytes / 1024.0,
            cost.seconds * 1e3,
            GROWTH.judge(cost.time_growth),
            GROWTH.judge(cost.memory_growth),
        );
    }
    println!("\nRead and one step: the growth of time, on the shape where it is worst");
    for name in STEPS {
        let (mut worst, mut refusals) = ((0.0, String::new()), String::new());
        for &shape in &shapes {
            match measure(shape, &|words| step(name, words), rounds.div_ceil(3)) {
                Ok(cost) if cost.time_growth > worst.0 => {
                    let place = format!("{}, {:.0} ms", shape.name(), cost.seconds * 1e3);
                    worst = (cost.time_growth, place);
                }
                Ok(_) => {}
                Err(error) => refusals += &format!("\n    {}: {error}", shape.name()),
            }
        }
        println!("{name:28}{:6.1}  {}{refusals}", worst.0, worst.1);
    }
    Ok(())
}

fn from_wgsl(text: &str) -> Result<()> {
    let module = wgsl_reader::read(text)?;
    ir_core::validate(&module)?;
    black_box(spirv_writer::write(&module)?);
    Ok(())
}

fn wgsl_growth(rounds: usize) {
    const N: usize = 10_000;
    println!("\nWGSL to SPIR-V: size {N} against a tenth of it (target: {GROWTH})");
    println!(
        "{:14}{:>9}{:>9}{:>16}{:>16}",
        "shape", "KB", "ms", "time growth", "memory growth"
    );
    for shape in tests::wgsl_scale::Shape::ALL {
        let texts = [N / 10, N].map(|n| shape.text(n));
        let run = |text: &String| from_wgsl(text).expect("each shape is valid");
        let times = race_by_cpu_time(&texts, [&run], rounds);
        let [small, large] = [0, 1].map(|size| times[size][0].as_secs_f64());
        let peaks = texts.each_ref().map(|text| peak_of(|| run(text)).1 as f64);
        println!(
            "{:14}{:9}{:9.2}{:>16}{:>16}",
            format!("{shape:?}"),
            texts[1].len() / 1024,
            large * 1e3,
            GROWTH.judge(large / small),
            GROWTH.judge(peaks[1] / peaks[0]),
        );
    }
}

/// Of the larger module, and beside the smaller.
struct Cost {
    n: usize,
    bytes: f64,
    seconds: f64,
    peak: f64,
    time_growth: f64,
    memory_growth: f64,
}

fn measure(shape: Shape, job: Job<'_>, rounds: usize) -> Result<Cost> {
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
    Ok(Cost {
        n,
        bytes: 4.0 * modules[1].len() as f64,
        seconds: large,
        peak: peaks[1],
        time_growth: large / small,
        memory_growth: peaks[1] / peaks[0],
    })
}
