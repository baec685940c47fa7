//! The kernel that samples and gathers, one level at a time.

use super::channel::Channel;
use super::filtering::{
    Filtering, GATHERED, LAYER, LOD, OFFSET, PLACE, REFERENCE, SAMPLER, added, fill_corners,
    on_grid, weighted_sum,
};
use super::texture::Mip;
use super::{Arithmetic, Call, Operation, Register, Vector};
use crate::graph::{Op, Texel};

pub(super) struct Sample;

impl Operation for Sample {
    const SECOND_KEY: usize = SAMPLER;
    const RESULTS: usize = 4;

    #[inline(always)]
    fn run<R: Register>(call: &Call) {
        let Op::Texel(Texel::Sample { compares, gathers }) = call.instr.op else {
            unreachable!("the instruction samples");
        };
        let (texture, sampler) = (call.texture, call.machine.sampler(call.second_key));
        let lookup = Lookup {
            call,
            rules: Filtering::new(texture, sampler, compares, gathers),
            has_offset: !(texture.is_cube || call.lacks(OFFSET..OFFSET + 3)),
        };
        let is_first_level = lookup.rules.has_one_level()
            || Vector::<R>::splat(0).fless(call.arg(LOD)).bits() & call.lanes == 0;
        if is_first_level && texture.dimensions < 3 {
            lookup.read::<R>(&Plane {
                mip: &texture.mips[0],
                lanes: call.lanes,
                term: None,
            });
        } else {
            lookup.sum_planes::<R>();
        }
    }
}

struct Lookup<'l> {
    call: &'l Call<'l>,
    rules: Filtering<'l>,
    has_offset: bool,
}

struct Plane<'p, R> {
    mip: &'p Mip,
    /// Those that want it.
    lanes: u32,
    /// None if it is the whole sample.
    term: Option<&'p Term<R>>,
}

/// A plane's part in a sum.
struct Term<R> {
    /// Zero in the lanes that do not want it.
    weight: Vector<R>,
    /// The layer, or the slice of a volume before any wrapping.
    slice: Vector<R>,
    is_first: bool,
    is_last: bool,
}

struct Taps<R, const WORDS: usize, const TAPS: usize> {
    texels: [[Vector<R>; WORDS]; TAPS],
    /// For each tap, the lanes in which it is past the corner of a cube.
    missing: [u32; TAPS],
}

impl Lookup<'_> {
    /// The first tap on an axis, before any wrapping, and the weight of the second.
    #[inline(always)]
    fn locate<R: Register>(&self, axis: usize, mip: &Mip) -> (Vector<R>, Vector<R>) {
        let (call, size) = (self.call, Vector::float(mip.float_size[axis]));
        let (first, weight) = self
            .rules
            .locate(axis, call.arg(PLACE + axis), size, call.arg(LOD));
        match self.has_offset {
            true => (first + call.arg(OFFSET + axis), weight),
            false => (first, weight),
        }
    }

    /// Goes from the finest level that a lane wants to the coarsest.
    #[inline(always)]
    fn sum_planes<R: Register>(&self) {
        let (call, texture) = (self.call, self.call.texture);
        let (zero, one) = (Vector::<R>::splat(0), Vector::float(1.0));
        // For each lane: the next level that it wants, that one's weight, and the weight after it.
        let (mut wanted, mut later) = self.rules.level(call.arg::<R>(LOD));
        let (mut weight, mut left, mut is_first) = (one.fsub(later), call.lanes, true);
        let mut level = wanted.least(left);
        while left != 0 {
            let is_here = wanted.equals(Vector::splat(level));
            let (mip, lanes) = (&texture.mips[level as usize], is_here.bits() & left);
            let goes_on = !later.equals(zero);
            left &= !lanes | goes_on.bits();
            let mut term = Term {
                weight: weight & is_here,
                slice: call.arg(LAYER),
                is_first,
                is_last: left == 0,
            };
            if texture.dimensions == 3 {
                let (slice, deep) = self.locate(2, mip);
                let far = on_grid(term.weight, deep, texture.grid);
                (term.weight, term.slice) = (term.weight.fsub(far), slice);
                if !far.equals(zero).covers(lanes) {
                    term.is_last = false;
                    self.read(&Plane {
                        mip,
                        lanes,
                        term: Some(&term),
                    });
                    term = Term {
                        weight: far,
                        slice: slice + 1,
                        is_first: false,
                        is_last: left == 0,
                    };
                }
            }
            if lanes != 0 {
                self.read(&Plane {
                    mip,
                    lanes,
                    term: Some(&term),
                });
            }
            wanted = wanted - (is_here & goes_on);
            (weight, later) = (is_here.select(later, weight), later & !is_here);
            (level, is_first) = (level + 1, false);
        }
    }

    #[inline(always)]
    fn read<R: Register>(&self, plane: &Plane<R>) {
        if self.rules.is_nearest() {
            by_words!(self.call, self.read_as::<R, WORDS, 1>(plane));
        } else {
            by_words!(self.call, self.read_as::<R, WORDS, 4>(plane));
        }
    }

    #[inline(always)]
    fn read_as<R: Register, const WORDS: usize, const TAPS: usize>(&self, plane: &Plane<R>) {
        let (call, texture) = (self.call, self.call.texture);
        let (x, across) = self.locate::<R>(0, plane.mip);
        let (y, down) = match texture.dimensions {
            1 => (Vector::splat(0), Vector::splat(0)),
            _ => self.locate(1, plane.mip),
        };
        let taps = self.taps::<R, WORDS, TAPS>(plane, [x, y]);
        let (weights, gathers) = (self.rules.weights(across, down), self.rules.gathers);
        for component in self.rules.components() {
            let channel = &texture.channels[component];
            if let (Some(word), None) = (channel.constant(), gathers) {
                if plane.term.is_none_or(|it| it.is_last) {
                    call.set(component, Vector::<R>::splat(word));
                }
                continue;
            }
            let values = self.values(channel, &taps);
            let scale = self.rules.last_scale(channel);
            if TAPS == 4 && gathers.is_some() {
                for (result, tap) in GATHERED.into_iter().enumerate() {
                    call.set(result, Channel::scaled(values[tap], scale));
                }
                return;
            }
            let mut value = match values[..] {
                [a, b, c, d] => filter([a, b, c, d], weights, channel.is_float()),
                _ => values[0],
            };
            if let Some(term) = plane.term {
                let sum = &call.machine.textures.sums[component];
                value = added(
                    value,
                    term.weight,
                    match term.is_first {
                        true => Vector::float(-0.0),
                        false => Vector::read(sum, 0),
                    },
                );
                if !term.is_last {
                    value.write(sum, 0);
                    continue;
                }
            }
            call.set(component, Channel::scaled(value, scale));
        }
    }

    /// For each tap, a channel's value, or else the outcome of the comparison.
    #[inline(always)]
    fn values<R: Register, const WORDS: usize, const TAPS: usize>(
        &self,
        channel: &Channel,
        taps: &Taps<R, WORDS, TAPS>,
    ) -> [Vector<R>; TAPS] {
        let mut values = self
            .rules
            .values(channel, &taps.texels, self.call.arg(REFERENCE));
        if TAPS == 4 && taps.missing != [0; TAPS] && self.call.texture.can_mix {
            let mut mended = values;
            R::apart(
                #[inline(always)]
                || {
                    let mut masks = mended;
                    for (mask, &lanes) in masks.iter_mut().zip(&taps.missing) {
                        *mask = Vector::mask(lanes);
                    }
                    fill_corners(&mut mended, &masks);
                },
            );
            values = mended;
        }
        values
    }

    /// `x` and `y` are those of the first.
    #[inline(always)]
    fn taps<R: Register, const WORDS: usize, const TAPS: usize>(
        &self,
        plane: &Plane<R>,
        [x, y]: [Vector<R>; 2],
    ) -> Taps<R, WORDS, TAPS> {
        let (call, texture, &Plane { mip, lanes, .. }) = (self.call, self.call.texture, plane);
        let has_rows = TAPS == 4 && texture.dimensions > 1;
        let mut is_outside = Vector::splat(mip.size[0] - u32::from(TAPS == 4)).at_most(x)
            | Vector::splat(mip.size[1] - u32::from(has_rows)).at_most(y);
        let mut first = y * mip.row_bytes + (x * texture.bytes + mip.start);
        if texture.layers > 1 || texture.dimensions == 3 {
            let slice = plane.slice(call);
            first = first + slice * mip.slice_bytes;
            if texture.dimensions == 3 {
                is_outside = is_outside | Vector::splat(mip.size[2]).at_most(slice);
            }
        }
        let rows = [0, if has_rows { mip.row_bytes } else { 0 }];
        if is_outside.bits() & lanes == 0
            && let Some(texels) = load_taps(call, first, rows, lanes)
        {
            return Taps {
                texels,
                missing: [0; TAPS],
            };
        }
        let at = [x, y];
        R::apart(
            #[inline(always)]
            move || self.taps_at_edges(plane, &at),
        )
    }

    /// The same where a tap of some lane is outside, or near the end of the image.
    #[inline(always)]
    fn taps_at_edges<R: Register, const WORDS: usize, const TAPS: usize>(
        &self,
        plane: &Plane<R>,
        at: &[Vector<R>; 2],
    ) -> Taps<R, WORDS, TAPS> {
        let (call, texture, &Plane { mip, lanes, .. }) = (self.call, self.call.texture, plane);
        let border = texture.border(self.rules.sampler.border);
        let [width, height, depth] = mip.size;
        let size = [
            Vector::splat(width),
            Vector::splat(height),
            Vector::splat(depth),
        ];
        let places = self
            .rules
            .taps::<_, TAPS>([at[0], at[1], plane.slice(call)], size);
        let mut taps = Taps {
            texels: [[at[0]; WORDS]; TAPS],
            missing: [0; TAPS],
        };
        for (number, tap) in places.iter().enumerate() {
            let [x, y, layer] = tap.at;
            let offsets =
                layer * mip.slice_bytes + y * mip.row_bytes + x * texture.bytes + mip.start;
            let words = call.load::<R, WORDS>(offsets, lanes);
            for word in 0..WORDS {
                taps.texels[number][word] = tap
                    .is_border
                    .select(Vector::splat(border[word]), words[word]);
            }
            taps.missing[number] = tap.is_missing.bits() & lanes;
        }
        taps
    }
}

impl<R: Register> Plane<'_, R> {
    #[inline(always)]
    fn slice(&self, call: &Call) -> Vector<R> {
        match self.term {
            Some(term) => term.slice,
            None => call.arg(LAYER),
        }
    }
}

/// The taps from these offsets on, in rows that start so many bytes later.
#[inline(always)]
fn load_taps<R: Register, const WORDS: usize, const TAPS: usize>(
    call: &Call,
    first: Vector<R>,
    rows: [u32; 2],
    lanes: u32,
) -> Option<[[Vector<R>; WORDS]; TAPS]> {
    let (bytes, mut texels) = (call.texture.bytes, [[first; WORDS]; TAPS]);
    let all = texels.as_flattened_mut();
    macro_rules! load {
        ($words:tt, $steps:expr) => {
            first.try_load::<$words, _>(call.memory, $steps, lanes, bytes >= 4)?
        };
    }
    // Two small texels are one record.
    if const { TAPS == 1 } {
        all.copy_from_slice(load!(WORDS, [0]).as_flattened());
    } else if const { WORDS == 4 } {
        all.copy_from_slice(
            load!(4, [rows[0], rows[0] + bytes, rows[1], rows[1] + bytes]).as_flattened(),
        );
    } else if const { WORDS == 2 } {
        all.copy_from_slice(load!(4, rows).as_flattened());
    } else if bytes == 4 {
        all.copy_from_slice(load!(2, rows).as_flattened());
    } else {
        let [[upper], [lower]] = load!(1, rows);
        all.copy_from_slice(&[upper, upper >> (8 * bytes), lower, lower >> (8 * bytes)]);
    }
    Some(texels)
}

/// A tap that has no weight is left out, even if it is infinite.
#[inline(always)]
fn filter<R: Register>(
    mut values: [Vector<R>; 4],
    weights: [Vector<R>; 4],
    is_float: bool,
) -> Vector<R> {
    let sum = weighted_sum(values, weights);
    let is_number = sum.fequals(sum);
    if !is_float || is_number.covers(Vector::<R>::ALL) {
        return sum;
    }
    R::apart(
        #[inline(always)]
        move || {
            for (value, weight) in values.iter_mut().zip(weights) {
                *value = *value & !weight.equals(Vector::splat(0));
            }
            is_number.select(sum, weighted_sum(values, weights))
        },
    )
}
