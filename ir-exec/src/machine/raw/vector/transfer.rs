//! Records of up to four words, between the lanes of vectors and a region.
//!
//! The lanes of a register are two rows of pixels, or one run of invocations. So they often want
//! two short stretches of memory, and then each stretch moves whole.

use super::{LANE_NUMBERS, Register, Vector, first_of};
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
    /// The words at each offset in bytes, for the lanes that have a bit. Bytes past the region's
    /// end are zero. Only `is_aligned` offsets, all multiples of four, can take the fastest way.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn load<const WORDS: usize>(
        self,
        from: Region<'_>,
        lanes: u32,
        is_aligned: bool,
    ) -> [Self; WORDS] {
        let low = load::<R, WORDS>(self.0[0], from, lanes & Self::ALL >> R::LANES, is_aligned);
        let high = load::<R, WORDS>(self.0[1], from, lanes >> R::LANES, is_aligned);
        let mut words = [self; WORDS];
        for word in 0..WORDS {
            words[word] = Self([low[word], high[word]]);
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

/// The greatest offset at which a region has so many bytes.
#[cfg_attr(optimized, inline(always))]
fn last_offset(region: Region<'_>, bytes: usize) -> Option<u32> {
    Some(region.len.checked_sub(bytes)?.min(u32::MAX as usize) as u32)
}

#[cfg_attr(optimized, inline(always))]
fn load<R: Register, const WORDS: usize>(
    offsets: R,
    from: Region<'_>,
    lanes: u32,
    is_aligned: bool,
) -> [R; WORDS] {
    if lanes == 0 {
        return [R::splat(0); WORDS];
    }
    if R::PERMUTES_FAST
        && is_aligned
        && let Some(words) = load_stretches(offsets, from, lanes)
    {
        return words;
    }
    match last_offset(from, 4 * WORDS) {
        Some(last) if lanes & !at_most(offsets, last).bits() == 0 => {
            // SAFETY: the words at an offset up to `last` lie in the region.
            unsafe { offsets.unsigned_min(R::splat(last)).gather(from.start) }
        }
        _ => load_at_end(offsets, from),
    }
}

/// Loads what starts at the first lane's record and what ends at the last lane's, if those two
/// stretches hold every record.
#[cfg_attr(optimized, inline(always))]
fn load_stretches<R: Register, const WORDS: usize>(
    offsets: R,
    from: Region<'_>,
    lanes: u32,
) -> Option<[R; WORDS]> {
    let bytes = size_of::<R>() * WORDS.div_ceil(2);
    let slack = (bytes - 4 * WORDS) as u32;
    let first = lane_of(&offsets, lanes.trailing_zeros());
    let second = lane_of(&offsets, lanes.ilog2()).wrapping_sub(slack);
    let (into_first, into_second) = (offsets.sub(R::splat(first)), offsets.sub(R::splat(second)));
    let is_in_first = at_most(into_first, slack);
    let held = is_in_first.bitor(at_most(into_second, slack)).bits();
    if lanes & !held != 0 || first.max(second) > last_offset(from, bytes)? {
        return None;
    }
    let (first, second) = (
        from.start.wrapping_add(first as usize),
        from.start.wrapping_add(second as usize),
    );
    let (first, second) = (first.cast::<R>(), second.cast::<R>());
    let start = is_in_first
        .select(into_first, into_second.add(R::splat(bytes as u32)))
        .shr(R::splat(2));
    let mut words = [offsets; WORDS];
    for (word, loaded) in words.iter_mut().enumerate() {
        let at = start.add(R::splat(word as u32));
        // SAFETY: both stretches lie in the region, and any bits are a register.
        *loaded = unsafe {
            match WORDS {
                1 | 2 => at.permute([read(first), read(second)]),
                _ => is_in_first.select(
                    at.permute(read(first.cast::<[R; 2]>())),
                    at.permute(read(second.cast::<[R; 2]>())),
                ),
            }
        };
    }
    Some(words)
}

/// For records that may pass the region's end.
#[cold]
#[inline(never)]
fn load_at_end<R: Register, const WORDS: usize>(offsets: R, from: Region<'_>) -> [R; WORDS] {
    let mut registers = [offsets; WORDS];
    let words: &mut [u32] = bytemuck::cast_slice_mut(&mut registers);
    for lane in 0..R::LANES {
        let (offset, mut record) = (lane_of(&offsets, lane as u32) as usize, [0_u32; WORDS]);
        for (byte, at) in bytemuck::bytes_of_mut(&mut record)
            .iter_mut()
            .zip(offset..from.len)
        {
            // SAFETY: the byte lies in the region.
            *byte = unsafe { read(from.start.add(at)) };
        }
        for (word, value) in record.into_iter().enumerate() {
            words[word * R::LANES + lane] = value;
        }
    }
    registers
}

#[cfg_attr(optimized, inline(always))]
fn store<R: Register, const WORDS: usize>(
    offsets: R,
    to: Region<'_>,
    lanes: u32,
    words: [R; WORDS],
    bytes: u32,
) {
    let Some(last) = last_offset(to, bytes as usize).filter(|_| to.writable) else {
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
