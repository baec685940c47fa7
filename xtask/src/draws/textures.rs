//! The images and samplers of the scenes, in the kinds and formats that an engine would use.

use std::f64::consts::TAU;

use anyhow::{Result, bail};
use ir_exec::{AddressMode, Filter, Format, Image, ImageKind, ImageLayout, Sampler};

use super::world;
use crate::pictures::{Contents, painted, waves};

/// What an image shows.
enum Motif {
    /// Waves between two values, which join at the edges.
    Ripples(f64, f64),
    /// With the horizon at this height.
    Depth(f64),
    /// A normal, and then four bytes of a material.
    Surface,
    Waves,
}

/// The element of the image or sampler with this plain name, for a picture of this size.
pub(super) fn named(name: &str, element: u32, [width, height]: [u32; 2]) -> Result<Contents> {
    use AddressMode::{ClampToEdge as Clamp, Repeat};
    use Motif::*;
    use {Format as F, ImageKind as K};
    let square = |kind, format, side| ImageLayout::new(kind, format, [side, side, 1]);
    let map = |kind, format, side| square(kind, format, side).with_levels(u32::MAX);
    let layers = |format, side, layers| square(K::D2Array, format, side).with_layers(layers);
    let screen =
        |format, shift: u32| ImageLayout::new(K::D2, format, [width >> shift, height >> shift, 1]);
    let volume = |format, side| ImageLayout::new(K::D3, format, [side; 3]);
    let (color, bumps, blockers) = (Ripples(0.2, 0.9), Ripples(0.35, 0.65), Ripples(0.3, 0.8));
    let (layout, motif, address) = match name {
        "picture" => (map(K::D2, F::RGBA8_UNORM, 1024), Waves, Repeat),
        "basemap" | "material.base" => (map(K::D2, F::RGBA8_SRGB, 1024), color, Repeat),
        "emissionmap" => (map(K::D2, F::RGBA8_SRGB, 256), color, Repeat),
        "normalmap" | "detailmap" => (map(K::D2, F::RG8_UNORM, 512), bumps, Repeat),
        "material.normals" => (map(K::D2, F::RGBA8_UNORM, 512), Ripples(0.55, 0.8), Repeat),
        "surfacemap" | "material.surface" | "splat" | "weather" => {
            (map(K::D2, F::RGBA8_UNORM, 512), Ripples(0.45, 0.95), Repeat)
        }
        "basemaps" | "flipbook" | "decalatlas" => (
            map(K::D2Array, F::RGBA8_SRGB, 512).with_layers(4),
            color,
            Repeat,
        ),
        "surfacemaps" => (
            map(K::D2Array, F::RGBA8_UNORM, 512).with_layers(4),
            bumps,
            Repeat,
        ),
        "cascademaps" | "shadowmaps" => (layers(F::D32_FLOAT, 512, 6), blockers, Clamp),
        "blockermaps" => (layers(F::R32_FLOAT, 512, 4), blockers, Clamp),
        "pointmaps" => (
            square(K::CubeArray, F::D32_FLOAT, 128).with_layers(12),
            blockers,
            Clamp,
        ),
        "reflections" => (
            map(K::CubeArray, F::RGBA16_FLOAT, 64).with_layers(12),
            bumps,
            Clamp,
        ),
        "sky" | "environment.specular" => (map(K::Cube, F::RGBA16_FLOAT, 128), bumps, Clamp),
        "environment.diffuse" => (square(K::Cube, F::RG11B10_FLOAT, 32), bumps, Clamp),
        "brdftable" | "environment.table" => {
            (square(K::D2, F::RG16_FLOAT, 128), Ripples(0.1, 0.4), Clamp)
        }
        "fogvolume" => (volume(F::RGBA16_FLOAT, 64), Ripples(0.3, 0.5), Clamp),
        "grade" => (volume(F::RGBA8_UNORM, 32), Waves, Clamp),
        "scene" | "history" => (screen(F::RGBA16_FLOAT, 0), color, Clamp),
        "bloom" => (screen(F::RG11B10_FLOAT, element + 1), color, Clamp),
        "motions" => (screen(F::RG16_FLOAT, 0), Ripples(-0.004, 0.004), Clamp),
        "depthbuffer" | "scenedepth" => (screen(F::R32_FLOAT, 0), Depth(0.05), Clamp),
        // No sky, since lavapipe crashes where all its lanes leave the ambient occlusion early.
        "depths" => (screen(F::R32_FLOAT, 0), Depth(-0.05), Clamp),
        "basebuffer" => (screen(F::RGBA8_SRGB, 0), color, Clamp),
        "surfacebuffer" => (screen(F::RG32_UINT, 0), Surface, Clamp),
        // A driver's sampler compares if the image beside it is one of depths.
        "comparesampler" | "shadowsampler" => (square(K::D2, F::D32_FLOAT, 1), color, Clamp),
        "linearsampler" | "filtering" => (square(K::D2, F::RGBA8_UNORM, 1), color, Repeat),
        "clamped" | "environment.sampler" => (square(K::D2, F::RGBA8_UNORM, 1), color, Clamp),
        _ => bail!("no image or sampler is named `{name}`"),
    };
    Ok(Contents::Image(
        motif.paint(layout)?,
        Sampler::new(Filter::Linear, address),
    ))
}

/// From 0 to 1 and back, once in each unit.
fn ripple(at: f64) -> f64 {
    let slope = (2.0 * (at - at.floor()) - 1.0).abs();
    slope * slope * (3.0 - 2.0 * slope)
}

impl Motif {
    fn paint(self, layout: ImageLayout) -> Result<Image> {
        match self {
            Self::Ripples(low, high) => painted(layout, |[x, y, z], level, layer| {
                // The last levels are too small for a wave, and hold its mean.
                let strength = (f64::from(layout.level_size(level)[0]) / 32.0).min(1.0);
                [2.0 * x + y, x - 2.0 * y + z, 3.0 * y + z, x + y].map(|at| {
                    let wave = strength * (ripple(at + 0.3 * f64::from(layer)) - 0.5);
                    low + (high - low) * (0.5 + wave)
                })
            }),
            Self::Depth(horizon) => painted(layout, |[x, y, _], _, _| {
                [world::depth_at(x, y, horizon); 4]
            }),
            Self::Surface => painted(layout, |[x, y, _], _, _| {
                let [across, up] = [
                    0.2 * (3.0 * TAU * x).sin(),
                    0.6 + 0.1 * (2.0 * TAU * y).sin(),
                ]
                .map(|it| u32::from((it * 32767.0) as i16 as u16));
                let material = [0.5 * x, 0.4 + 0.5 * y, 0.0, 0.3].map(|it| (it * 255.0) as u8);
                [across | up << 16, u32::from_le_bytes(material), 0, 0].map(f64::from)
            }),
            Self::Waves => {
                let mut image = waves(layout, 1.0)?;
                image.generate_mipmaps();
                Ok(image)
            }
        }
    }
}
