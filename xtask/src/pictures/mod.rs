//! `cargo xtask pictures`: the executor's pictures beside those of the software drivers.
//!
//! Each shader in `tests/pictures` is drawn with each sampler, over the textures that
//! `textures.h` there declares. It passes if every back end gives the same bits, and either
//! driver's picture matches ours.

mod scene;

use anyhow::{Result, ensure};
use ash::vk::DescriptorType;
use ir_exec::{
    AddressMode, BorderColor, Compare, CompileOptions, Filter, Format, Image, ImageKind,
    ImageLayout, Sampler,
};

use tests::executor::{are_same_bits, backend_names, every_backend};
use tests::memory::guarded;

pub(crate) use self::scene::{Bound, Contents, Scene, Varying};
use crate::bench::compile_glsl;
use crate::driver::{Clock, Driver, Kind};
use crate::paths;

/// In later ones, glslang no longer writes `OpKill`.
pub(crate) const ENVIRONMENT: &str = "vulkan1.1";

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

fn textures(sampler: Sampler) -> Result<Vec<Bound>> {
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
            DescriptorType::COMBINED_IMAGE_SAMPLER,
        ));
    }
    for (format, scale) in [(F::RGBA8_SNORM, -1.0), (F::R32_UINT, 100.0)] {
        all.push((
            waves(ImageLayout::new(K::D2, format, [64, 64, 1]), scale)?,
            DescriptorType::STORAGE_IMAGE,
        ));
    }
    let bound = |(binding, (image, kind))| Bound {
        place: (0, binding),
        kind,
        contents: Contents::Image(image, sampler),
    };
    Ok((0..).zip(all).map(bound).collect())
}

/// An image whose texels come from their place, from 0 to 1 on each axis, their level and layer.
pub(crate) fn painted(
    layout: ImageLayout,
    paint: impl Fn([f64; 3], u32, u32) -> [f64; 4],
) -> Result<Image> {
    let mut texels = Vec::new();
    let centres = |side: u32| (0..side).map(move |at| (f64::from(at) + 0.5) / f64::from(side));
    for level in 0..layout.levels() {
        let [width, height, depth] = layout.level_size(level);
        for layer in 0..layout.layers() {
            for z in centres(depth) {
                for y in centres(height) {
                    texels.extend(centres(width).map(|x| paint([x, y, z], level, layer)));
                }
            }
        }
    }
    let mut image = Image::new(layout)?;
    image.fill(|index| texels[index]);
    Ok(image)
}

/// An image whose components are waves from 0 to `scale`, which differ in each level and layer.
pub(crate) fn waves(layout: ImageLayout, scale: f64) -> Result<Image> {
    painted(layout, |[x, y, z], level, layer| {
        let phase = 0.6 * f64::from(level) + f64::from(layer);
        [
            5.0 * x + y + z,
            2.0 * x - 6.0 * y,
            3.0 * y + 5.0 * z,
            2.0 - 4.0 * x * y,
        ]
        .map(|it| scale * (0.5 + 0.5 * (it + phase).sin()))
    })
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
        let module = compile_glsl(&path, ENVIRONMENT)?;
        let mut scene = Scene::new(module, &[Format::RGBA32_FLOAT], SIZE)?;
        let mut programs = Vec::new();
        for (backend, options) in every_backend(&CompileOptions::default()) {
            programs.push((backend, scene.compile(options)?));
        }
        let is_sampling = std::fs::read_to_string(&path)?.matches("texture").count() > 1;
        for sampler in samplers()
            .into_iter()
            .take(if is_sampling { usize::MAX } else { 1 })
        {
            scene.resources = textures(sampler)?;
            let draw = |program| scene.draw(program, guarded(|| scene.memory())?, 0, Clock::Wall);
            let ((ours, _), job) = (draw(&programs[0].1)?, scene.job(0, Clock::Wall)?);
            for (backend, program) in &programs[1..] {
                ensure!(
                    are_same_bits(ours[0].bytes(), draw(program)?.0[0].bytes()),
                    "{} is other on {backend}, with {sampler:?}",
                    path.display()
                );
            }
            ensure!(
                ours[0].texels().any(|it| it != [0.0; 4]),
                "{} draws nothing",
                path.display()
            );
            let mut complaints = Vec::new();
            for driver in &mut drivers {
                complaints.push(match driver.run(&job)? {
                    Ok(outcome) => match Scene::share_that_differs(&ours, &outcome, TOLERANCE)? {
                        ..=OUTLIERS => break,
                        share => {
                            format!("{:.0}% differ from {}", 100.0 * share, driver.kind().name())
                        }
                    },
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
    println!("Each picture has the same bits on: {}", backend_names());
    println!("{disputed} pictures match SwiftShader's and not lavapipe's");
    println!("{passed} passed, {failed} failed");
    ensure!(failed == 0 && passed > 0, "some pictures differ");
    Ok(())
}
