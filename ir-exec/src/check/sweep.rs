//! The usual accesses, a block of lanes at a time. Each function here does what
//! [`Judge::record`] would where a few comparisons show that there
//! is no race, and gives the lanes that it leaves to that.

use bytemuck::Pod;

use super::cells::{CellId, Cells, Cursor};
use super::history::{Format, History, Judge, Stamp};
use super::order::Seat;
use crate::machine::{BLOCK, Region};

/// What a batch has noted of memory.
#[derive(Default)]
pub(super) struct Notes {
    /// The cells for which it has made a history.
    pub(super) grown: Vec<CellId>,
    /// The rest is by part of workgroup memory.
    pub(super) histories: Vec<History>,
    /// The tag of those accesses that would neither race nor add anything.
    pub(super) quiet: Vec<u32>,
}

/// One word of an access, in one block.
#[derive(Clone, Copy)]
pub(super) struct Sweep<'a> {
    pub(super) format: Format,
    /// The stamp for the batch's first seat.
    pub(super) first: Stamp,
    pub(super) seats: &'a [Seat; BLOCK],
    pub(super) offsets: &'a [u32; BLOCK],
    /// What is added to each of those.
    pub(super) start: u32,
    pub(super) lanes: u32,
}

/// Stores words ahead of the shader, so that the next lane finds them.
pub(super) trait Exchange: Copy {
    const STORES: bool;
    /// Stores a lane's word, and says whether it was there already.
    fn is_same(self, lane: usize, offset: u32) -> bool;
}

/// For loads and atomics.
impl Exchange for () {
    const STORES: bool = false;

    fn is_same(self, _: usize, _: u32) -> bool {
        true
    }
}

/// The bits that change when `word` is stored.
#[inline(always)]
pub(super) fn exchange(memory: Region<'_>, offset: u32, bytes: u8, word: u32) -> u32 {
    #[inline(always)]
    fn of<T: Pod + Into<u32>>(memory: Region<'_>, offset: u32, new: T) -> u32 {
        let places = memory.elements::<T>(0, 1, u32::MAX);
        let old = places.get(offset);
        places.set(offset, new);
        old.into() ^ new.into()
    }
    match bytes {
        4 => of(memory, offset, word),
        2 => of(memory, offset, word as u16),
        _ => of(memory, offset, word as u8),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Stored<'a> {
    pub(super) memory: Region<'a>,
    pub(super) bytes: u8,
    pub(super) words: &'a [u32; BLOCK],
}

impl Exchange for Stored<'_> {
    const STORES: bool = true;

    #[inline(always)]
    fn is_same(self, lane: usize, offset: u32) -> bool {
        exchange(self.memory, offset, self.bytes, self.words[lane]) == 0
    }
}

/// What a sweep of workgroup memory goes by.
#[derive(Clone, Copy)]
pub(super) struct InWorkgroup<'a> {
    pub(super) shift: u32,
    /// By unit: a stamp below this is ordered before all that follows.
    pub(super) floors: &'a [Stamp],
    pub(super) unit_bits: u32,
    /// No other kind of access, nor any at another time, has this.
    pub(super) tag: u32,
    /// Two stamps that differ above so many bits are as far apart as can matter.
    pub(super) near_bits: u32,
}

pub(super) enum Way<'a> {
    Workgroup(InWorkgroup<'a>),
    /// Holds the region.
    Buffer(u32, &'a Judge<'a>),
}

impl Sweep<'_> {
    #[inline(always)]
    pub(super) fn run(
        self,
        way: &Way<'_>,
        values: impl Exchange,
        notes: &mut Notes,
        cells: &Cells,
    ) -> u32 {
        match *way {
            Way::Workgroup(ref rules) => self.workgroup(notes, rules, values),
            Way::Buffer(region, judge) => cells
                .of(region)
                .map_or(0, |it| self.buffer(it, judge, values)),
        }
    }

    #[inline(always)]
    fn offset(&self, lane: usize) -> u32 {
        self.offsets[lane].wrapping_add(self.start)
    }

    #[inline(always)]
    fn stamp(&self, lane: usize) -> Stamp {
        Stamp(self.first.0 + ((self.seats[lane] as u64) << self.format.id_shift))
    }

    /// The lanes for which `is_done` says no.
    #[inline(always)]
    fn left_by(mut lanes: u32, mut is_done: impl FnMut(usize) -> bool) -> u32 {
        let mut left = 0;
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % BLOCK;
            lanes &= lanes - 1;
            if !is_done(lane) {
                left |= 1 << lane;
            }
        }
        left
    }

    /// Whether an earlier access is of this one's kind, and cannot race with it.
    #[inline(always)]
    fn is_peer<E: Exchange>(&self, old: Stamp) -> bool {
        let is_same_instruction = || self.format.touch(old) == self.format.touch(self.first);
        !E::STORES && old.is_like(self.first) && (old.is_load() || is_same_instruction())
    }

    #[inline(never)]
    fn workgroup<E: Exchange>(&self, notes: &mut Notes, rules: &InWorkgroup<'_>, values: E) -> u32 {
        let (format, rules, quiet) = (self.format, *rules, &mut notes.quiet[..]);
        let histories = &mut notes.histories[..quiet.len()];
        Self::left_by(self.lanes, |lane| {
            let part = (self.offset(lane) >> rules.shift) as usize;
            let Some(quiet) = quiet
                .get_mut(part)
                .filter(|it| E::STORES || **it != rules.tag)
            else {
                return true;
            };
            let (history, new) = (&mut histories[part], self.stamp(lane));
            let (floor, [newest, second, third]) =
                (rules.floors[self.seats[lane] >> rules.unit_bits], *history);
            let is_far = |other: Stamp| (newest.0 ^ other.0) >> rules.near_bits != 0;
            if newest < floor {
                values.is_same(lane, self.offset(lane));
                *history = [new, Stamp::NONE, Stamp::NONE];
            } else if second < floor && format.can_merge(newest, new) {
                history[0] = newest.then(new, values.is_same(lane, self.offset(lane)));
            } else if third >= floor
                || !self.is_peer::<E>(newest)
                || format.time(newest) != format.time(new)
            {
                return false;
            } else if second < floor || self.is_peer::<E>(second) && !is_far(second) && is_far(new)
            {
                *history = [new, newest, Stamp::NONE];
                *quiet = if is_far(new) { rules.tag } else { 0 };
            } else {
                return self.is_peer::<E>(second) && format.time(second) == format.time(new);
            }
            if E::STORES {
                *quiet = 0;
            }
            true
        })
    }

    #[inline(never)]
    fn buffer<E: Exchange>(&self, mut cursor: Cursor<'_>, judge: &Judge<'_>, values: E) -> u32 {
        let format = self.format;
        Self::left_by(self.lanes, |lane| {
            let Some(cell) = cursor.cell(self.offset(lane)) else {
                return true;
            };
            let (old, new) = (Stamp(*cell), self.stamp(lane));
            if old == Stamp::NONE {
                values.is_same(lane, self.offset(lane));
                *cell = new.0;
            } else if format.can_merge(old, new) {
                *cell = old.then(new, values.is_same(lane, self.offset(lane))).0;
            } else {
                return old.0 & Stamp::FOREIGN == 0 && self.is_peer::<E>(old) && judge.is_past(old);
            }
            true
        })
    }
}
