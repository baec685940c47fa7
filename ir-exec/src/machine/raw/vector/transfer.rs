//! Records of up to four words, between the lanes of vectors and a region.
//!
//! The lanes of a register are two rows of pixels, or one run of invocations. So they often want
//! two short stretches of memory, and then each stretch moves whole.

use super::{Arithmetic, LANE_NUMBERS, Register, Vector, first_of};
use crate::machine::raw::{Region, read, write};

/// The lanes of a register of quads, in the order of its two rows.
const fn by_rows(lanes: usize) -> [u32; 16] {
    let (mut order, mut at) = ([0; 16], 0);
    while at < lanes {
        let (x, y) = (at % (lanes / 2), at / (lanes / 2));
        order[at] = (x / 2 * 4 + y * 2 + x % 2) as u32;
        at += 1;
    }
    order
}

#[cfg_attr(optimized, inline(always))]
fn at_most<R: Register>(words: R, most: u32) -> R {
    words.unsigned_min(R::splat(most)).equals(words)
}

#[cfg_attr(optimized, inline(always))]
fn lane_of<R: Register>(register: &R, lane: u32) -> u32 {
    bytemuck::cast_slice(std::slice::from_ref(register))[lane as usize % R::LANES]
}

impl<R: Register> Vector<R> {
    /// For each step, the words so many bytes past each offset, in the lanes that have a bit. None if
    /// any would pass the region's end. Only `is_aligned` offsets, all multiples of four, can take
    /// the fastest way.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn try_load<const WORDS: usize, const STEPS: usize>(
        self,
        from: Region<'_>,
        steps: [u32; STEPS],
        lanes: u32,
        is_aligned: bool,
    ) -> Option<[[Self; WORDS]; STEPS]> {
        let longest = u64::from(steps.into_iter().fold(0, u32::max));
        let last = Self::splat(last_offset(from, longest + 4 * WORDS as u64)?);
        if !self.at_most(last).covers(lanes) {
            return None;
        }
        let last_stretch = last_offset(from, longest + u64::from(Stretches::<R, WORDS>::BYTES));
        let last_stretch = last_stretch.filter(|_| R::PERMUTES_FAST && is_aligned);
        let [low, high] = self.unsigned_min(last).0;
        // SAFETY: both limits allow for the longest step.
        let (low, high) = unsafe {
            (
                load::<R, WORDS, STEPS>(
                    low,
                    from,
                    steps,
                    lanes & Self::ALL >> R::LANES,
                    last_stretch,
                ),
                load::<R, WORDS, STEPS>(high, from, steps, lanes >> R::LANES, last_stretch),
            )
        };
        let mut words = [[self; WORDS]; STEPS];
        for step in 0..STEPS {
            for word in 0..WORDS {
                words[step][word] = Self([low[step][word], high[step][word]]);
            }
        }
        Some(words)
    }

    /// The same with no steps, where bytes past the region's end are zero.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn load<const WORDS: usize>(
        self,
        from: Region<'_>,
        lanes: u32,
        is_aligned: bool,
    ) -> [Self; WORDS] {
        match self.try_load(from, [0], lanes, is_aligned) {
            Some([words]) => words,
            None => self.load_by_bytes(from, lanes),
        }
    }

    #[cold]
    #[inline(never)]
    fn load_by_bytes<const WORDS: usize>(self, from: Region<'_>, lanes: u32) -> [Self; WORDS] {
        let mut words = [self; WORDS];
        let offsets: &[u32] = bytemuck::cast_slice(&self.0);
        for (lane, &offset) in offsets
            .iter()
            .enumerate()
            .filter(|it| lanes >> it.0 & 1 != 0)
        {
            let mut record = [0_u32; WORDS];
            for (byte, at) in bytemuck::bytes_of_mut(&mut record)
                .iter_mut()
                .zip(offset as usize..from.len)
            {
                // SAFETY: the byte lies in the region.
                *byte = unsafe { read(from.start.add(at)) };
            }
            for (word, value) in words.iter_mut().zip(record) {
                bytemuck::cast_slice_mut(&mut word.0)[lane] = value;
            }
        }
        words
    }

    /// Puts the first `bytes` of the words at each offset, for the lanes that have a bit, from the
    /// first to the last. A record that does not lie in the region is dropped.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn store<const WORDS: usize>(
        self,
        to: Region<'_>,
        lanes: u32,
        words: [Self; WORDS],
        bytes: u32,
    ) {
        for half in 0..2 {
            let mut registers = [self.0[half]; WORDS];
            for word in 0..WORDS {
                registers[word] = words[word].0[half];
            }
            let lanes = lanes >> (half * R::LANES) & Self::ALL >> R::LANES;
            store(self.0[half], to, lanes, registers, bytes);
        }
    }
}

/// The greatest offset at which a region has so many bytes, if it is no longer than an image.
#[cfg_attr(optimized, inline(always))]
fn last_offset(region: Region<'_>, bytes: u64) -> Option<u32> {
    Some((region.len as u64).checked_sub(bytes)? as u32)
}

/// # Safety
///
/// After each step, the region must hold the words at every offset, and a stretch at `last_stretch`.
#[cfg_attr(optimized, inline(always))]
unsafe fn load<R: Register, const WORDS: usize, const STEPS: usize>(
    offsets: R,
    from: Region<'_>,
    steps: [u32; STEPS],
    lanes: u32,
    last_stretch: Option<u32>,
) -> [[R; WORDS]; STEPS] {
    let mut words = [[offsets; WORDS]; STEPS];
    let origin = |step: usize| from.start.wrapping_add(steps[step] as usize);
    if lanes == 0 {
        return words;
    }
    if let Some(last) = last_stretch
        && let Some(stretches) = Stretches::of(offsets, lanes, last)
    {
        for (step, words) in words.iter_mut().enumerate() {
            // SAFETY: neither stretch starts after `last`.
            *words = unsafe { stretches.load(origin(step)) };
        }
    } else {
        for (step, words) in words.iter_mut().enumerate() {
            // SAFETY: the caller says so.
            *words = unsafe { R::gather(&offsets, origin(step)) };
        }
    }
    words
}

/// The bytes that start with the first lane's record, and those that end with the last lane's.
struct Stretches<R, const WORDS: usize> {
    starts: [u32; 2],
    is_in_first: R,
    /// The number of each lane's first word, where the second stretch follows the first.
    places: R,
}

impl<R: Register, const WORDS: usize> Stretches<R, WORDS> {
    /// Of each.
    const BYTES: u32 = (size_of::<R>() * WORDS.div_ceil(2)) as u32;

    /// None unless they hold the record of every lane that has a bit, and start by `last`.
    #[cfg_attr(optimized, inline(always))]
    fn of(offsets: R, lanes: u32, last: u32) -> Option<Self> {
        let slack = Self::BYTES - 4 * WORDS as u32;
        let first = lane_of(&offsets, lanes.trailing_zeros());
        let second = lane_of(&offsets, lanes.ilog2()).wrapping_sub(slack);
        let (into_first, into_second) =
            (offsets.sub(R::splat(first)), offsets.sub(R::splat(second)));
        if lanes & !at_most(into_first.unsigned_min(into_second), slack).bits() != 0
            || first.max(second) > last
        {
            return None;
        }
        let is_in_first = at_most(into_first, slack);
        let places = is_in_first.select(into_first, into_second.add(R::splat(Self::BYTES)));
        Some(Self {
            starts: [first, second],
            is_in_first,
            places: places.shr(R::splat(2)),
        })
    }

    /// # Safety
    ///
    /// Both must lie in a region, when they are counted from `origin`.
    #[cfg_attr(optimized, inline(always))]
    unsafe fn load(&self, origin: *const u8) -> [R; WORDS] {
        let [first, second] = self.starts.map(|it| origin.wrapping_add(it as usize));
        let mut words = [self.places; WORDS];
        for (word, loaded) in words.iter_mut().enumerate() {
            let at = self.places.add(R::splat(word as u32));
            // SAFETY: the caller says so, and any bits are a register.
            *loaded = unsafe {
                match WORDS {
                    1 | 2 => at.permute([read(first.cast()), read(second.cast())]),
                    _ => self.is_in_first.select(
                        at.permute(read(first.cast())),
                        at.permute(read(second.cast())),
                    ),
                }
            };
        }
        words
    }
}

#[cfg_attr(optimized, inline(always))]
fn store<R: Register, const WORDS: usize>(
    offsets: R,
    to: Region<'_>,
    lanes: u32,
    words: [R; WORDS],
    bytes: u32,
) {
    let Some(last) = last_offset(to, bytes.into()).filter(|_| to.writable) else {
        return;
    };
    let mut lanes = lanes & at_most(offsets, last).bits();
    let (numbers, run) = (first_of::<R>(&LANE_NUMBERS), R::LANES / 2);
    if R::PERMUTES_FAST && lanes == (1 << R::LANES) - 1 && bytes as usize == 4 * WORDS {
        let steps = numbers
            .bitand(R::splat(run as u32 - 1))
            .mul(R::splat(4 * WORDS as u32));
        for order in [first_of::<R>(&const { by_rows(R::LANES) }), numbers] {
            let sorted = order.permute([offsets; 2]);
            let starts = numbers.bitand(R::splat(run as u32)).permute([sorted; 2]);
            if sorted.equals(starts.add(steps)).bits() == lanes {
                let records = interleaved(order, words);
                let records: &[[u32; 4]] = bytemuck::cast_slice(&records);
                for (half, records) in records.chunks_exact(records.len() / 2).enumerate() {
                    let start = to
                        .start
                        .wrapping_add(lane_of(&sorted, (half * run) as u32) as usize);
                    for (at, &words) in records.iter().enumerate() {
                        // SAFETY: these are bytes of records that lie in the writable region.
                        unsafe { write(start.cast::<[u32; 4]>().add(at), words) };
                    }
                }
                return;
            }
        }
    }
    while lanes != 0 {
        let lane = lanes.trailing_zeros();
        lanes &= lanes - 1;
        let place = to.start.wrapping_add(lane_of(&offsets, lane) as usize);
        // SAFETY: the record lies in the writable region, and no more than its bytes are written.
        unsafe {
            match bytes {
                1 => write(place, lane_of(&words[0], lane) as u8),
                2 => write(place.cast::<u16>(), lane_of(&words[0], lane) as u16),
                _ => {
                    for (at, word) in words.iter().enumerate() {
                        if at < bytes as usize / 4 {
                            write(place.cast::<u32>().add(at), lane_of(word, lane));
                        }
                    }
                }
            }
        }
    }
}

/// The records of the lanes in this order, one after another.
#[cfg_attr(optimized, inline(always))]
fn interleaved<R: Register, const WORDS: usize>(order: R, words: [R; WORDS]) -> [R; WORDS] {
    let (numbers, one, mut records) = (first_of::<R>(&LANE_NUMBERS), R::splat(1), words);
    let second = numbers.bitand(one).mul(R::splat(R::LANES as u32));
    for (register, record) in records.iter_mut().enumerate() {
        let places = numbers.add(R::splat((register * R::LANES) as u32));
        let lanes = places.shr(R::splat(WORDS.ilog2())).permute([order; 2]);
        *record = match words[..] {
            [a, b] => lanes.add(second).permute([a, b]),
            [a, b, c, d] => at_most(numbers.bitand(R::splat(3)), 1).select(
                lanes.add(second).permute([a, b]),
                lanes.add(second).permute([c, d]),
            ),
            _ => lanes.permute([words[0]; 2]),
        };
    }
    records
}
