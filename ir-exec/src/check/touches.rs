//! Follows loads, stores and atomics on shared memory, to find races.

use std::hash::Hasher;
use std::sync::atomic::Ordering::Relaxed;

use ir_core::hash::{FastHasher, FastSet};

use super::Watch;
use super::history::{Gap, Judge, Stamp};
use super::log::{Fault, Key, Side};
use super::plan::{Action, Class, Reach, TouchId};
use super::sweep::{InWorkgroup, Notes, Stored, Sweep, Way, exchange};
use crate::limits;
use crate::machine::BLOCK;
use crate::machine::probe::View;

/// The places of a probe's arguments.
const REGION: usize = 0;
const OFFSET: usize = 1;
const VALUES: usize = 2;

/// One lane's part in one word of an access.
#[derive(Clone, Copy)]
struct Turn {
    lane: usize,
    region: u32,
    offset: u32,
    bytes: u8,
    stamp: Stamp,
    /// The place among the arguments of what it stores, if it does.
    value: usize,
}

impl Turn {
    /// Does its store, if it has one, and gives the bits that change.
    fn store(self, view: &View<'_, '_>) -> u32 {
        match self.stamp.is_store() {
            true => exchange(
                view.region(self.region),
                self.offset,
                self.bytes,
                view.arg(self.value, self.lane),
            ),
            false => 0,
        }
    }

    /// For each of its parts of `2^shift` bytes: the offset, and whether none of these bits is in it.
    fn parts(self, shift: u32, changed: u32) -> impl Iterator<Item = (u32, bool)> {
        let is_spared = move |start: u32| changed >> (8 * start) << (u32::BITS - (8 << shift)) == 0;
        (0..self.bytes.into())
            .step_by(1 << shift)
            .map(move |it| (self.offset.wrapping_add(it), is_spared(it)))
    }
}

/// The numbers of the bits that are set.
fn each_of(mut lanes: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

fn atomic_flags(writes: bool) -> u64 {
    Stamp::ATOMIC | if writes { Stamp::WRITES } else { 0 }
}

impl Watch<'_> {
    pub(super) fn touch(&mut self, id: TouchId, view: &View<'_, '_>) {
        let touch = self.checker.plan.touch(id);
        let is_watched =
            |region| touch.class == Class::Workgroup || self.checker.cells.of(region).is_some();
        let Some(order) = &self.orders[touch.class as usize] else {
            return;
        };
        let has_raced_enough =
            || self.checker.race_counts[id.0 as usize].load(Relaxed) >= limits::COUNTED_RACES;
        let is_atomic = matches!(touch.action, Action::Atomic { .. });
        if view.uniform(REGION).is_some_and(|it| !is_watched(it))
            || !is_atomic && has_raced_enough()
        {
            return;
        } else if touch.class == Class::Workgroup {
            let (format, bits) = (self.checker.format, self.checker.numbering.unit_bits);
            for (unit, floor) in self.floors.iter_mut().enumerate() {
                let time = order.floor(Reach::Workgroup, unit << bits).max(1);
                *floor = format.stamp(time, 0, TouchId(0), 0);
            }
        }
        let mut notes = std::mem::take(&mut self.notes);
        match touch.action {
            // Lanes take their turns in the order in which the atomic has just run.
            Action::Atomic {
                reads,
                is_used,
                semantics,
                ..
            } if self.has_news(semantics[0]) => {
                for lane in view.lanes() {
                    let writes = view.arg(VALUES, lane) != 0;
                    let start = view.region(view.arg(REGION, lane)).address();
                    let address = start.wrapping_add(view.arg(OFFSET, lane) as usize);
                    if is_used {
                        self.read_places.insert((address, self.unit_of(lane)));
                    }
                    self.pass_on(
                        self.seats[lane],
                        (touch.class, address),
                        [reads, writes],
                        semantics[usize::from(!writes)],
                    );
                    let block = (lane / BLOCK * BLOCK, 1 << (lane % BLOCK));
                    self.record(
                        id,
                        atomic_flags(writes),
                        std::iter::once(block),
                        view,
                        &mut notes,
                    );
                }
                if Class::ALL
                    .iter()
                    .any(|&it| semantics[0].releases(it, Reach::Subgroup))
                {
                    self.tick();
                }
            }
            Action::Atomic { .. } => {
                for writes in [true, false] {
                    let chosen = |(first, lanes): (usize, u32)| {
                        let wrote = (0..).zip(view.block(VALUES, first));
                        (
                            first,
                            wrote.fold(0_u32, |all, (at, it)| {
                                all | u32::from((it != 0) == writes) << at
                            }) & lanes,
                        )
                    };
                    if view.uniform(VALUES).is_none_or(|it| (it != 0) == writes) {
                        self.record(
                            id,
                            atomic_flags(writes),
                            view.blocks().map(chosen),
                            view,
                            &mut notes,
                        );
                    }
                }
            }
            Action::Load => self.record(id, 0, view.blocks(), view, &mut notes),
            Action::Store => self.record(id, Stamp::WRITES, view.blocks(), view, &mut notes),
        }
        self.notes = notes;
    }

    /// Records the accesses of some lanes, which come as [`View::blocks`] gives them.
    fn record(
        &self,
        id: TouchId,
        flags: u64,
        blocks: impl Iterator<Item = (usize, u32)> + Clone,
        view: &View<'_, '_>,
        notes: &mut Notes,
    ) {
        let (touch, format) = (self.checker.plan.touch(id), self.checker.format);
        let Some(order) = &self.orders[touch.class as usize] else {
            return;
        };
        let (judge, stamp) = (
            self.judge(order),
            format.stamp(self.now, self.first, id, flags),
        );
        // An access races once, however many of its words do.
        let mut raced = FastSet::default();
        for (at, &(start, bytes)) in touch.pieces.iter().enumerate() {
            let region = view.uniform(REGION);
            let way = region.and_then(|it| self.way(&judge, stamp, it, bytes));
            let memory = view.region(region.unwrap_or(0));
            for (first, lanes) in blocks.clone() {
                let (offsets, seats) = (
                    &view.block(OFFSET, first),
                    &self.seats.as_chunks().0[first / BLOCK],
                );
                let sweep = Sweep {
                    format,
                    first: stamp,
                    seats,
                    offsets,
                    start,
                    lanes,
                };
                let left = match &way {
                    None => lanes,
                    Some(way) if stamp.is_store() => {
                        let words = &view.block(VALUES + at, first);
                        sweep.run(
                            way,
                            Stored {
                                memory,
                                bytes,
                                words,
                            },
                            notes,
                            &self.checker.cells,
                        )
                    }
                    Some(way) => sweep.run(way, (), notes, &self.checker.cells),
                };
                for lane in each_of(left).map(|it| first + it) {
                    let turn = Turn {
                        lane,
                        region: view.arg(REGION, lane),
                        offset: offsets[lane - first].wrapping_add(start),
                        bytes,
                        stamp: format.stamp(self.now, self.id(lane), id, flags),
                        value: VALUES + at,
                    };
                    let address = view
                        .region(turn.region)
                        .address()
                        .wrapping_add(offsets[lane - first] as usize);
                    let judge = Judge {
                        has_read_place: self.read_places.contains(&(address, self.unit_of(lane))),
                        ..judge.clone()
                    };
                    let race = match touch.class {
                        Class::Workgroup => self.in_workgroup(&judge, turn, view, notes),
                        class => self.in_resource(&judge, turn, class, view, notes),
                    };
                    if let Some((old, gap)) =
                        race.filter(|_| touch.pieces.len() == 1 || raced.insert(lane))
                    {
                        self.note_race(turn, old, gap, view);
                    }
                }
            }
        }
    }

    /// How an access of so many bytes to one region can be swept, if it can.
    fn way<'w>(
        &'w self,
        judge: &'w Judge<'w>,
        stamp: Stamp,
        region: u32,
        bytes: u8,
    ) -> Option<Way<'w>> {
        let (touch, numbering) = (judge.plan.touch(judge.format.touch(stamp)), judge.numbering);
        let is_atomic_within = |reach| !stamp.is_atomic() || touch.atomic_within() >= Some(reach);
        match touch.class {
            Class::Workgroup if bytes == 1 << self.shift && is_atomic_within(Reach::Workgroup) => {
                let near_bits = if self.orders_subgroups {
                    numbering.subgroup_bits
                } else {
                    0
                };
                Some(Way::Workgroup(InWorkgroup {
                    shift: self.shift,
                    floors: &self.floors,
                    unit_bits: numbering.unit_bits,
                    tag: self.now << 2
                        | u32::from(stamp.writes()) << 1
                        | u32::from(stamp.is_atomic()),
                    near_bits: judge.format.id_shift + near_bits,
                }))
            }
            Class::Buffer if is_atomic_within(Reach::Device) => (bytes
                == 1 << self.checker.cells.of(region)?.shift())
            .then_some(Way::Buffer(region, judge)),
            _ => None,
        }
    }

    fn in_workgroup(
        &self,
        judge: &Judge<'_>,
        turn: Turn,
        view: &View<'_, '_>,
        notes: &mut Notes,
    ) -> Option<(Stamp, Gap)> {
        let (floor, mut race) = (self.floors[self.unit_of(turn.lane)], None);
        for (offset, is_same) in turn.parts(self.shift, turn.store(view)) {
            let part = (offset >> self.shift) as usize;
            let history = notes.histories.get_mut(part)?;
            *history = history.map(|it| if it < floor { Stamp::NONE } else { it });
            notes.quiet[part] = 0;
            race = race.or(judge.record(history, turn.stamp, is_same));
        }
        race
    }

    fn in_resource(
        &self,
        judge: &Judge<'_>,
        turn: Turn,
        class: Class,
        view: &View<'_, '_>,
        notes: &mut Notes,
    ) -> Option<(Stamp, Gap)> {
        let (mut cursor, mut race) = (self.checker.cells.of(turn.region)?, None);
        // No other thread may come between a store and its record, so the page is taken first.
        cursor.cell(turn.offset)?;
        let changed = if class == Class::Image && turn.stamp.is_store() {
            let mut hasher = FastHasher::default();
            let components = std::array::from_fn(|at| view.arg(VALUES + at, turn.lane));
            let texel = view.layout(turn.region)?.format().encode(components);
            texel.into_iter().for_each(|it| hasher.write_u32(it));
            let digest = (hasher.finish() >> 32) as u32;
            std::mem::replace(cursor.digest(turn.offset)?, digest) ^ digest
        } else {
            turn.store(view)
        };
        for (offset, is_same) in turn.parts(cursor.shift(), changed) {
            race = race.or(cursor.record(judge, offset, (turn.stamp, is_same), &mut notes.grown));
        }
        race
    }

    #[cold]
    fn note_race(&self, turn: Turn, old: Stamp, gap: Gap, view: &View<'_, '_>) {
        let (plan, format, unit) = (
            self.checker.plan,
            self.checker.format,
            self.unit_of(turn.lane),
        );
        let sides = [old, turn.stamp].map(|it| Side {
            touch: format.touch(it),
            invocation: format.id(it),
            writes: it.writes(),
            is_strict: it.is_strict(),
        });
        let distance = self
            .checker
            .numbering
            .distance(sides[0].invocation, sides[1].invocation);
        if self.has_diverged[unit] && distance < Some(Reach::Device) {
            return;
        }
        self.checker.race_counts[sides[1].touch.0 as usize].fetch_add(1, Relaxed);
        let start = match plan.touch(sides[1].touch).class {
            Class::Workgroup => unit as u32 * self.batch.workgroup_bytes,
            Class::Buffer | Class::Image => 0,
        };
        self.checker
            .note(Key::Race(sides.map(|it| it.touch)), 1, || Fault::Race {
                sides,
                gap,
                region: turn.region,
                offset: turn.offset.wrapping_sub(start),
                bytes: turn.bytes,
                layout: view.layout(turn.region),
            });
    }
}
