//! The accesses that a place in memory remembers, and whether a new one races with them.
//!
//! A place keeps at most three. Of those of one kind that nothing orders, it keeps the two that lie
//! farthest apart, since whatever a barrier orders after both is ordered after all.

use std::ops::Range;

use super::clock::Time;
use super::order::{Id, Numbering, Order, Seat};
use super::plan::{Plan, Reach, TouchId};
use crate::error::{Result, within};

/// One access: its time, its invocation, its instruction and some flags, from the top bits down.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stamp(pub(super) u64);

/// The newest first, and then the empty ones.
pub(super) type History = [Stamp; 3];

impl Stamp {
    pub(super) const NONE: Self = Self(0);
    /// No stamp has this bit, so that a word that holds stamps can hold something else.
    pub(super) const FOREIGN: u64 = 1;
    /// A store that also stands for a load, or for a store of another value. So a store of the same
    /// value races with it all the same.
    const STRICT: u64 = 2;
    pub(super) const WRITES: u64 = 4;
    pub(super) const ATOMIC: u64 = 8;
    const KIND: u64 = Self::WRITES | Self::ATOMIC;
    const FLAG_BITS: u32 = 4;

    #[inline]
    pub(super) fn writes(self) -> bool {
        self.0 & Self::WRITES != 0
    }

    #[inline]
    pub(super) fn is_atomic(self) -> bool {
        self.0 & Self::ATOMIC != 0
    }

    #[inline]
    pub(super) fn is_load(self) -> bool {
        self.0 & Self::KIND == 0
    }

    #[inline]
    pub(super) fn is_store(self) -> bool {
        self.0 & Self::KIND == Self::WRITES
    }

    #[inline]
    pub(super) fn is_like(self, other: Self) -> bool {
        (self.0 ^ other.0) & Self::KIND == 0
    }

    #[inline]
    pub(super) fn is_strict(self) -> bool {
        self.0 & Self::STRICT != 0
    }

    #[inline]
    fn strict_if(self, is_strict: bool) -> Self {
        Self(self.0 | if is_strict { Self::STRICT } else { 0 })
    }

    /// The one stamp for two plain accesses that one invocation makes at one time.
    #[inline]
    pub(super) fn then(self, next: Self, has_same_value: bool) -> Self {
        match (self.writes(), next.writes()) {
            (false, _) => next.strict_if(next.writes()),
            (true, false) => self.strict_if(true),
            (true, true) => next.strict_if(self.is_strict() || !has_same_value),
        }
    }
}

/// Where the parts of a stamp lie.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub(super) id_shift: u32,
    pub(super) time_shift: u32,
}

impl Format {
    const LEAST_TIME_BITS: u32 = 12;

    pub(super) fn new(numbering: Numbering, touches: usize) -> Result<Self> {
        let id_shift = Stamp::FLAG_BITS + touches.next_power_of_two().ilog2();
        let most = u64::BITS - Self::LEAST_TIME_BITS - id_shift;
        let invocations = 1_u64.checked_shl(numbering.bits).unwrap_or(u64::MAX);
        within(
            invocations,
            1_u64 << most,
            "invocations in a checked run of this shader",
        )?;
        Ok(Self {
            id_shift,
            time_shift: id_shift + numbering.bits,
        })
    }

    pub(super) fn most_time(self) -> Time {
        (u64::MAX >> self.time_shift).min((Time::MAX >> 2).into()) as Time
    }

    #[inline]
    pub(super) fn stamp(self, time: Time, id: Id, touch: TouchId, flags: u64) -> Stamp {
        let touch = u64::from(touch.0) << Stamp::FLAG_BITS;
        Stamp(u64::from(time) << self.time_shift | id << self.id_shift | touch | flags)
    }

    #[inline]
    pub(super) fn time(self, stamp: Stamp) -> Time {
        (stamp.0 >> self.time_shift) as Time
    }

    #[inline]
    pub(super) fn id(self, stamp: Stamp) -> Id {
        (stamp.0 & !(u64::MAX << self.time_shift)) >> self.id_shift
    }

    #[inline]
    pub(super) fn touch(self, stamp: Stamp) -> TouchId {
        TouchId(((stamp.0 & !(u64::MAX << self.id_shift)) >> Stamp::FLAG_BITS) as u32)
    }

    /// Whether they are plain accesses of one invocation at one time.
    #[inline]
    pub(super) fn can_merge(self, a: Stamp, b: Stamp) -> bool {
        (a.0 ^ b.0) >> self.id_shift == 0 && (a.0 | b.0) & (Stamp::ATOMIC | Stamp::FOREIGN) == 0
    }
}

/// Why two accesses are not ordered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gap {
    /// Nothing stands between invocations that are so far apart.
    Unordered(Reach),
    /// Something does, but the memory is not coherent between workgroups.
    Incoherent,
    /// Both are atomic, but not for each other.
    NarrowScope,
}

#[derive(Clone)]
pub(super) struct Judge<'a> {
    pub(super) plan: &'a Plan,
    pub(super) format: Format,
    pub(super) numbering: Numbering,
    pub(super) order: &'a Order,
    /// These invocations have ended.
    pub(super) ended: Range<Id>,
    /// An atomic of the new access's workgroup has read this very place.
    pub(super) has_read_place: bool,
}

impl Judge<'_> {
    /// Whether an access can be ordered before no later one.
    #[inline]
    pub(super) fn is_past(&self, stamp: Stamp) -> bool {
        self.ended.contains(&self.format.id(stamp))
            && !(self.order.spans_workgroups()
                && self.plan.touch(self.format.touch(stamp)).is_shared)
    }

    #[inline]
    fn gap(&self, old: Stamp, new: Stamp) -> Option<Gap> {
        let (format, order) = (self.format, self.order);
        let (other, time, seat) = (
            format.id(old),
            format.time(old),
            (format.id(new) - order.first) as Seat,
        );
        let distance = self.numbering.distance(other, format.id(new))?;
        if time < order.floor(distance, seat)
            || distance == Reach::Subgroup && time < order.time_in_row(other, seat)
        {
            return None;
        } else if !order.has_clocks {
            return Some(Gap::Unordered(distance));
        }
        // The atomic that passes on a fence comes after that fence, yet who has read it is past it.
        let known = order.time_of(other, seat);
        let is_seen = self.has_read_place
            && old.is_atomic()
            && old.writes()
            && known > 0
            && (known == time || distance == Reach::Device);
        if known <= time && !is_seen {
            return Some(Gap::Unordered(distance));
        }
        let [first, second] = [old, new].map(|it| self.plan.touch(format.touch(it)));
        let is_delivered =
            !old.writes() || first.is_coherent && (new.writes() || second.is_coherent);
        (distance == Reach::Device && !(first.is_shared && second.is_shared && is_delivered))
            .then_some(Gap::Incoherent)
    }

    fn atomic_within(&self, stamp: Stamp) -> Option<Reach> {
        self.plan.touch(self.format.touch(stamp)).atomic_within()
    }

    fn distance(&self, a: Stamp, b: Stamp) -> Option<Reach> {
        self.numbering
            .distance(self.format.id(a), self.format.id(b))
    }

    /// Whether every kind of access that conflicts with `other` conflicts with `stamp` too.
    #[inline]
    pub(super) fn covers(&self, stamp: Stamp, other: Stamp) -> bool {
        (stamp.writes() || !other.writes())
            && (!stamp.is_atomic()
                || other.is_atomic() && self.atomic_within(stamp) <= self.atomic_within(other))
    }

    fn race(&self, old: Stamp, new: Stamp, gap: Gap, has_same_value: bool) -> Option<Gap> {
        if old.is_atomic() && new.is_atomic() {
            let scope = self.atomic_within(old).min(self.atomic_within(new));
            return ((old.writes() || new.writes()) && scope < self.distance(old, new))
                .then_some(Gap::NarrowScope);
        }
        let is_harmless = old.is_store() && new.is_store() && has_same_value && !old.is_strict();
        ((old.writes() || new.writes()) && !is_harmless).then_some(gap)
    }

    /// Adds an access to a history, and gives an earlier one that it races with.
    #[inline(never)]
    pub(super) fn record(
        &self,
        history: &mut History,
        mut new: Stamp,
        has_same_value: bool,
    ) -> Option<(Stamp, Gap)> {
        let (mut kept, mut count) = ([Stamp::NONE; 3], 0);
        let (mut race, mut is_needed) = (None, true);
        for mut old in history.iter().copied().take_while(|&it| it != Stamp::NONE) {
            if self.format.can_merge(old, new) && (old.is_load() || new.is_store()) {
                new = old.then(new, has_same_value);
                continue;
            }
            match self.gap(old, new) {
                // A later store of this one's value would be harmless to it, but not to the old access.
                None if new.is_store()
                    && (!old.is_store() || old.is_strict() || !has_same_value) =>
                {
                    old = old.strict_if(old.is_store());
                }
                None if self.covers(new, old) => continue,
                None => {}
                Some(gap) => {
                    race = race.or_else(|| Some((old, self.race(old, new, gap, has_same_value)?)));
                    is_needed &= new.is_store() || !self.is_past(old) || !self.covers(old, new);
                }
            }
            kept[count] = old;
            count += 1;
        }
        let mut alike = (0..count).filter(|&at| kept[at].is_like(new));
        let dropped = match (alike.next(), alike.next()) {
            (Some(a), Some(b)) => {
                let [near, far] = match self.distance(kept[a], new) < self.distance(kept[b], new) {
                    true => [a, b],
                    false => [b, a],
                };
                is_needed &= self.distance(kept[far], new) > self.distance(kept[a], kept[b])
                    || self.format.time(kept[near]) != self.format.time(new);
                near
            }
            // A full history gives up the older of two of a kind, or else its oldest.
            _ if count == kept.len() && kept[0].is_like(kept[1]) => 1,
            _ => kept.len() - 1,
        };
        if is_needed {
            kept.copy_within(..dropped, 1);
            kept[0] = new;
        }
        *history = kept;
        race
    }

    /// The one stamp that does for a history, if it has one that is past and covers the others.
    pub(super) fn condense(&self, history: &History) -> Option<Stamp> {
        let all = history.iter().copied().filter(|&it| it != Stamp::NONE);
        let mut past = all.clone().filter(|&it| self.is_past(it));
        let strongest = past.find(|&it| all.clone().all(|other| self.covers(it, other)))?;
        let is_strict = all.clone().any(|it| !it.is_store() || it.is_strict());
        Some(strongest.strict_if(strongest.is_store() && is_strict))
    }
}
