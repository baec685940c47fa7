//! Vulkan's rules for a sample or a gather, as formulas with no branch on any lane.
//!
//! A sample is a weighted sum of *planes*: one for each level that a lane wants, or two of a volume.
//! In a plane it reads *taps*: one texel, or a square of four, by rows.

use std::ops::Range;

use super::Arithmetic;
use super::channel::Channel;
use super::edges::{on_cube, wrap};
use super::texture::Texture;
use crate::{AddressMode, Compare, Filter, Sampler};

/// The arguments of a sample.
pub(crate) const SAMPLER: usize = 1;
pub(crate) const PLACE: usize = 2;
pub(crate) const LOD: usize = 5;
pub(crate) const LAYER: usize = 6;
pub(crate) const REFERENCE: usize = 7;
pub(crate) const OFFSET: usize = 8;

/// The taps that a gather gives, in its order.
pub(crate) const GATHERED: [usize; 4] = [2, 3, 1, 0];

const BELOW_ONE: f32 = 1_f32.next_down();

/// All that decides a sample, but the lanes' own arguments.
#[derive(Clone, Copy)]
pub(crate) struct Filtering<'f> {
    pub(crate) texture: &'f Texture,
    pub(crate) sampler: &'f Sampler,
    pub(crate) compares: bool,
    pub(crate) gathers: Option<u8>,
    /// Where a texel is larger than a pixel, and where it is smaller.
    is_linear: [bool; 2],
}

/// A tap that has been brought inside the image.
#[derive(Clone, Copy)]
pub(crate) struct Tap<V> {
    /// Its column, its row, and its layer or slice.
    pub(crate) at: [V; 3],
    /// The masks of the lanes that take the border, and of those past the corner of a cube.
    pub(crate) is_border: V,
    pub(crate) is_missing: V,
}

impl<'f> Filtering<'f> {
    #[inline(always)]
    pub(crate) fn new(
        texture: &'f Texture,
        sampler: &'f Sampler,
        compares: bool,
        gathers: Option<u8>,
    ) -> Self {
        let is_linear = |filter| filter == Filter::Linear && texture.can_mix || gathers.is_some();
        Self {
            texture,
            sampler,
            compares,
            gathers,
            is_linear: [is_linear(sampler.magnify), is_linear(sampler.minify)],
        }
    }

    /// Whether a plane has one tap.
    #[inline(always)]
    pub(crate) fn is_nearest(&self) -> bool {
        self.is_linear == [false; 2]
    }

    #[inline(always)]
    pub(crate) fn has_one_level(&self) -> bool {
        self.texture.mips.len() == 1 || self.gathers.is_some()
    }

    #[inline(always)]
    pub(crate) fn mixes_levels(&self) -> bool {
        self.sampler.mipmap == Filter::Linear && self.texture.can_mix
    }

    /// The finest level that a lane wants, and the weight of the next.
    #[inline(always)]
    pub(crate) fn level<V: Arithmetic>(&self, lod: V) -> (V, V) {
        let (zero, last) = (V::splat(0), (self.texture.mips.len() - 1) as f32);
        let lod = lod.fmax(zero).fmin(V::float(last));
        match self.mixes_levels() {
            true => (
                lod.float_to_signed(),
                on_grid(lod.fsub(lod.floor()), V::float(1.0), self.texture.grid),
            ),
            false => (
                zero - V::float(0.5).fsub(lod).floor().float_to_signed(),
                zero,
            ),
        }
    }

    /// The first tap on an axis of this `size`, before any offset or wrapping, and the weight of the
    /// second.
    #[inline(always)]
    pub(crate) fn locate<V: Arithmetic>(&self, axis: usize, place: V, size: V, lod: V) -> (V, V) {
        let (texture, zero, reach) = (self.texture, V::splat(0), self.texture.reach[axis]);
        let place = match self.sampler.address[axis] {
            _ if texture.is_cube => place.fmax(zero).fmin(V::float(BELOW_ONE)),
            AddressMode::Repeat => place.fsub(place.floor()).fmin(V::float(BELOW_ONE)),
            _ => place.fmax(V::float(-reach)).fmin(V::float(reach)),
        };
        let back = V::float(-0.5);
        let at = match self.is_linear {
            [true, true] => place.fma(size, back),
            [false, false] => return (place.fmul(size).floor().float_to_signed(), zero),
            [_, minified] => {
                let is_linear = zero.fless(lod) ^ u32::from(!minified).wrapping_neg();
                is_linear.select(place.fma(size, back), place.fmul(size).floor())
            }
        };
        let floor = at.floor();
        (
            floor.float_to_signed(),
            on_grid(at.fsub(floor), V::float(1.0), texture.grid),
        )
    }

    /// Those of the taps of a square.
    #[inline(always)]
    pub(crate) fn weights<V: Arithmetic>(&self, across: V, down: V) -> [V; 4] {
        let both = on_grid(across, down, self.texture.grid);
        let below = down.fsub(both);
        [
            V::float(1.0).fsub(across).fsub(below),
            across.fsub(both),
            below,
            both,
        ]
    }

    /// The components of the image that it reads.
    #[inline(always)]
    pub(crate) fn components(&self) -> Range<usize> {
        match self.gathers {
            _ if self.compares => 0..1,
            Some(component) => usize::from(component % 4)..usize::from(component % 4) + 1,
            None => 0..4,
        }
    }

    /// The scale that is left for after the filter. Raw bytes are filtered exactly.
    #[inline(always)]
    pub(crate) fn last_scale(&self, channel: &Channel) -> Option<[f32; 2]> {
        channel
            .scale
            .filter(|_| self.texture.has_bytes && !self.compares)
    }

    /// For each tap, a channel's value, or else the outcome of its comparison with `reference`.
    #[inline(always)]
    pub(crate) fn values<V: Arithmetic, const WORDS: usize, const TAPS: usize>(
        &self,
        channel: &Channel,
        texels: &[[V; WORDS]; TAPS],
        mut reference: V,
    ) -> [V; TAPS] {
        let mut values = channel.raw(texels);
        if channel.scale.is_some() && self.last_scale(channel).is_none() {
            for value in &mut values {
                *value = Channel::scaled(*value, channel.scale);
            }
        }
        if self.compares {
            let one = V::float(1.0);
            if channel.is_unorm() {
                reference = one.fmin(V::splat(0).fmax(reference));
            }
            for value in &mut values {
                *value = holds(self.sampler.compare, reference, *value) & one;
            }
        }
        values
    }

    /// The taps from `first` on, in a level of this size, wherever they may be.
    #[inline(always)]
    pub(crate) fn taps<V: Arithmetic, const TAPS: usize>(
        &self,
        first: [V; 3],
        size: [V; 3],
    ) -> [Tap<V>; TAPS] {
        let (texture, zero) = (self.texture, V::splat(0));
        // The first and the second on each axis, with the masks of the lanes that take the border.
        let mut axes = first.map(|it| [(it, zero); 2]);
        for (axis, both) in axes.iter_mut().enumerate().take(texture.dimensions) {
            for (step, it) in (0..)
                .zip(both)
                .take(if axis < 2 { TAPS.div_ceil(2) } else { 1 })
            {
                *it = match texture.is_cube {
                    true => (it.0 + step, zero),
                    false => wrap(it.0 + step, size[axis], self.sampler.address[axis]),
                };
            }
        }
        let mut taps = [Tap {
            at: first,
            is_border: zero,
            is_missing: zero,
        }; TAPS];
        for (number, tap) in taps.iter_mut().enumerate() {
            let (column, row, slice) = (axes[0][number % 2], axes[1][number / 2], axes[2][0]);
            (tap.at, tap.is_border) = ([column.0, row.0, slice.0], column.1 | row.1 | slice.1);
            if texture.is_cube {
                let texel = on_cube([column.0, row.0], slice.0, size[0]);
                (tap.at, tap.is_missing) =
                    ([texel.at[0], texel.at[1], texel.layer], texel.is_missing);
            }
        }
        taps
    }
}

/// A product of two fractions, as a multiple of the last place of `grid`. Such weights add up to
/// exactly 1, so that white stays white.
#[inline(always)]
pub(crate) fn on_grid<V: Arithmetic>(fraction: V, factor: V, grid: f32) -> V {
    fraction.fma(factor, V::float(grid)).fsub(V::float(grid))
}

#[inline(always)]
pub(crate) fn weighted_sum<V: Arithmetic>([a, b, c, d]: [V; 4], weights: [V; 4]) -> V {
    d.fma(
        weights[3],
        c.fma(weights[2], b.fma(weights[1], a.fmul(weights[0]))),
    )
}

/// Adds a plane to a sum. A value with all the weight keeps its bits, since it may be an integer.
#[inline(always)]
pub(crate) fn added<V: Arithmetic>(value: V, weight: V, sum: V) -> V {
    let more = weight
        .equals(V::float(1.0))
        .select(value, value.fma(weight, sum));
    weight.equals(V::splat(0)).select(sum, more)
}

/// Only three texels meet at the corner of a cube, and the missing tap is the mean of the others.
#[inline(always)]
pub(crate) fn fill_corners<V: Arithmetic>(values: &mut [V], missing: &[V]) {
    for (tap, is_missing) in missing.iter().enumerate() {
        let sum = values[tap ^ 1].fadd(values[tap ^ 2]).fadd(values[tap ^ 3]);
        values[tap] = is_missing.select(sum.fdiv(V::float(3.0)), values[tap]);
    }
}

#[inline(always)]
fn holds<V: Arithmetic>(compare: Compare, reference: V, texel: V) -> V {
    match compare {
        Compare::Never => V::splat(0),
        Compare::Less => reference.fless(texel),
        Compare::Equal => reference.fequals(texel),
        Compare::LessOrEqual => reference.fless_or_equal(texel),
        Compare::Greater => texel.fless(reference),
        Compare::NotEqual => !reference.fequals(texel),
        Compare::GreaterOrEqual => texel.fless_or_equal(reference),
        Compare::Always => V::splat(u32::MAX),
    }
}
