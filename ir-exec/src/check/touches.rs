//! Follows loads, stores and atomics on shared memory, to find races.

use std::hash::Hasher;

use ir_core::hash::{FastHasher, FastSet};

use super::history::{Gap, Judge, Stamp};
use super::log::{Fault, Key, Log, Side};
use super::plan::{Action, Class, Reach, TouchId};
use super::sweep::{InWorkgroup, Parts, Stored, Sweep, Way, exchange};
use super::{Shared, Watch};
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
    /// The bits that it has changed, if it is a store.
    changed: u32,
}

impl Turn {
    /// Whether it leaves one of its parts as it was. They are `2^shift` bytes each.
    fn spares(self, part: u32, shift: u32) -> bool {
        let bits = 8 << shift;
        self.changed.unbounded_shr(part * bits) << (u32::BITS - bits) == 0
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
    pub(super) fn touch(&mut self, id: TouchId, view: &View<'_, '_>, shared: &mut Shared) {
        let touch = self.checker.plan.touch(id);
        let is_watched =
            |region| touch.class == Class::Workgroup || shared.cells.window(region).is_some();
        let Some(order) = &self.orders[touch.class as usize] else {
            return;
        };
        if view.uniform(REGION).is_some_and(|it| !is_watched(it)) {
            return;
        } else if touch.class == Class::Workgroup {
            let (format, bits) = (self.checker.format, self.checker.numbering.unit_bits);
            for (unit, floor) in self.floors.iter_mut().enumerate() {
                let time = order.floor(Reach::Workgroup, unit << bits).max(1);
                *floor = format.stamp(time, 0, TouchId(0), 0);
            }
        }
        let mut parts = std::mem::take(&mut self.parts);
        match touch.action {
            // Lanes take their turns in the order in which the atomic has just run.
            Action::Atomic {
                reads, semantics, ..
            } if self.has_news(semantics[0], shared) => {
                for lane in view.lanes() {
                    let writes = view.arg(VALUES, lane) != 0;
                    let start = view.region(view.arg(REGION, lane)).address();
                    let address = start.wrapping_add(view.arg(OFFSET, lane) as usize);
                    self.pass_on(
                        self.seats[lane],
                        address,
                        [reads, writes],
                        semantics[usize::from(!writes)],
                        shared,
                    );
                    let block = (lane / BLOCK * BLOCK, 1 << (lane % BLOCK));
                    self.record(
                        id,
                        atomic_flags(writes),
                        std::iter::once(block),
                        view,
                        &mut parts,
                        shared,
                    );
                }
                if Class::ALL
                    .iter()
                    .any(|&it| semantics[0].releases(it, Reach::Subgroup))
                {
                    self.tick(shared);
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
                            &mut parts,
                            shared,
                        );
                    }
                }
            }
            Action::Load => self.record(id, 0, view.blocks(), view, &mut parts, shared),
            Action::Store => {
                self.record(id, Stamp::WRITES, view.blocks(), view, &mut parts, shared)
            }
        }
        self.parts = parts;
    }

    /// Records the accesses of some lanes, which come as [`View::blocks`] gives them.
    fn record(
        &self,
        id: TouchId,
        flags: u64,
        blocks: impl Iterator<Item = (usize, u32)> + Clone,
        view: &View<'_, '_>,
        parts: &mut Parts,
        shared: &mut Shared,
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
            let way = region.and_then(|it| self.way(&judge, stamp, it, bytes, shared));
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
                            parts,
                            &mut shared.cells,
                        )
                    }
                    Some(way) => sweep.run(way, (), parts, &mut shared.cells),
                };
                for lane in each_of(left).map(|it| first + it) {
                    let mut turn = Turn {
                        lane,
                        region: view.arg(REGION, lane),
                        offset: offsets[lane - first].wrapping_add(start),
                        bytes,
                        stamp: format.stamp(self.now, self.id(lane), id, flags),
                        changed: 0,
                    };
                    if stamp.is_store() {
                        turn.changed =
                            Self::store(touch.class, turn, at, view, shared).unwrap_or(0);
                    }
                    let race = match touch.class {
                        Class::Workgroup => self.in_workgroup(&judge, turn, parts),
                        Class::Buffer | Class::Image => Self::in_resource(&judge, turn, shared),
                    };
                    if let Some((old, gap)) =
                        race.filter(|_| touch.pieces.len() == 1 || raced.insert(lane))
                    {
                        self.note_race(turn, old, gap, view, &mut shared.log);
                    }
                }
            }
        }
    }

    /// How an access of so many bytes to one region can be swept, if it can.
    fn way(
        &self,
        judge: &Judge<'_>,
        stamp: Stamp,
        region: u32,
        bytes: u8,
        shared: &mut Shared,
    ) -> Option<Way<'_>> {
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
            Class::Buffer if is_atomic_within(Reach::Device) => {
                let past = judge.past;
                (bytes == 1 << shared.cells.of_region(region)?.1)
                    .then_some(Way::Buffer { region, past })
            }
            _ => None,
        }
    }

    /// Stores the word of a turn at this place among the values, and gives the bits that change.
    fn store(
        class: Class,
        turn: Turn,
        at: usize,
        view: &View<'_, '_>,
        shared: &mut Shared,
    ) -> Option<u32> {
        if class != Class::Image {
            return Some(exchange(
                view.region(turn.region),
                turn.offset,
                turn.bytes,
                view.arg(VALUES + at, turn.lane),
            ));
        }
        let mut hasher = FastHasher::default();
        (VALUES..VALUES + 4).for_each(|it| hasher.write_u32(view.arg(it, turn.lane)));
        let digest = (hasher.finish() >> 32) as u32;
        Some(std::mem::replace(shared.cells.digest(turn.region, turn.offset)?, digest) ^ digest)
    }

    fn in_workgroup(
        &self,
        judge: &Judge<'_>,
        turn: Turn,
        parts: &mut Parts,
    ) -> Option<(Stamp, Gap)> {
        let (floor, mut race) = (self.floors[self.unit_of(turn.lane)], None);
        for part in 0..u32::from(turn.bytes) >> self.shift {
            let index = (turn.offset >> self.shift) as usize + part as usize;
            let history = parts.histories.get_mut(index)?;
            *history = history.map(|it| if it < floor { Stamp::NONE } else { it });
            parts.quiet[index] = 0;
            race = race.or(judge.record(history, turn.stamp, turn.spares(part, self.shift)));
        }
        race
    }

    fn in_resource(judge: &Judge<'_>, turn: Turn, shared: &mut Shared) -> Option<(Stamp, Gap)> {
        let window = shared.cells.window(turn.region)?;
        let is_same = |part, shift| turn.spares(part, shift);
        (shared.cells).record(
            judge,
            window,
            (turn.offset, turn.bytes),
            turn.stamp,
            is_same,
        )
    }

    #[cold]
    fn note_race(&self, turn: Turn, old: Stamp, gap: Gap, view: &View<'_, '_>, log: &mut Log) {
        let (plan, format, unit) = (
            self.checker.plan,
            self.checker.format,
            self.unit_of(turn.lane),
        );
        let sides = [old, turn.stamp].map(|it| Side {
            touch: format.touch(it),
            invocation: format.id(it),
            writes: it.writes(),
        });
        let distance = self
            .checker
            .numbering
            .distance(sides[0].invocation, sides[1].invocation);
        if self.has_diverged[unit] && distance < Some(Reach::Device) {
            return;
        }
        let start = match plan.touch(sides[1].touch).class {
            Class::Workgroup => unit as u32 * self.batch.workgroup_bytes,
            Class::Buffer | Class::Image => 0,
        };
        log.add(Key::Race(sides.map(|it| it.touch)), 1, || Fault::Race {
            sides,
            gap,
            region: turn.region,
            offset: turn.offset.wrapping_sub(start),
            bytes: turn.bytes,
            layout: view.layout(turn.region),
        });
    }
}
