//! `cargo xtask bench draw`: fragment shaders on the executor, beside lavapipe and SwiftShader,
//! with all cores on each side. The drivers also rasterise one triangle.

mod blocks;
mod scenes;
mod textures;
mod world;

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use ir_exec::{Backend, CompileOptions};

use self::scenes::{Origin, SHADERS};
use crate::bench::{Peers, Target, geometric_mean};
use crate::driver::{Clock, Outcome};
use crate::pictures::Scene;

/// How far a component may be from the driver's.
const TOLERANCE: f64 = 0.03;

/// The share of pixels that may be further, as those at the edge of a shadow are.
const OUTLIERS: f64 = 0.02;

#[derive(Parser)]
struct Options {
    /// Only the shaders of these names
    shaders: Vec<String>,
    /// How often to draw each after the first time; the best time counts
    #[arg(long, default_value_t = 3)]
    rounds: u32,
    /// Time only the executor
    #[arg(long)]
    alone: bool,
    /// Make no native code
    #[arg(long)]
    interpreter: bool,
    /// Leave out SwiftShader
    #[arg(long)]
    no_swiftshader: bool,
    /// Count the processor time of all threads, which a busy machine disturbs less
    #[arg(long)]
    cpu_time: bool,
    /// Cargo passes this to every bench target.
    #[arg(long, hide = true)]
    bench: bool,
}

/// The whole of the bench target.
pub fn main() -> Result<()> {
    let mut peers = Peers::new()?;
    let options = Options::parse();
    for name in &options.shaders {
        let is_known = SHADERS.iter().any(|it| it.name() == name);
        ensure!(is_known, "no shader is named `{name}`");
    }
    let is_chosen =
        |name: &str| options.shaders.is_empty() || options.shaders.iter().any(|it| it == name);
    let clock = if options.cpu_time {
        Clock::Processor
    } else {
        Clock::Wall
    };
    let ms = |time: Duration| time.as_secs_f64() * 1e3;
    let [mut over_lavapipe, mut engine, mut over_swiftshader] = <[Vec<f64>; 3]>::default();
    println!("\nA draw in ms, and how many times as fast shir is");
    println!(
        "{:18}{:>9}{:>10}{:>7}{:>13}{:>7}",
        "shader", "shir", "lavapipe", "", "SwiftShader", ""
    );
    for shader in SHADERS.iter().filter(|it| is_chosen(it.name())) {
        let name = shader.name();
        let scene = shader.scene().with_context(|| format!("in {name}"))?;
        let backend = if options.interpreter {
            Backend::Interpreter
        } else {
            Backend::Auto
        };
        let program = scene.compile(CompileOptions::default().with_backend(backend))?;
        let draw = |repeats| scene.draw(&program, scene.memory()?, repeats, clock);
        let (pictures, time) = draw(options.rounds)?;
        // Two blank pictures would match, and would time no work.
        let texels = pictures[0]
            .bytes()
            .chunks(pictures[0].layout().format().bytes());
        let colors = HashSet::<_>::from_iter(texels.step_by(61));
        ensure!(colors.len() > 50, "{name} draws next to nothing");
        if options.alone {
            println!("{name:18}{:9.2}", ms(time));
            continue;
        }
        let is_right = |outcome: &Outcome| {
            let differs = Scene::share_that_differs(&pictures, outcome, TOLERANCE)?;
            ensure!(differs < OUTLIERS, "a share of {differs} of {name} differs");
            Ok(())
        };
        let job = scene.job(options.rounds, clock)?;
        let lavapipe = ms(peers.lavapipe(&job, is_right)?.timing.dispatch);
        let ours = ms(time.min(draw(options.rounds / 2)?.1));
        let lead = *over_lavapipe.push_mut(lavapipe / ours);
        engine.extend((shader.origin == Origin::Engine).then_some(lead));
        let row = format!("{name:18}{ours:9.2}{lavapipe:10.2}{lead:7.2}");
        // On the engine's shaders it would take most of the time.
        if options.no_swiftshader || shader.origin == Origin::Engine {
            println!("{row}");
            continue;
        }
        let swiftshader = ms(peers.swiftshader(&job)?.timing.dispatch);
        let lead = over_swiftshader.push_mut(swiftshader / ours);
        println!("{row}{swiftshader:13.2}{lead:7.1}");
    }
    for (what, leads, target) in [
        ("lavapipe", over_lavapipe, 2.0),
        ("lavapipe, for the engine alone", engine, 2.0),
        ("SwiftShader", over_swiftshader, 1.5),
    ] {
        if !leads.is_empty() {
            let (count, target) = (leads.len(), Target::AtLeast(target));
            let verdict = target.judge(geometric_mean(leads.into_iter()));
            println!(
                "Geometric mean over {what}, of {count} shaders: {} (target: {target})",
                verdict.trim_end()
            );
        }
    }
    Ok(())
}
