//! Sampling and gathering, by Vulkan's rules.
//!
//! A sample mixes up to two levels, each of up to two slices of a volume. In each slice it reads
//! *taps*: one texel, or a square of four, by rows.

use super::channel::Channel;
use super::edges::{on_cube, wrap};
use super::texture::Mip;
use super::{Call, Operation, Register, Texture, Vector};
use crate::graph::{Op, Texel};
use crate::{AddressMode, Compare, Filter, Sampler};

const PLACE: usize = 2;
const LOD: usize = 5;
const LAYER: usize = 6;
const REFERENCE: usize = 7;
const OFFSET: usize = 8;

/// The taps that a gather gives, in its order.
const GATHERED: [usize; 4] = [2, 3, 1, 0];

const BELOW_ONE: f32 = 1_f32.next_down();

pub(super) struct Sample;

impl Operation for Sample {
    const RESOURCES: usize = 2;
    const RESULTS: usize = 4;

    #[inline(always)]
    fn run<R: Register, const WORDS: usize>(call: &Call) {
        let Op::Texel(Texel::Sample { compares, gathers }) = call.instr.op else {
            unreachable!("the instruction samples");
        };
        let (texture, sampler) = (call.texture, call.machine.sampler(call.sampler));
        let lookup = &Lookup {
            call,
            texture,
            sampler,
            compares,
            has_offset: !call.lacks(OFFSET..OFFSET + 3),
        };
        let filters = sampler.magnify == Filter::Linear || sampler.minify == Filter::Linear;
        match gathers {
            Some(component) => R::apart(
                #[inline(always)]
                move || lookup.gather::<R, WORDS>(component.into()),
            ),
            None if filters && texture.can_mix => lookup.sample::<R, WORDS, 4>(),
            None => R::apart(
                #[inline(always)]
                move || lookup.sample::<R, WORDS, 1>(),
            ),
        }
    }
}

struct Lookup<'l> {
    call: &'l Call<'l>,
    texture: &'l Texture,
    sampler: &'l Sampler,
    compares: bool,
    has_offset: bool,
}

/// The weight of the second of two values.
#[derive(Clone, Copy)]
struct Share<R>(Vector<R>);

impl<R: Register> Share<R> {
    /// It is rounded so that the two weights add up to 1, and a plain colour stays the same.
    #[inline(always)]
    fn of(fraction: Vector<R>) -> Self {
        let one = Vector::float(1.0);
        Self(one.fsub(one.fsub(fraction)))
    }

    /// What has no weight is left out, even if it is infinite.
    #[inline(always)]
    fn mix(self, first: Vector<R>, second: Vector<R>) -> Vector<R> {
        let kept = first.fmul(Vector::float(1.0).fsub(self.0));
        self.is_zero().select(kept, second.fma(self.0, kept))
    }

    #[inline(always)]
    fn is_zero(self) -> Vector<R> {
        self.0.fequals(Vector::splat(0))
    }
}

/// Where the taps of a slice lie.
#[derive(Clone, Copy)]
struct Footprint<R> {
    mip: Mip<R>,
    /// The first tap, before any wrapping.
    at: [Vector<R>; 2],
    /// The layer, or the slice of a volume before any wrapping.
    slice: Vector<R>,
}

struct Taps<R, const WORDS: usize, const TAPS: usize> {
    texels: [[Vector<R>; WORDS]; TAPS],
    /// For each tap, the lanes in which it is past the corner of a cube.
    missing: [u32; TAPS],
}

impl Lookup<'_> {
    /// The texel at or before the place less `back`, and how far past it that is.
    #[inline(always)]
    fn locate<R: Register>(
        &self,
        axis: usize,
        size: Vector<R>,
        back: Vector<R>,
    ) -> (Vector<R>, Vector<R>) {
        let (mut place, reach) = (self.call.arg::<R>(PLACE + axis), self.texture.reach[axis]);
        let (least, most) = match self.sampler.address[axis] {
            _ if self.texture.is_cube => (0.0, BELOW_ONE),
            AddressMode::Repeat => {
                place = place.fsub(place.floor());
                (0.0, BELOW_ONE)
            }
            _ => (-reach, reach),
        };
        let place = place.fmax(Vector::float(least)).fmin(Vector::float(most));
        let at = place.fmul(size.signed_to_float()).fsub(back);
        let floor = at.floor();
        let mut first = floor.float_to_signed();
        if self.has_offset && !self.texture.is_cube {
            first = first + self.call.arg(OFFSET + axis);
        }
        (first, at.fsub(floor))
    }

    /// The first slice, and the shares across and down it.
    #[inline(always)]
    fn footprint<R: Register>(
        &self,
        mip: Mip<R>,
        back: Vector<R>,
    ) -> (Footprint<R>, [Vector<R>; 2]) {
        let (x, across) = self.locate(0, mip.size[0], back);
        let (y, down) = match self.texture.dimensions {
            1 => (Vector::splat(0), Vector::splat(0)),
            _ => self.locate(1, mip.size[1], back),
        };
        (
            Footprint {
                mip,
                at: [x, y],
                slice: self.call.arg(LAYER),
            },
            [across, down],
        )
    }

    #[inline(always)]
    fn sample<R: Register, const WORDS: usize, const TAPS: usize>(&self) {
        let Self {
            call,
            texture,
            sampler,
            ..
        } = *self;
        let (zero, half) = (Vector::<R>::splat(0), Vector::float(0.5));
        // A lane that wants the nearest texel has no share of the others.
        let is_linear = match (sampler.minify, sampler.magnify) {
            _ if TAPS == 1 => zero,
            (Filter::Linear, Filter::Linear) => !zero,
            (Filter::Linear, Filter::Nearest) => zero.fless(call.arg(LOD)),
            (Filter::Nearest, _) => !zero.fless(call.arg(LOD)),
        };
        let (mut level, mut between) = (zero, Share(zero));
        let has_levels = texture.last_level > 0.0;
        let mut level_count = 1;
        if has_levels {
            let lod = call
                .arg(LOD)
                .fmax(zero)
                .fmin(Vector::float(texture.last_level));
            if sampler.mipmap == Filter::Linear && texture.can_mix {
                (level, between) = (lod.float_to_signed(), Share::of(lod.fsub(lod.floor())));
                level_count += usize::from(!between.is_zero().covers(call.lanes));
            } else {
                level = zero - half.fsub(lod).floor().float_to_signed();
            }
        }
        let channels = &texture.channels[..if self.compares { 1 } else { 4 }];
        let (mut nearer, mut finer) = ([None; 4], [None; 4]);
        for levels_left in (0..level_count).rev() {
            let mip = if has_levels {
                texture.mips(level, call.lanes)
            } else {
                texture.mip(0)
            };
            let (mut footprint, [across, down]) = self.footprint(mip, half & is_linear);
            let (across, down) = (Share::of(across & is_linear), Share::of(down & is_linear));
            let (mut deep, mut slice_count) = (Share(zero), 1);
            if texture.dimensions == 3 {
                let (z, share) = self.locate(2, mip.size[2], half & is_linear);
                (footprint.slice, deep) = (z, Share::of(share & is_linear));
                slice_count += usize::from(!deep.is_zero().covers(call.lanes));
            }
            for slices_left in (0..slice_count).rev() {
                let taps = self.taps::<R, WORDS, TAPS>(&footprint);
                for (component, channel) in channels.iter().enumerate() {
                    let is_last = levels_left | slices_left == 0;
                    if let Some(word) = channel.constant() {
                        if is_last {
                            call.set(component, Vector::<R>::splat(word));
                        }
                        continue;
                    }
                    let values = self.values(channel, &taps);
                    let mut value = match values[..] {
                        [a, b, c, d] => down.mix(across.mix(a, b), across.mix(c, d)),
                        _ => values[0],
                    };
                    if slices_left > 0 {
                        nearer[component] = Some(value);
                        continue;
                    } else if let (2, Some(nearer)) = (slice_count, nearer[component]) {
                        value = deep.mix(nearer, value);
                    }
                    if levels_left > 0 {
                        finer[component] = Some(value);
                        continue;
                    } else if let Some(finer) = finer[component] {
                        value = between.mix(finer, value);
                    }
                    call.set(
                        component,
                        if self.compares {
                            value
                        } else {
                            channel.finish(value)
                        },
                    );
                }
                footprint.slice = footprint.slice + 1;
            }
            // A lane with no share of the next level stays, since there may be none.
            level = level - !between.is_zero();
        }
    }

    #[inline(always)]
    fn gather<R: Register, const WORDS: usize>(&self, component: usize) {
        let (footprint, _) = self.footprint(self.texture.mip::<R>(0), Vector::float(0.5));
        let channel = &self.texture.channels[if self.compares { 0 } else { component % 4 }];
        let values = self.values(channel, &self.taps::<R, WORDS, 4>(&footprint));
        for (result, tap) in GATHERED.into_iter().enumerate() {
            self.call.set(
                result,
                if self.compares {
                    values[tap]
                } else {
                    channel.finish(values[tap])
                },
            );
        }
    }

    /// For each tap, a channel's raw value, or else the outcome of the comparison.
    #[inline(always)]
    fn values<R: Register, const WORDS: usize, const TAPS: usize>(
        &self,
        channel: &Channel,
        taps: &Taps<R, WORDS, TAPS>,
    ) -> [Vector<R>; TAPS] {
        let mut values = channel.raw(&taps.texels);
        if self.compares {
            let (mut reference, one) = (self.call.arg::<R>(REFERENCE), Vector::float(1.0));
            if channel.is_unorm() {
                reference = one.fmin(Vector::splat(0).fmax(reference));
            }
            for value in &mut values {
                *value = holds(self.sampler.compare, reference, channel.finish(*value)) & one;
            }
        }
        if TAPS == 4 && taps.missing != [0; TAPS] && self.texture.can_mix {
            let (half, third) = (
                Share(Vector::float(0.5)),
                Share::of(Vector::float(1.0 / 3.0)),
            );
            // Only three texels meet at a corner, and they are the other taps.
            for tap in 0..TAPS {
                let mean = third.mix(half.mix(values[tap ^ 1], values[tap ^ 2]), values[tap ^ 3]);
                values[tap] = Vector::mask(taps.missing[tap]).select(mean, values[tap]);
            }
        }
        values
    }

    #[inline(always)]
    fn taps<R: Register, const WORDS: usize, const TAPS: usize>(
        &self,
        footprint: &Footprint<R>,
    ) -> Taps<R, WORDS, TAPS> {
        let Footprint {
            mip: Mip { size, start },
            at: [x, y],
            slice,
        } = *footprint;
        let (texture, lanes) = (self.texture, self.call.lanes);
        let has_rows = TAPS == 4 && texture.dimensions > 1;
        // Each of these is negative where a tap is outside.
        let mut margins = x
            | y
            | (size[0] - x - (1 + u32::from(TAPS == 4)))
            | (size[1] - y - (1 + u32::from(has_rows)));
        if texture.dimensions == 3 {
            margins = margins | slice | (size[2] - slice - 1);
        }
        if margins.signed_shr(Vector::splat(31)).bits() & lanes != 0 {
            let footprint = Footprint {
                mip: Mip { size, start },
                at: [x, y],
                slice,
            };
            return R::apart(
                #[inline(always)]
                move || self.taps_at_edges(&footprint),
            );
        }
        let first = start + ((slice * size[1] + y) * size[0] + x) * texture.bytes;
        let mut texels = [[first; WORDS]; TAPS];
        if let [a, b, c, d] = &mut texels[..] {
            [*a, *b] = load_pair(self.call, first);
            [*c, *d] = match has_rows {
                true => load_pair(self.call, first + size[0] * texture.bytes),
                false => [*a, *b],
            };
        } else {
            texels[0] = self.call.load(first, lanes);
        }
        Taps {
            texels,
            missing: [0; TAPS],
        }
    }

    /// The same where a tap of some lane is outside.
    #[inline(always)]
    fn taps_at_edges<R: Register, const WORDS: usize, const TAPS: usize>(
        &self,
        footprint: &Footprint<R>,
    ) -> Taps<R, WORDS, TAPS> {
        let Footprint {
            mip: Mip { size, start },
            at: [x, y],
            slice,
        } = *footprint;
        let (texture, lanes, modes) = (self.texture, self.call.lanes, self.sampler.address);
        let (zero, border) = (Vector::splat(0), texture.border(self.sampler.border));
        let (mut columns, mut rows, mut slice) = (
            [(x, zero), (x + 1, zero)],
            [(y, zero), (y + 1, zero)],
            (slice, zero),
        );
        if !texture.is_cube {
            for step in 0..TAPS.div_ceil(2) {
                columns[step] = wrap(columns[step].0, size[0], modes[0]);
                rows[step] = match texture.dimensions {
                    1 => (zero, zero),
                    _ => wrap(rows[step].0, size[1], modes[1]),
                };
            }
            if texture.dimensions == 3 {
                slice = wrap(slice.0, size[2], modes[2]);
            }
        }
        let mut taps = Taps {
            texels: [[zero; WORDS]; TAPS],
            missing: [0; TAPS],
        };
        for tap in 0..TAPS {
            let (column, row) = (columns[tap % 2], rows[tap / 2]);
            let ([mut x, mut y], mut layer) = ([column.0, row.0], slice.0);
            if texture.is_cube {
                let texel = on_cube([x, y], layer, size[0]);
                ([x, y], layer) = (texel.at, texel.layer);
                taps.missing[tap] = texel.is_missing.bits() & lanes;
            }
            let offsets = start + ((layer * size[1] + y) * size[0] + x) * texture.bytes;
            let (words, is_border) = (
                self.call.load::<R, WORDS>(offsets, lanes),
                column.1 | row.1 | slice.1,
            );
            for word in 0..WORDS {
                taps.texels[tap][word] = is_border.select(Vector::splat(border[word]), words[word]);
            }
        }
        taps
    }
}

/// The texels at these offsets and the ones after them, by one load where they are small.
#[inline(always)]
fn load_pair<R: Register, const WORDS: usize>(
    call: &Call,
    offsets: Vector<R>,
) -> [[Vector<R>; WORDS]; 2] {
    let (texture, lanes) = (call.texture, call.lanes);
    let mut pair = [[offsets; WORDS]; 2];
    match pair.as_flattened_mut() {
        [first, second] if texture.bytes < 4 => {
            [*first] = call.load(offsets, lanes);
            *second = *first >> (8 * texture.bytes);
        }
        [first, second] => [*first, *second] = call.load(offsets, lanes),
        [a, b, c, d] => [*a, *b, *c, *d] = call.load(offsets, lanes),
        _ => {
            pair = [
                call.load(offsets, lanes),
                call.load(offsets + texture.bytes, lanes),
            ]
        }
    }
    pair
}

#[inline(always)]
fn holds<R: Register>(compare: Compare, reference: Vector<R>, texel: Vector<R>) -> Vector<R> {
    match compare {
        Compare::Never => Vector::splat(0),
        Compare::Less => reference.fless(texel),
        Compare::Equal => reference.fequals(texel),
        Compare::LessOrEqual => reference.fless_or_equal(texel),
        Compare::Greater => texel.fless(reference),
        Compare::NotEqual => !reference.fequals(texel),
        Compare::GreaterOrEqual => texel.fless_or_equal(reference),
        Compare::Always => Vector::splat(u32::MAX),
    }
}
