//! Follows loads, stores and atomics on shared memory, to find races.

use std::hash::Hasher;

use ir_core::hash::FastHasher;

use super::history::{Gap, History, Judge, Stamp};
use super::log::{Fault, Key, Log, Side};
use super::order::Seat;
use super::plan::{Action, Class, Reach, Semantics, Touch, TouchId};
use super::{Shared, Watch};
use crate::machine::Region;
use crate::machine::probe::View;

/// The places of a probe's arguments.
const REGION: usize = 0;
const OFFSET: usize = 1;
const VALUES: usize = 2;

/// One lane's part in an access.
#[derive(Clone, Copy)]
struct Turn {
    lane: usize,
    region: u32,
    offset: u32,
    stamp: Stamp,
}

/// An earlier access that a turn races with, and the piece of the turn that does.
type Race = (Stamp, Gap, (u32, u8));

/// Stores a word ahead of the shader, so that the next lane finds it, and gives the bits that changed.
#[inline(always)]
fn exchange(memory: Region<'_>, offset: u32, bytes: u8, word: u32) -> u32 {
    #[inline(always)]
    fn of<T: bytemuck::Pod + Into<u32>>(memory: Region<'_>, offset: u32, new: T) -> u32 {
        let place = memory.elements::<T>(offset.into(), 1, 1);
        let old = place.get(0);
        place.set(0, new);
        old.into() ^ new.into()
    }
    match bytes {
        1 => of(memory, offset, word as u8),
        2 => of(memory, offset, word as u16),
        _ => of(memory, offset, word),
    }
}

/// Whether these changed bits of a word spare one of its parts, which are `2^shift` bytes each.
#[inline(always)]
fn spares(changed: u32, part: u32, shift: u32) -> bool {
    let bits = 8 << shift;
    changed.unbounded_shr(part * bits) << (u32::BITS - bits) == 0
}

/// [`Judge::record`] for workgroup memory, where a stamp below `floor` is before all that follows.
#[inline(always)]
fn record_in_workgroup(
    judge: &Judge<'_>,
    history: &mut History,
    floor: Stamp,
    new: Stamp,
    has_same_value: bool,
) -> Option<(Stamp, Gap)> {
    let ([newest, second, third], format) = (*history, judge.format);
    if newest < floor {
        *history = [new, Stamp::NONE, Stamp::NONE];
        return None;
    } else if second < floor && format.can_merge(newest, new) {
        history[0] = newest.then(new, has_same_value);
        return None;
    }
    // The same atomic instruction is taken not to race with itself only once two have not.
    let is_harmless = |old: Stamp| {
        old.is_like(new)
            && (new.is_load() || new.is_atomic() && format.touch(old) == format.touch(new))
    };
    if third < floor && is_harmless(newest) {
        let is_far = |other: Stamp| {
            (newest.0 ^ other.0) >> (format.id_shift + judge.numbering.subgroup_bits) != 0
        };
        if second < floor && new.is_load() && format.id(newest) != format.id(new) {
            *history = [new, newest, Stamp::NONE];
            return None;
        } else if is_harmless(second)
            && format.time(second) == format.time(new)
            && (is_far(second) || !is_far(new))
        {
            return None;
        }
    }
    judge.record(history, new, has_same_value)
}

impl Watch<'_> {
    pub(super) fn touch(&mut self, id: TouchId, view: &View<'_, '_>, shared: &mut Shared) {
        let touch = self.checker.plan.touch(id);
        let is_watched =
            |region| touch.class == Class::Workgroup || shared.cells.window(region).is_some();
        if self.orders[touch.class as usize].is_none()
            || view.uniform(REGION).is_some_and(|it| !is_watched(it))
        {
            return;
        }
        match (touch.action, touch.class) {
            (Action::Atomic { .. }, _) => self.atomic(id, view, shared),
            (Action::Load, Class::Workgroup) => self.plain::<true, false>(id, view, shared),
            (Action::Store, Class::Workgroup) => self.plain::<true, true>(id, view, shared),
            (Action::Load, _) => self.plain::<false, false>(id, view, shared),
            (Action::Store, _) => self.plain::<false, true>(id, view, shared),
        }
    }

    fn plain<const IN_WORKGROUP: bool, const STORES: bool>(
        &mut self,
        id: TouchId,
        view: &View<'_, '_>,
        shared: &mut Shared,
    ) {
        let (touch, format) = (self.checker.plan.touch(id), self.checker.format);
        let mut histories = std::mem::take(&mut self.histories);
        if let Some(order) = &self.orders[touch.class as usize] {
            let (judge, flags) = (self.judge(order), if STORES { Stamp::WRITES } else { 0 });
            for (first, lanes) in view.blocks() {
                let (regions, offsets) = (view.block(REGION, first), view.block(OFFSET, first));
                for lane in lanes {
                    let turn = Turn {
                        lane: first + lane,
                        region: regions[lane],
                        offset: offsets[lane],
                        stamp: format.stamp(self.now, self.id(first + lane), id, flags),
                    };
                    let race = match IN_WORKGROUP {
                        true => {
                            self.in_workgroup::<STORES>(&judge, touch, turn, view, &mut histories)
                        }
                        false => Self::in_resource::<STORES>(&judge, touch, turn, view, shared),
                    };
                    if let Some(race) = race {
                        self.note_race(turn, race, view, &mut shared.log);
                    }
                }
            }
        }
        self.histories = histories;
    }

    /// The offset of a turn in its own workgroup's memory.
    #[inline(always)]
    fn local_offset(&self, turn: Turn) -> u32 {
        let start = self.unit_of(turn.lane) as u32 * self.batch.workgroup_bytes;
        turn.offset.wrapping_sub(start)
    }

    #[inline(always)]
    fn in_workgroup<const STORES: bool>(
        &self,
        judge: &Judge<'_>,
        touch: &Touch,
        turn: Turn,
        view: &View<'_, '_>,
        histories: &mut [History],
    ) -> Option<Race> {
        let count = (judge.plan.planes.workgroup_bytes >> self.shift) as usize;
        let histories = &mut histories[self.unit_of(turn.lane) * count..][..count];
        let floor = judge
            .order
            .floor(Reach::Workgroup, self.seats[turn.lane])
            .max(1);
        let (floor, mut race) = (Stamp(u64::from(floor) << judge.format.time_shift), None);
        for (at, &(start, bytes)) in touch.pieces.iter().enumerate() {
            let changed = match STORES {
                true => exchange(
                    view.region(turn.region),
                    turn.offset.wrapping_add(start),
                    bytes,
                    view.arg(VALUES + at, turn.lane),
                ),
                false => 0,
            };
            let first = (self.local_offset(turn).wrapping_add(start) >> self.shift) as usize;
            for part in 0..u32::from(bytes) >> self.shift {
                let (history, is_same) = (
                    histories.get_mut(first + part as usize)?,
                    spares(changed, part, self.shift),
                );
                if let Some((old, gap)) =
                    record_in_workgroup(judge, history, floor, turn.stamp, is_same)
                {
                    race.get_or_insert((old, gap, (start, bytes)));
                }
            }
        }
        race
    }

    #[inline(always)]
    fn in_resource<const STORES: bool>(
        judge: &Judge<'_>,
        touch: &Touch,
        turn: Turn,
        view: &View<'_, '_>,
        shared: &mut Shared,
    ) -> Option<Race> {
        let (window, mut race) = (shared.cells.window(turn.region)?, None);
        for (at, &(start, bytes)) in touch.pieces.iter().enumerate() {
            let offset = turn.offset.wrapping_add(start);
            let changed = match touch.class {
                _ if !STORES => 0,
                Class::Image => {
                    let mut hasher = FastHasher::default();
                    (VALUES..VALUES + 4).for_each(|it| hasher.write_u32(view.arg(it, turn.lane)));
                    let (digests, digest) = (
                        &mut shared.cells.stretches[window.stretch].digests,
                        (hasher.finish() >> 32) as u32,
                    );
                    std::mem::replace(digests.get_mut(offset as usize / 4)?, digest) ^ digest
                }
                _ => exchange(
                    view.region(turn.region),
                    offset,
                    bytes,
                    view.arg(VALUES + at, turn.lane),
                ),
            };
            let is_same = |part, shift| spares(changed, part, shift);
            if let Some((old, gap)) =
                shared
                    .cells
                    .record(judge, window, (offset, bytes), turn.stamp, is_same)
            {
                race.get_or_insert((old, gap, (start, bytes)));
            }
        }
        race
    }

    /// Lanes take their turns in the order in which the atomic has just run.
    fn atomic(&mut self, id: TouchId, view: &View<'_, '_>, shared: &mut Shared) {
        let (plan, format) = (self.checker.plan, self.checker.format);
        let touch = plan.touch(id);
        let Action::Atomic {
            reads, semantics, ..
        } = touch.action
        else {
            return;
        };
        let is_heard = plan.listens.as_flattened().contains(&true);
        let mut histories = std::mem::take(&mut self.histories);
        for lane in view.lanes() {
            let (region, offset, writes) = (
                view.arg(REGION, lane),
                view.arg(OFFSET, lane),
                view.arg(VALUES, lane) != 0,
            );
            let flags = Stamp::ATOMIC | if writes { Stamp::WRITES } else { 0 };
            let turn = Turn {
                lane,
                region,
                offset,
                stamp: format.stamp(self.now, self.id(lane), id, flags),
            };
            if is_heard {
                let address = view.region(region).address().wrapping_add(offset as usize);
                let own = semantics[usize::from(!writes)];
                self.pass_on(self.seats[lane], address, [reads, writes], own, shared);
            }
            let Some(order) = &self.orders[touch.class as usize] else {
                continue;
            };
            let race = match touch.class {
                Class::Workgroup => self.in_workgroup::<false>(
                    &self.judge(order),
                    touch,
                    turn,
                    view,
                    &mut histories,
                ),
                _ => Self::in_resource::<false>(&self.judge(order), touch, turn, view, shared),
            };
            if let Some(race) = race {
                self.note_race(turn, race, view, &mut shared.log);
            }
        }
        self.histories = histories;
        if is_heard
            && Class::ALL
                .iter()
                .any(|&it| semantics[0].releases(it, Reach::Subgroup))
        {
            self.tick(shared);
        }
    }

    /// Gives an invocation what was released at an address, and leaves there what it releases.
    fn pass_on(
        &mut self,
        seat: Seat,
        address: usize,
        [reads, writes]: [bool; 2],
        semantics: Semantics,
        shared: &mut Shared,
    ) {
        let (numbering, listens) = (self.checker.numbering, self.checker.plan.listens);
        for reach in Reach::ALL {
            if !listens.iter().any(|it| it[reach as usize]) {
                continue;
            }
            let bits = [numbering.subgroup_bits, numbering.group_bits]
                .get(reach as usize)
                .copied();
            let local = bits.map(|bits| (address, reach, seat >> bits));
            let old = match local {
                Some(_) if self.released.is_empty() => None,
                Some(key) => self.released.remove(&key),
                None if shared.released.is_empty() => None,
                None => shared.released.remove(&address),
            };
            // A store starts afresh, and any other write passes on what it has read.
            let mut clocks = old.filter(|_| reads);
            for (class, order) in self.orders.iter_mut().enumerate() {
                let Some(order) = order else { continue };
                if let Some(clocks) = &clocks {
                    order.hear(seat, reach, &clocks[class], semantics);
                }
                if let Some(news) = writes
                    .then(|| order.tell(seat, reach, semantics, self.now))
                    .flatten()
                {
                    clocks.get_or_insert_default()[class].learn(&news);
                }
            }
            match (clocks, local) {
                (Some(clocks), Some(key)) => drop(self.released.insert(key, clocks)),
                (Some(clocks), None) => drop(shared.released.insert(address, clocks)),
                (None, _) => {}
            }
        }
    }

    #[cold]
    fn note_race(
        &self,
        turn: Turn,
        (old, gap, (start, bytes)): Race,
        view: &View<'_, '_>,
        log: &mut Log,
    ) {
        let (plan, format) = (self.checker.plan, self.checker.format);
        let sides = [old, turn.stamp].map(|it| Side {
            touch: format.touch(it),
            invocation: format.id(it),
            writes: it.writes(),
        });
        let distance = self
            .checker
            .numbering
            .distance(sides[0].invocation, sides[1].invocation);
        if self.has_diverged[self.unit_of(turn.lane)] && distance < Some(Reach::Device) {
            return;
        }
        let offset = match plan.touch(sides[1].touch).class {
            Class::Workgroup => self.local_offset(turn),
            Class::Buffer | Class::Image => turn.offset,
        };
        log.add(Key::Race(sides.map(|it| it.touch)), 1, || Fault::Race {
            sides,
            gap,
            region: turn.region,
            offset: offset.wrapping_add(start),
            bytes,
            layout: view.layout(turn.region),
        });
    }
}
