//! The size that `-O` leaves and the time that it takes, beside spirv-opt's library.
//!
//! Both sides go from words to words in this process, and neither validates.

use std::hint::black_box;

use anyhow::Result;
use clap::Parser;
use tests::optimizer::body_instructions;
use xtask::bench::{Target, race_by_cpu_time};
use xtask::corpus::{Language, Selection, Shader, Suite, Variant};
use xtask::{paths, spirv_library, spirv_tools};

const SIZE: Target = Target::AtMost(1.1);
const TIME: Target = Target::AtMost(0.1);

#[derive(Parser)]
struct Options {
    #[command(flatten)]
    selection: Selection,
    /// Name this many of the modules in which we leave the most beyond what spirv-opt does
    #[arg(long, value_name = "N", default_value_t = 0)]
    worst: usize,
    /// Cargo passes this to every bench target.
    #[arg(long, hide = true)]
    bench: bool,
}

fn ours(shader: &Shader) -> Result<Vec<u32>> {
    let mut module = spirv_reader::read(&shader.words)?;
    ir_passes::optimize(&mut module);
    Ok(spirv_writer::write(&module)?)
}

fn main() -> Result<()> {
    let mut options = Options::parse();
    options.selection.variants = vec![Variant::Plain];
    let mut shaders = options.selection.load()?.shaders;
    if options.selection.dir.is_none() {
        let kernels = Selection {
            dir: Some(paths::shared().join("kernels")),
            variants: vec![Variant::Plain],
            ..Selection::default()
        };
        shaders.extend(kernels.load()?.shaders);
        shaders.retain(|it| it.language != Language::Assembly);
    }

    println!("\nInstructions in function bodies, and time, after -O and after spirv-opt -O");
    println!(
        "{:20}{:>8}{:>9}{:>9}{:>10}{:>14}{:>9}{:>13}{:>14}",
        "shaders", "modules", "before", "shir", "spirv-opt", SIZE, "shir ms", "spirv-opt ms", TIME
    );
    let (engine, others): (Vec<_>, Vec<_>) =
        shaders.iter().partition(|it| it.suite == Suite::Engine);
    let title = match options.selection.dir {
        Some(_) => "the folder",
        None => "corpus and kernels",
    };
    measure(title, &others, options.worst)?;
    measure("engine shaders", &engine, options.worst)
}

fn measure(title: &str, shaders: &[&Shader], worst: usize) -> Result<()> {
    let mut rows = Vec::new();
    for &shader in shaders {
        // The program goes first, since a module that crashes it would take this process down.
        if let Ok(theirs) = spirv_tools::optimize(&shader.bytes)? {
            let modules = [
                &shader.words,
                &ours(shader)?,
                &spirv_tools::to_words(&theirs),
            ];
            rows.push((shader, modules.map(|words| body_instructions(words))));
        }
    }
    if rows.is_empty() {
        return Ok(());
    }
    let inputs = Vec::from_iter(rows.iter().map(|&(shader, _)| shader));
    let run_ours = |it: &&Shader| drop(black_box(ours(it).expect("it worked before")));
    let run_theirs = |it: &&Shader| drop(spirv_library::optimize(&it.words).expect("it loads"));
    let times = race_by_cpu_time(&inputs, [&run_ours, &run_theirs], 2);

    let [before, left, best] = [0, 1, 2].map(|at| rows.iter().map(|it| it.1[at]).sum::<usize>());
    let [fast, slow] = [0, 1].map(|at| {
        times
            .iter()
            .map(|it| it[at].as_secs_f64() * 1e3)
            .sum::<f64>()
    });
    println!(
        "{title:20}{:8}{before:9}{left:9}{best:10}{:>14}{fast:9.0}{slow:13.0}{:>14}",
        rows.len(),
        SIZE.judge(left as f64 / best as f64),
        TIME.judge(fast / slow),
    );
    rows.sort_by_key(|&(_, [_, left, best])| best as isize - left as isize);
    for (shader, [before, left, best]) in rows.iter().take(worst) {
        println!("{:28}{before:9}{left:9}{best:10}  {}", "", shader.name);
    }
    Ok(())
}
