//! `cargo xtask pictures`: the executor's pictures beside those of the software drivers.
//!
//! Each shader in `tests/pictures` is drawn with each sampler, over the textures that
//! `textures.h` there declares. It passes if either driver's picture matches ours.

mod scene;

use anyhow::{Result, ensure};
use ir_exec::{AddressMode, BorderColor, Compare, Filter, Format, ImageKind, ImageLayout, Sampler};

pub use self::scene::{Scene, waves};
use crate::driver::{Driver, Kind};
use crate::paths;

/// Neither side is even, so that quads lie across the edges.
const SIZE: [u32; 2] = [61, 47];

/// Vulkan asks for only 4 bits of a filter's weights and of a level's fraction.
const TOLERANCE: f64 = 1.0 / 32.0;

/// The share of pixels that may lie on the other side of a texel's edge, or of a level's.
const OUTLIERS: f64 = 0.02;

fn samplers() -> Vec<Sampler> {
    use AddressMode::*;
    let modes = [
        Repeat,
        MirroredRepeat,
        ClampToEdge,
        ClampToBorder,
        MirrorClampToEdge,
    ];
    let mut all = Vec::from_iter(
        modes
            .into_iter()
            .flat_map(|mode| [Filter::Nearest, Filter::Linear].map(|it| Sampler::new(it, mode))),
    );
    let compares = [
        Compare::Never,
        Compare::Less,
        Compare::Equal,
        Compare::Greater,
        Compare::NotEqual,
        Compare::GreaterOrEqual,
        Compare::Always,
    ];
    all.iter_mut()
        .skip(3)
        .zip(compares)
        .for_each(|(sampler, compare)| sampler.compare = compare);
    let changes: [fn(&mut Sampler); 5] = [
        |it| (it.magnify, it.border) = (Filter::Nearest, BorderColor::OpaqueWhite),
        |it| (it.minify, it.border) = (Filter::Nearest, BorderColor::OpaqueBlack),
        |it| it.mipmap = Filter::Nearest,
        |it| it.lod_bias = 0.75,
        |it| (it.min_lod, it.max_lod) = (0.5, 1.25),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        change(all.push_mut(Sampler::new(
            Filter::Linear,
            if index < 2 { ClampToBorder } else { Repeat },
        )));
    }
    all
}

fn textures(sampler: Sampler) -> Result<Vec<(ir_exec::Image, Option<Sampler>)>> {
    use {Format as F, ImageKind as K};
    let sampled = [
        (K::D2, F::RGBA8_UNORM, [32, 20, 1], 1),
        (K::D2Array, F::RGBA16_FLOAT, [16, 16, 1], 3),
        (K::D3, F::RGBA8_SRGB, [8, 8, 8], 1),
        (K::Cube, F::RGBA32_FLOAT, [8, 8, 1], 6),
        (K::CubeArray, F::BGRA8_UNORM, [8, 8, 1], 12),
        (K::D1, F::RG16_UNORM, [32, 1, 1], 1),
        (K::D1Array, F::RGB10A2_UNORM, [16, 1, 1], 2),
        (K::D2, F::D32_FLOAT, [16, 16, 1], 1),
        (K::Cube, F::D32_FLOAT, [8, 8, 1], 6),
        (K::D2, F::RG16_SINT, [8, 8, 1], 1),
        (K::D2, F::RG11B10_FLOAT, [16, 8, 1], 1),
    ];
    let mut all = Vec::new();
    for (kind, format, size, layers) in sampled {
        let layout = ImageLayout::new(kind, format, size)
            .with_layers(layers)
            .with_levels(4);
        all.push((
            waves(layout, if format.is_integer() { -100.0 } else { 1.0 })?,
            Some(sampler),
        ));
    }
    for (format, scale) in [(F::RGBA8_SNORM, -1.0), (F::R32_UINT, 100.0)] {
        all.push((
            waves(ImageLayout::new(K::D2, format, [64, 64, 1]), scale)?,
            None,
        ));
    }
    Ok(all)
}

/// Draws and compares every picture.
pub fn run() -> Result<()> {
    let mut drivers = Kind::ALL.map(Driver::new);
    let (mut passed, mut failed, mut disputed) = (0, 0, 0);
    let files =
        walkdir::WalkDir::new(paths::workspace().join("tests/pictures")).sort_by_file_name();
    for file in files.into_iter().filter(|it| {
        it.as_ref().map_or(true, |it| {
            it.path().extension().is_some_and(|it| it == "frag")
        })
    }) {
        let path = file?.into_path();
        let mut scene = Scene::new(&path, Format::RGBA32_FLOAT, SIZE)?;
        let is_sampling = std::fs::read_to_string(&path)?.matches("texture").count() > 1;
        for sampler in samplers()
            .into_iter()
            .take(if is_sampling { usize::MAX } else { 1 })
        {
            scene.textures = textures(sampler)?;
            let ((ours, _), job) = (scene.draw(0)?, scene.job(0)?);
            ensure!(
                ours.texels().any(|it| it != [0.0; 4]),
                "{} draws nothing",
                path.display()
            );
            let mut complaints = Vec::new();
            for driver in &mut drivers {
                complaints.push(match driver.run(&job)? {
                    Ok(outcome) => {
                        match scene.share_that_differs(&ours, &outcome.buffers[0], TOLERANCE)? {
                            ..=OUTLIERS => break,
                            share => format!(
                                "{:.0}% differ from {}",
                                100.0 * share,
                                driver.kind().name()
                            ),
                        }
                    }
                    Err(failure) => format!("{}: {failure}", driver.kind().name()),
                });
            }
            if complaints.len() < drivers.len() {
                passed += 1;
                disputed += usize::from(!complaints.is_empty());
            } else {
                failed += 1;
                println!(
                    "FAILED {}: {}\n  with {sampler:?}",
                    path.file_name().unwrap_or_default().display(),
                    complaints.join("; ")
                );
            }
        }
    }
    println!("{disputed} pictures match SwiftShader's and not lavapipe's");
    println!("{passed} passed, {failed} failed");
    ensure!(failed == 0 && passed > 0, "some pictures differ");
    Ok(())
}
