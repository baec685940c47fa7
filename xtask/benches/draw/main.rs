//! Fragment shaders at 1920x1080 on the executor, beside lavapipe and SwiftShader, with all cores on
//! each side. The drivers also rasterise one triangle.

use anyhow::{Result, ensure};
use ir_exec::{AddressMode, Filter, Format, ImageKind, ImageLayout, Sampler};
use xtask::bench::{Peers, Target, geometric_mean};
use xtask::driver::Outcome;
use xtask::paths;
use xtask::pictures::{Scene, waves};

const ROUNDS: u32 = 7;

fn main() -> Result<()> {
    let mut peers = Peers::new()?;
    let layout =
        ImageLayout::new(ImageKind::D2, Format::RGBA8_UNORM, [1024, 1024, 1]).with_levels(11);
    let mut texture = waves(layout, 1.0)?;
    texture.generate_mipmaps();
    let mut leads = Vec::new();
    println!("\nA draw in ms, and how many times as fast shir is");
    println!(
        "{:12}{:>9}{:>10}{:>7}{:>13}{:>7}",
        "shader", "shir", "lavapipe", "", "SwiftShader", ""
    );
    for name in ["arithmetic", "textures", "divergent", "discarding"] {
        let path = paths::workspace().join(format!("xtask/benches/draw/{name}.frag"));
        let mut scene = Scene::new(&path, Format::RGBA8_UNORM, [1920, 1080])?;
        scene.textures.push((
            texture.clone(),
            Some(Sampler::new(Filter::Linear, AddressMode::Repeat)),
        ));
        let (picture, before) = scene.draw(ROUNDS)?;
        let is_right = |outcome: &Outcome| {
            let differs = scene.share_that_differs(&picture, &outcome.buffers[0], 0.03)?;
            ensure!(differs < 0.02, "a share of {differs} of {name} differs");
            Ok(())
        };
        let job = scene.job(ROUNDS)?;
        let outcomes = [peers.lavapipe(&job, is_right)?, peers.swiftshader(&job)?];
        let ours = before.min(scene.draw(ROUNDS)?.1).as_secs_f64() * 1e3;
        let [lavapipe, swiftshader] = outcomes.map(|it| it.timing.dispatch.as_secs_f64() * 1e3);
        let lead = [lavapipe / ours, swiftshader / ours];
        println!(
            "{name:12}{ours:9.2}{lavapipe:10.2}{:7.2}{swiftshader:13.2}{:7.1}",
            lead[0], lead[1]
        );
        leads.push(lead);
    }
    for (side, (peer, target)) in [("lavapipe", 1.0), ("SwiftShader", 1.5)]
        .into_iter()
        .enumerate()
    {
        let (mean, target) = (
            geometric_mean(leads.iter().map(|it| it[side])),
            Target::AtLeast(target),
        );
        println!(
            "Geometric mean over {peer}: {} (target: {target})",
            target.judge(mean).trim_end()
        );
    }
    Ok(())
}
