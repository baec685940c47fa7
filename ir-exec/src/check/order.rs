//! What each invocation of a batch knows to have happened, as Vulkan's memory model has it.
//!
//! Knowledge comes in three layers: a workgroup's, a subgroup's, and an invocation's own. A barrier
//! that all reach only raises the *floor* of a layer, the time before which all accesses of its own
//! invocations are known. A barrier in a part of a subgroup fills a table, and all else needs clocks.

use std::ops::Range;

use ir_core::hash::FastMap;

use super::clock::{Clock, Time};
use super::plan::{Class, Reach, Semantics};
use crate::batch::{Batch, Stage};

/// An invocation's number in the run.
pub(super) type Id = u64;

/// An invocation's number in its batch: its id, less that of the batch's first.
pub(super) type Seat = usize;

/// How ids are made. Each subgroup and each unit has an aligned range of them.
#[derive(Clone, Copy)]
pub(super) struct Numbering {
    pub(super) subgroup_bits: u32,
    /// Only a compute shader has workgroups. In the others, this is the same as for a subgroup.
    pub(super) group_bits: u32,
    pub(super) unit_bits: u32,
    pub(super) bits: u32,
}

impl Numbering {
    pub(super) fn of(batch: Batch, units: u64) -> Self {
        let unit_bits = batch.stride().next_power_of_two().ilog2();
        let subgroup_bits = batch.subgroup_size.ilog2().min(unit_bits);
        Self {
            subgroup_bits,
            group_bits: match batch.stage {
                Stage::Compute { .. } => unit_bits,
                Stage::Fragment | Stage::Vertex => subgroup_bits,
            },
            unit_bits,
            bits: unit_bits + units.next_power_of_two().ilog2(),
        }
    }

    fn bits_within(self, reach: Reach) -> u32 {
        [self.subgroup_bits, self.group_bits, self.bits][reach as usize]
    }

    /// `None` if they are the same.
    #[inline]
    pub(super) fn distance(self, a: Id, b: Id) -> Option<Reach> {
        match a ^ b {
            0 => None,
            apart if apart >> self.subgroup_bits == 0 => Some(Reach::Subgroup),
            apart if apart >> self.group_bits == 0 => Some(Reach::Workgroup),
            _ => Some(Reach::Device),
        }
    }
}

#[derive(Clone, Default)]
struct Layer {
    floor: Time,
    clock: Clock,
}

/// What releases have left at the places of atomics, by class.
pub(super) type Released<K> = FastMap<K, [Clock; 3]>;

/// The order of one class of memory in one batch.
pub(super) struct Order {
    class: Class,
    numbering: Numbering,
    /// By reach: whether an atomic can pass on what has been released.
    listens: [bool; 3],
    pub(super) first: Id,
    /// The subgroups, and the workgroups.
    layers: [Vec<Layer>; 2],
    own: Vec<Clock>,
    /// By seat: its own clock at its last fence that released.
    fenced_own: Vec<Clock>,
    /// For each seat, a row with a time for each of its subgroup. It is empty until a barrier needs it.
    rows: Vec<Time>,
    /// By reach and seat: the time of the last fence that released.
    fenced: [Vec<Time>; 3],
    /// By reach and seat: what atomics have read, which a fence is yet to acquire.
    heard: [Vec<Clock>; 3],
    /// Whether any clock here knows anything.
    pub(super) has_clocks: bool,
    has_fenced: bool,
}

/// The invocations that run a barrier together.
pub(super) struct Company<'a> {
    pub(super) seats: &'a [Seat],
    /// All that the batch has.
    pub(super) everyone: &'a [Seat],
}

impl Order {
    pub(super) fn new(
        class: Class,
        numbering: Numbering,
        listens: [bool; 3],
        seats: usize,
    ) -> Self {
        let layers = |bits: u32| vec![Layer::default(); seats >> bits];
        Self {
            class,
            numbering,
            listens,
            first: 0,
            layers: [numbering.subgroup_bits, numbering.group_bits].map(layers),
            own: vec![Clock::default(); seats],
            fenced_own: vec![Clock::default(); seats],
            rows: Vec::new(),
            fenced: [(); 3].map(|()| vec![0; seats]),
            heard: [(); 3].map(|()| vec![Clock::default(); seats]),
            has_clocks: false,
            has_fenced: false,
        }
    }

    pub(super) fn begin(&mut self, first: Id) {
        self.first = first;
        self.rows.clear();
        self.layers
            .iter_mut()
            .for_each(|it| it.fill(Layer::default()));
        if std::mem::take(&mut self.has_fenced) {
            self.fenced.iter_mut().for_each(|it| it.fill(0));
        }
        if std::mem::take(&mut self.has_clocks) {
            let clocks = self
                .heard
                .iter_mut()
                .chain([&mut self.own, &mut self.fenced_own]);
            clocks.for_each(|it| it.fill(Clock::default()));
        }
    }

    /// Whether one workgroup's accesses can ever be ordered before another's.
    pub(super) fn spans_workgroups(&self) -> bool {
        self.listens[Reach::Device as usize]
    }

    #[inline]
    fn layer(&self, reach: Reach, seat: Seat) -> &Layer {
        &self.layers[reach as usize][seat >> self.numbering.bits_within(reach)]
    }

    /// Before this time, all accesses by the seat's subgroup or workgroup are ordered before it.
    #[inline]
    pub(super) fn floor(&self, reach: Reach, seat: Seat) -> Time {
        match reach {
            Reach::Subgroup => self
                .layer(reach, seat)
                .floor
                .max(self.layer(Reach::Workgroup, seat).floor),
            Reach::Workgroup => self.layer(reach, seat).floor,
            Reach::Device => 0,
        }
    }

    fn clocks(&self, seat: Seat) -> [&Clock; 3] {
        let [subgroup, group] = [Reach::Subgroup, Reach::Workgroup].map(|it| self.layer(it, seat));
        [&self.own[seat], &subgroup.clock, &group.clock]
    }

    fn row(&self, seat: Seat) -> &[Time] {
        let bits = self.numbering.subgroup_bits;
        self.rows
            .get(seat << bits..(seat + 1) << bits)
            .unwrap_or_default()
    }

    /// What the seat's row says of another invocation of its subgroup.
    #[inline]
    pub(super) fn time_in_row(&self, other: Id, seat: Seat) -> Time {
        let place = other as usize % (1 << self.numbering.subgroup_bits);
        self.row(seat).get(place).copied().unwrap_or(0)
    }

    /// What the seat's clocks say of another invocation.
    pub(super) fn time_of(&self, other: Id, seat: Seat) -> Time {
        let times = self
            .clocks(seat)
            .map(|it| it.time_of(other, self.numbering.bits));
        times.into_iter().max().unwrap_or(0)
    }

    fn placed(&self, clock: Clock, seat: Seat, bits: u32) -> Clock {
        clock.placed(self.first + seat as Id, bits, self.numbering.bits)
    }

    /// A barrier is a fence on each side of a meeting.
    pub(super) fn barrier(
        &mut self,
        company: &Company<'_>,
        waits_for: Option<Reach>,
        semantics: Semantics,
        now: Time,
    ) {
        let is_everyone = company.seats.len() == company.everyone.len();
        let meetings = [Reach::Subgroup, Reach::Workgroup]
            .into_iter()
            .filter(|&it| Some(it) <= waits_for);
        let is_simple = is_everyone && !self.has_clocks;
        if let Some(widest) = meetings.clone().next_back()
            && is_simple
            && semantics.releases(self.class, widest)
        {
            self.layers[widest as usize]
                .iter_mut()
                .for_each(|it| it.floor = now);
            // Only a wider meeting, or an atomic, could ask for the time of its fence.
            if semantics.reach > Some(widest) {
                self.fence(company, semantics, now);
            }
            return;
        }
        self.fence(company, semantics, now);
        if !self.has_fenced {
            return;
        }
        for reach in meetings {
            let bits = self.numbering.bits_within(reach);
            for seats in company.seats.chunk_by(|a, b| a >> bits == b >> bits) {
                let start = seats[0] >> bits << bits;
                self.meet(reach, start..start + (1 << bits), seats, company.everyone);
            }
        }
    }

    fn fence(&mut self, company: &Company<'_>, semantics: Semantics, now: Time) {
        for reach in Reach::ALL {
            if self.has_clocks && semantics.acquires(self.class, reach) {
                for &seat in company.seats {
                    self.own[seat].learn(&std::mem::take(&mut self.heard[reach as usize][seat]));
                }
            }
            if semantics.releases(self.class, reach) {
                let fenced = &mut self.fenced[reach as usize];
                if company.seats.len() == company.everyone.len() {
                    fenced.fill(now);
                } else {
                    company.seats.iter().for_each(|&seat| fenced[seat] = now);
                }
                self.has_fenced = true;
            }
        }
        if self.has_clocks && semantics.releases(self.class, Reach::Subgroup) {
            for &seat in company.seats {
                self.fenced_own[seat] = self.own[seat].clone();
            }
        }
    }

    /// These seats of one subgroup or workgroup learn what any of them has released.
    fn meet(&mut self, reach: Reach, span: Range<Seat>, seats: &[Seat], everyone: &[Seat]) {
        let (bits, fenced) = (
            self.numbering.bits_within(reach),
            &self.fenced[reach as usize],
        );
        let before = |end| everyone.partition_point(|&it| it < end);
        let is_whole = seats.len() == before(span.end) - before(span.start);
        let mut floor = self.floor(reach, span.start);
        if is_whole {
            floor = floor.max(seats.iter().map(|&it| fenced[it]).min().unwrap_or(0));
        }
        // An invocation passes on its subgroup's accesses too, as far as it knows of them.
        let (mut times, mut news) = (vec![0; span.len()], Clock::default());
        let (subgroup_bits, mut last_subgroup) = (self.numbering.subgroup_bits, None);
        for &seat in seats.iter().filter(|&&it| fenced[it] > 0) {
            let (start, time) = (
                (seat >> subgroup_bits << subgroup_bits) - span.start,
                fenced[seat],
            );
            times[seat - span.start] = time.max(times[seat - span.start]);
            for (known, &in_row) in times[start..].iter_mut().zip(self.row(seat)) {
                *known = in_row.min(time).max(*known);
            }
            if self.has_clocks {
                news.learn(&self.fenced_own[seat]);
            }
            if reach == Reach::Workgroup && last_subgroup.replace(start) != Some(start) {
                let layer = self.layer(Reach::Subgroup, seat);
                news.learn(&layer.clock);
                for known in &mut times[start..][..1 << subgroup_bits] {
                    *known = layer.floor.min(time).max(*known);
                }
            }
        }
        if reach == Reach::Subgroup && !is_whole {
            self.rows.resize(self.own.len() << bits, 0);
            for &seat in seats {
                let row = self.rows[seat << bits..].iter_mut().zip(&times);
                row.for_each(|(known, &time)| *known = time.max(*known));
            }
        } else if times.iter().any(|&it| it > floor) {
            news.learn(&self.placed(Clock::of_times(&times), span.start, bits));
        }
        self.has_clocks |= !news.is_empty();
        if is_whole {
            let layer = &mut self.layers[reach as usize][span.start >> bits];
            layer.floor = floor;
            layer.clock.learn(&news);
        } else if !news.is_empty() {
            for &seat in seats {
                self.own[seat].learn(&news);
                self.fenced_own[seat].learn(&news);
            }
        }
    }

    /// Lets a fence after a barrier acquire what any invocation there had read before it.
    pub(super) fn share_what_was_heard(&mut self, seats: &[Seat]) {
        let (bits, heard) = (
            self.numbering.group_bits,
            &mut self.heard[Reach::Device as usize],
        );
        for seats in seats.chunk_by(|a, b| a >> bits == b >> bits) {
            let mut all = Clock::default();
            seats.iter().for_each(|&seat| all.learn(&heard[seat]));
            if !all.is_empty() {
                seats.iter().for_each(|&seat| heard[seat] = all.clone());
            }
        }
    }

    /// An atomic has read what was released within this reach.
    pub(super) fn hear(
        &mut self,
        seat: Seat,
        reach: Reach,
        released: &Clock,
        semantics: Semantics,
    ) {
        if !released.is_empty() {
            self.has_clocks = true;
            match semantics.acquires(self.class, reach) {
                true => self.own[seat].learn(released),
                false => self.heard[reach as usize][seat].learn(released),
            }
        }
    }

    /// Whether [`Self::tell`] can give anything, for any seat.
    pub(super) fn may_tell(&self, semantics: Semantics) -> bool {
        self.listens.contains(&true)
            && (self.has_fenced || semantics.releases(self.class, Reach::Subgroup))
    }

    /// What an atomic write at the time `now` releases within this reach, if that is news to any.
    pub(super) fn tell(
        &self,
        seat: Seat,
        reach: Reach,
        semantics: Semantics,
        now: Time,
    ) -> Option<Clock> {
        let (time, own) = match semantics.releases(self.class, reach) {
            true => (now + 1, &self.own[seat]),
            false => (self.fenced[reach as usize][seat], &self.fenced_own[seat]),
        };
        let is_news = time > self.floor(reach, seat) || time > 0 && self.has_clocks;
        (self.listens[reach as usize] && is_news).then_some(())?;
        let (mut clock, mut bits) = (Clock::even(time), 0);
        for wider in [Reach::Subgroup, Reach::Workgroup] {
            let wider_bits = self.numbering.bits_within(wider);
            clock = clock.placed(seat as Id, bits, wider_bits);
            clock.learn(&Clock::even(self.floor(wider, seat).min(time)));
            if wider == Reach::Subgroup && !self.rows.is_empty() {
                clock.learn(&Clock::of_times(&Vec::from_iter(
                    self.row(seat).iter().map(|&it| it.min(time)),
                )));
            }
            bits = wider_bits;
        }
        clock = self.placed(clock, seat, bits);
        let [_, subgroup, group] = self.clocks(seat);
        [own, subgroup, group]
            .into_iter()
            .for_each(|it| clock.learn(it));
        Some(clock)
    }
}
