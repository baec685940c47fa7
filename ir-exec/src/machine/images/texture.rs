//! What the kernels need to know of an image, worked out once, and questions about resources.

use std::cell::OnceCell;

use super::channel::Channel;
use super::{Register, Vector};
use crate::graph::Measure;
use crate::machine::Machine;
use crate::{BorderColor, Filter, ImageLayout, Resource, Sampler};

/// A machine's images, by region. Each is made when a shader first uses it.
pub(in crate::machine) struct Textures(Box<[OnceCell<Option<Box<Texture>>>]>);

impl Textures {
    pub(in crate::machine) fn new(regions: usize) -> Self {
        Self((0..regions).map(|_| OnceCell::new()).collect())
    }
}

pub(super) struct Texture {
    pub(super) layout: ImageLayout,
    /// Of one sample of a texel.
    pub(super) bytes: u32,
    pub(super) dimensions: usize,
    pub(super) is_cube: bool,
    /// Integers cannot be filtered.
    pub(super) can_mix: bool,
    pub(super) channels: [Channel; 4],
    pub(super) last_level: f32,
    /// On each axis, the coordinate past which a float can no longer tell texels apart.
    pub(super) reach: [f32; 3],
    /// The first byte of each level.
    starts: [u32; 32],
    /// The texel of each [`BorderColor`].
    borders: [[u32; 4]; 3],
}

/// The level that each lane reads.
#[derive(Clone, Copy)]
pub(super) struct Mip<R> {
    pub(super) size: [Vector<R>; 3],
    pub(super) start: Vector<R>,
}

impl Texture {
    #[cold]
    fn of(resource: &Resource<'_>) -> Option<Box<Self>> {
        let layout = resource.layout?;
        let (format, mut starts) = (layout.format(), [0; 32]);
        for (level, start) in (0..layout.levels()).zip(&mut starts) {
            *start = layout.level_range(level).start as u32;
        }
        let one = format.one();
        Some(Box::new(Self {
            layout,
            bytes: format.bytes() as u32,
            dimensions: layout.kind().dimensions(),
            is_cube: layout.kind().is_cube(),
            can_mix: !format.is_integer(),
            channels: Channel::all_of(format),
            last_level: (layout.levels() - 1) as f32,
            reach: layout
                .size()
                .map(|side| (16_777_216.0 / side as f32).max(2.0)),
            starts,
            borders: [[0; 4], [0, 0, 0, one], [one; 4]].map(|color| format.encode(color)),
        }))
    }

    pub(super) fn border(&self, color: BorderColor) -> [u32; 4] {
        self.borders[match color {
            BorderColor::TransparentBlack => 0,
            BorderColor::OpaqueBlack => 1,
            BorderColor::OpaqueWhite => 2,
        }]
    }

    /// One level for all lanes.
    #[inline(always)]
    pub(super) fn mip<R: Register>(&self, level: u32) -> Mip<R> {
        let [width, height, depth] = self.layout.size();
        let side = |side: u32| side.wrapping_shr(level).max(1);
        Mip {
            size: [
                Vector::splat(side(width)),
                Vector::splat(side(height)),
                Vector::splat(side(depth)),
            ],
            start: Vector::splat(self.starts[level as usize % 32]),
        }
    }

    /// A level for each of these lanes, which the image must have.
    #[inline(always)]
    pub(super) fn mips<R: Register>(&self, levels: Vector<R>, lanes: u32) -> Mip<R> {
        let first = levels.first(lanes);
        if levels.equals(Vector::splat(first)).covers(lanes) {
            return self.mip(first);
        }
        let mut mip = self.mip(0);
        for side in &mut mip.size {
            *side = (*side >> levels).signed_max(Vector::splat(1));
        }
        mip.start = levels.look_up(&self.starts);
        mip
    }
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn texture(&self, number: u32) -> Option<&Texture> {
        let make = || Texture::of(&self.resources[number as usize]);
        self.textures
            .0
            .get(number as usize)?
            .get_or_init(make)
            .as_deref()
    }

    #[inline(always)]
    pub(super) fn sampler(&self, number: u32) -> &Sampler {
        let given = self
            .resources
            .get(number as usize)
            .and_then(|it| it.sampler.as_ref());
        given.unwrap_or(&Sampler::DEFAULT)
    }

    /// What is no image measures zero.
    pub(in crate::machine) fn measure(&self, measure: Measure, number: u32, level: u32) -> u32 {
        let layout = self
            .resources
            .get(number as usize)
            .and_then(|it| it.layout.as_ref());
        match measure {
            Measure::Bytes => self.region(number).len() as u32,
            Measure::Side(axis) => layout.map_or(0, |it| it.level_size(level)[usize::from(axis)]),
            Measure::Layers => layout.map_or(0, |it| it.layers()),
            Measure::Levels => layout.map_or(0, |it| it.levels()),
            Measure::Samples => layout.map_or(0, |it| it.samples()),
            Measure::LodBias => self.sampler(number).lod_bias.to_bits(),
            Measure::MinLod => self.sampler(number).min_lod.to_bits(),
            Measure::MaxLod => self.sampler(number).max_lod.to_bits(),
            Measure::MixesLevels => {
                u32::from(self.sampler(number).mipmap == Filter::Linear).wrapping_neg()
            }
        }
    }
}
