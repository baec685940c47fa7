//! What the kernels need to know of an image, worked out once, and questions about resources.

use std::cell::OnceCell;

use super::channel::Channel;
use crate::graph::Measure;
use crate::machine::{Block, Machine};
use crate::{BorderColor, Filter, ImageLayout, Sampler};

/// What a machine keeps for its images.
pub(in crate::machine) struct Textures {
    /// By region. Each is made when a shader first uses it.
    known: Box<[OnceCell<Option<Box<Texture>>>]>,
    /// Where a sample adds up each component.
    pub(super) sums: [Block; 4],
}

impl Textures {
    pub(in crate::machine) fn new(regions: usize) -> Self {
        Self {
            known: (0..regions).map(|_| OnceCell::new()).collect(),
            sums: Default::default(),
        }
    }
}

pub(crate) struct Texture {
    pub(crate) samples: u32,
    pub(crate) layers: u32,
    /// One for each level.
    pub(crate) mips: Box<[Mip]>,
    /// Of one sample of a texel.
    pub(crate) bytes: u32,
    pub(crate) dimensions: usize,
    pub(crate) is_cube: bool,
    /// Integers cannot be filtered.
    pub(crate) can_mix: bool,
    pub(crate) channels: [Channel; 4],
    /// Each component is a byte.
    pub(crate) has_bytes: bool,
    /// Weights are multiples of this number's last place. Bytes are filtered with no rounding.
    pub(crate) grid: f32,
    /// On each axis, the coordinate past which a float can no longer tell texels apart.
    pub(crate) reach: [f32; 3],
    /// The texel of each [`BorderColor`].
    borders: [[u32; 4]; 3],
}

/// A level.
pub(crate) struct Mip {
    pub(crate) size: [u32; 3],
    pub(crate) float_size: [f32; 3],
    /// Its first byte.
    pub(crate) start: u32,
    pub(crate) row_bytes: u32,
    /// Of one layer of pictures, or one slice of a volume.
    pub(crate) slice_bytes: u32,
}

impl Texture {
    #[cold]
    pub(crate) fn of(layout: ImageLayout) -> Self {
        let format = layout.format();
        let (bytes, one) = (format.bytes() as u32, format.one());
        let has_bytes = format.fields().all(|it| it.bits == 8);
        let mip = |level| {
            let size = layout.level_size(level);
            let row_bytes = size[0] * layout.samples() * bytes;
            Mip {
                size,
                float_size: size.map(|it| it as f32),
                start: layout.level_range(level).start as u32,
                row_bytes,
                slice_bytes: size[1] * row_bytes,
            }
        };
        Self {
            samples: layout.samples(),
            layers: layout.layers(),
            mips: (0..layout.levels()).map(mip).collect(),
            bytes,
            dimensions: layout.kind().dimensions(),
            is_cube: layout.kind().is_cube(),
            can_mix: !format.is_integer(),
            channels: Channel::all_of(format),
            has_bytes,
            grid: if has_bytes { 128.0 } else { 1.0 },
            reach: layout
                .size()
                .map(|side| (16_777_216.0 / side as f32).max(2.0)),
            borders: [[0; 4], [0, 0, 0, one], [one; 4]].map(|color| format.encode(color)),
        }
    }

    pub(crate) fn border(&self, color: BorderColor) -> [u32; 4] {
        self.borders[match color {
            BorderColor::TransparentBlack => 0,
            BorderColor::OpaqueBlack => 1,
            BorderColor::OpaqueWhite => 2,
        }]
    }
}

impl Machine<'_> {
    pub(crate) fn layout(&self, number: u32) -> Option<ImageLayout> {
        self.resources.get(number as usize)?.layout
    }

    #[inline(always)]
    pub(crate) fn texture(&self, number: u32) -> Option<&Texture> {
        let make = || self.layout(number).map(|it| Box::new(Texture::of(it)));
        self.textures
            .known
            .get(number as usize)?
            .get_or_init(make)
            .as_deref()
    }

    #[inline(always)]
    pub(crate) fn sampler(&self, number: u32) -> &Sampler {
        let given = self
            .resources
            .get(number as usize)
            .and_then(|it| it.sampler.as_ref());
        given.unwrap_or(&Sampler::DEFAULT)
    }

    /// What is no image measures zero.
    pub(in crate::machine) fn measure(&self, measure: Measure, number: u32, level: u32) -> u32 {
        let layout = self.layout(number);
        match measure {
            Measure::Bytes => self.region(number).len() as u32,
            Measure::Side(axis) => layout.map_or(0, |it| it.level_size(level)[usize::from(axis)]),
            Measure::Layers => layout.map_or(0, |it| it.layers()),
            Measure::Levels => layout.map_or(0, |it| it.levels()),
            Measure::Samples => layout.map_or(0, |it| it.samples()),
            Measure::Components => layout.map_or(0, |it| it.format().fields().count() as u32),
            Measure::LodBias => self.sampler(number).lod_bias.to_bits(),
            Measure::MinLod => self.sampler(number).min_lod.to_bits(),
            Measure::MaxLod => self.sampler(number).max_lod.to_bits(),
            Measure::HasOneFilter => {
                let sampler = self.sampler(number);
                u32::from(sampler.magnify == sampler.minify).wrapping_neg()
            }
            Measure::MixesLevels => {
                u32::from(self.sampler(number).mipmap == Filter::Linear).wrapping_neg()
            }
        }
    }
}
