//! Compute shaders on the executor, beside lavapipe and SwiftShader, with all cores on each side.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Parser;
use ir_exec::{Bindings, Program};
use serde::Deserialize;
use xtask::bench::{Peers, Target, compile_glsl, geometric_mean};
use xtask::driver::{Job, Outcome, swiftshader_can_run};
use xtask::paths;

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
    /// Leave out SwiftShader, which takes most of the time
    #[arg(long)]
    no_swiftshader: bool,
    /// Cargo passes this to every bench target.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Deserialize)]
struct Kernel {
    file: String,
    groups: [u32; 3],
    buffers: Vec<String>,
    output: usize,
    #[serde(rename = "type")]
    ty: String,
    #[serde(default)]
    tolerance: f64,
    #[serde(default)]
    outliers: f64,
}

fn contents(recipe: &str) -> Result<Vec<u32>> {
    let (kind, count) = recipe.split_once(':').context("a buffer is KIND:COUNT")?;
    let word: fn(u32) -> u32 = match kind {
        "zero" => |_| 0,
        "iota" => |index| index,
        "hash" => |index| index.wrapping_mul(2_654_435_761),
        "unit" => {
            |index| ((index.wrapping_mul(2_654_435_761) >> 8) as f32 / 16_777_216.0).to_bits()
        }
        _ => bail!("`{kind}` is no kind of buffer"),
    };
    Ok((0..count.parse()?).map(word).collect())
}

/// The buffers afterwards, the best dispatch, and the time from the words to the first result.
fn ours(job: &Job) -> Result<(Vec<Vec<u32>>, Duration, Duration)> {
    let (mut buffers, start) = (job.buffers.clone(), Instant::now());
    let module = spirv_reader::read(&job.module)?;
    ir_core::validate(&module)?;
    let (program, compiling) = (Program::compile(&module)?, start.elapsed());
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

impl Kernel {
    fn check(&self, got: &[u32], want: &[u32]) -> Result<()> {
        let number = |&word: &u32| {
            if self.ty == "f32" {
                f32::from_bits(word).into()
            } else {
                f64::from(word)
            }
        };
        let is_near =
            |(got, want): &(f64, f64)| (got - want).abs() <= self.tolerance * want.abs().max(1.0);
        let wrong = got
            .iter()
            .map(number)
            .zip(want.iter().map(number))
            .filter(|it| !is_near(it))
            .count();
        ensure!(
            wrong as f64 <= self.outliers * want.len() as f64,
            "{wrong} words of {} differ",
            self.file
        );
        Ok(())
    }
}

fn main() -> Result<()> {
    let mut peers = Peers::new()?;
    let options = Options::parse();
    let folder = paths::workspace().join("xtask/benches/execute");
    let kernels: BTreeMap<String, Kernel> =
        toml::from_str(&std::fs::read_to_string(folder.join("kernels.toml"))?)?;
    for name in &options.kernels {
        ensure!(kernels.contains_key(name), "no kernel is named `{name}`");
    }
    let ms = |time: Duration| time.as_secs_f64() * 1e3;
    let [mut over_lavapipe, mut over_swiftshader, mut starts] = <[Vec<f64>; 3]>::default();
    println!("\nDispatch in ms, and how many times as fast shir is");
    println!(
        "{:12}{:>9}{:>10}{:>7}{:>13}{:>7}",
        "kernel", "shir", "lavapipe", "", "SwiftShader", ""
    );
    for (name, kernel) in kernels
        .iter()
        .filter(|it| options.kernels.is_empty() || options.kernels.contains(it.0))
    {
        let job = Job {
            groups: kernel.groups,
            buffers: kernel
                .buffers
                .iter()
                .map(|it| contents(it))
                .collect::<Result<_>>()?,
            repeats: options.rounds,
            time_limit: Duration::from_secs(300),
            ..Job::over_64_words(&compile_glsl(&folder.join(&kernel.file), "vulkan1.3")?)
        };
        let (buffers, mut time, _) = ours(&job)?;
        if options.alone {
            println!("{name:12}{:9.2}", ms(time));
            continue;
        }
        let is_right =
            |it: &Outcome| kernel.check(&buffers[kernel.output], &it.buffers[kernel.output]);
        let lavapipe = ms(peers.lavapipe(&job, is_right)?.timing.dispatch);
        time = time.min(ours(&job)?.1);
        let lead = *over_lavapipe.push_mut(lavapipe / ms(time));
        let row = format!("{name:12}{:9.2}{lavapipe:10.2}{lead:7.2}", ms(time));
        if options.no_swiftshader {
            println!("{row}");
            continue;
        }
        let swiftshader = match swiftshader_can_run(&spirv_reader::read(&job.module)?) {
            true => peers
                .swiftshader(&job)
                .and_then(|it| is_right(&it).map(|()| it)),
            false => Err(anyhow!("it lacks the kernel's types")),
        };
        let swiftshader = match swiftshader {
            Ok(outcome) => ms(outcome.timing.dispatch),
            Err(fault) => {
                println!("{row}  not timed: {fault}");
                continue;
            }
        };
        let lead = over_swiftshader.push_mut(swiftshader / ms(time));
        println!("{row}{swiftshader:13.2}{lead:7.1}");

        let buffers = job
            .buffers
            .iter()
            .map(|it| it[..it.len().min(1 << 16)].to_vec())
            .collect();
        let small = Job {
            groups: [1; 3],
            buffers,
            repeats: 0,
            ..job
        };
        starts.push(ms(ours(&small)?.2) / ms(peers.swiftshader(&small)?.timing.first_result));
    }
    let mean: Summary = |all| geometric_mean(all.iter().copied());
    let least: Summary = |all| all.iter().copied().fold(f64::MAX, f64::min);
    let most: Summary = |all| all.iter().copied().fold(0.0, f64::max);
    let start = "Time to the first result of one workgroup, as a share of SwiftShader's, at worst";
    for (what, figures, summary, target) in [
        (
            "Geometric mean over lavapipe",
            &over_lavapipe,
            mean,
            Target::AtLeast(2.5),
        ),
        (
            "Least over lavapipe",
            &over_lavapipe,
            least,
            Target::AtLeast(0.7),
        ),
        (
            "Geometric mean over SwiftShader",
            &over_swiftshader,
            mean,
            Target::AtLeast(15.0),
        ),
        (start, &starts, most, Target::AtMost(0.25)),
    ] {
        if !figures.is_empty() {
            let (count, verdict) = (figures.len(), target.judge(summary(figures)));
            println!(
                "{what}, of {count} kernels: {} (target: {target})",
                verdict.trim_end()
            );
        }
    }
    Ok(())
}

type Summary = fn(&[f64]) -> f64;
