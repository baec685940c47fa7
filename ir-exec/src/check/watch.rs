//! Follows the batches of one runner through their probes.

use std::sync::atomic::Ordering::Relaxed;

use ir_core::hash::FastSet;

use super::Checker;
use super::clock::Time;
use super::history::{History, Judge, Stamp};
use super::log::{Fault, Key};
use super::order::{Company, Id, Order, Released, Seat};
use super::plan::{Class, Probe, Reach, Semantics, Sink, SiteId, Source};
use super::sweep::Notes;
use crate::batch::Batch;
use crate::graph::{Planes, ProbeId};
use crate::machine::probe::View;
use crate::machine::regions;
use crate::watch;

pub(crate) struct Watch<'a> {
    pub(super) checker: &'a Checker<'a>,
    pub(super) batch: Batch,
    /// The ids of the batch.
    pub(super) first: Id,
    end: Id,
    /// This runner has ended all the invocations from this one to the batch's first.
    past: Id,
    /// By lane.
    pub(super) seats: Vec<Seat>,
    /// The seats that the batch started with, and room for some of them.
    everyone: Vec<Seat>,
    present: Vec<Seat>,
    pub(super) now: Time,
    /// By class. One that the shader does not write has none.
    pub(super) orders: [Option<Order>; 3],
    /// What has been released within a subgroup or a workgroup: by the address of the atomic, the
    /// reach, and the number of that subgroup or workgroup.
    pub(super) released: Released<(usize, Reach, Seat)>,
    /// The addresses at which an atomic has read something that was released, each with the unit.
    pub(super) read_places: FastSet<(usize, usize)>,
    pub(super) notes: Notes,
    /// A part of workgroup memory is two to the power of this many bytes.
    pub(super) shift: u32,
    /// By unit, for the present access: the least stamp that its workgroup may not know of.
    pub(super) floors: Vec<Stamp>,
    has_barriers: bool,
    /// Whether the shader has a barrier for subgroups alone.
    pub(super) orders_subgroups: bool,
    /// By unit: only some of it came to a barrier, so it has no order that could be judged.
    pub(super) has_diverged: Vec<bool>,
    /// By lane: where it last stored something wrong in an output.
    output_sites: Vec<Option<SiteId>>,
}

impl<'a> Checker<'a> {
    pub(crate) fn watch(&'a self, batch: Batch) -> Watch<'a> {
        let (plan, bits, stride) = (self.plan, self.numbering.unit_bits, batch.stride());
        let touches = |class| plan.touches.iter().filter(move |it| it.class == class);
        let order = |class: Class| {
            let (listens, seats) = (plan.listens[class as usize], (batch.units as usize) << bits);
            (touches(class).any(|it| it.may_write()))
                .then(|| Order::new(class, self.numbering, listens, seats))
        };
        let sizes = touches(Class::Workgroup)
            .flat_map(|it| &it.pieces)
            .map(|it| it.1);
        let shift = sizes.min().unwrap_or(4).ilog2();
        let parts = batch.units as usize * (batch.workgroup_bytes >> shift) as usize;
        let mut barriers = self.lowered.probes.iter().filter_map(|it| match *it {
            watch::Probe::Check(Probe::Barrier {
                waits_for,
                semantics,
                ..
            }) => Some([waits_for, semantics.reach]),
            _ => None,
        });
        let has_barriers = barriers.clone().next().is_some();
        let orders_subgroups = barriers.any(|it| it.contains(&Some(Reach::Subgroup)));
        Watch {
            checker: self,
            batch,
            first: 0,
            end: 0,
            past: 0,
            seats: (0..batch.lanes)
                .map(|it| (((it / stride) << bits) + it % stride) as Seat)
                .collect(),
            everyone: Vec::new(),
            present: Vec::new(),
            now: 1,
            orders: Class::ALL.map(order),
            released: Released::default(),
            read_places: FastSet::default(),
            notes: Notes {
                grown: Vec::new(),
                histories: vec![History::default(); parts],
                quiet: vec![0; parts],
            },
            shift,
            floors: vec![Stamp::NONE; batch.units as usize],
            has_barriers,
            orders_subgroups,
            has_diverged: vec![false; batch.units as usize],
            output_sites: vec![None; batch.lanes as usize],
        }
    }
}

impl<'a> Watch<'a> {
    pub(crate) fn begin(&mut self, unit: u64, view: &View<'_, '_>) {
        let (checker, bits) = (self.checker, self.checker.numbering.unit_bits);
        let (first, end) = (unit << bits, (unit + u64::from(self.batch.units)) << bits);
        self.first = self.end;
        for cell in std::mem::take(&mut self.notes.grown) {
            checker.cells.condense(cell, |history| {
                let class = checker.plan.touch(checker.format.touch(history[0])).class;
                self.judge(self.orders[class as usize].as_ref()?)
                    .condense(history)
            });
        }
        if first != self.end {
            self.past = first;
        }
        (self.first, self.end, self.now) = (first, end, 1);
        self.orders
            .iter_mut()
            .flatten()
            .for_each(|it| it.begin(first));
        if self.has_barriers {
            self.everyone.clear();
            self.everyone.extend(view.lanes().map(|it| self.seats[it]));
        }
        self.released.clear();
        self.read_places.clear();
        self.has_diverged.fill(false);
        self.output_sites.fill(None);
        self.clear_workgroups(view);
    }

    fn clear_workgroups(&mut self, view: &View<'_, '_>) {
        let (plan, memory) = (self.checker.plan, view.region(regions::WORKGROUP));
        for unit in 0..self.batch.units {
            let first = ((unit * self.batch.workgroup_bytes) >> self.shift) as usize;
            let own = first..first + (plan.planes.workgroup_bytes >> self.shift) as usize;
            self.notes.histories[own.clone()].fill(History::default());
            self.notes.quiet[own].fill(0);
            for unset in &plan.unset {
                let [origins, bits] = [Planes::ORIGINS, Planes::BITS].map(|plane| {
                    let start =
                        unit * self.batch.workgroup_bytes + plane * plan.planes.workgroup_bytes;
                    memory.elements::<u32>((start + unset.start).into(), 4, unset.words)
                });
                (0..unset.words)
                    .for_each(|word| origins.set(word, unset.first_origin.saturating_add(word)));
                (0..unset.words).for_each(|word| bits.set(word, !0));
            }
        }
    }

    pub(super) fn judge<'o>(&self, order: &'o Order) -> Judge<'o>
    where
        'a: 'o,
    {
        Judge {
            plan: self.checker.plan,
            format: self.checker.format,
            numbering: self.checker.numbering,
            order,
            ended: self.past..self.first,
            has_read_place: false,
        }
    }

    pub(super) fn id(&self, lane: usize) -> Id {
        self.first + self.seats[lane] as Id
    }

    pub(super) fn unit_of(&self, lane: usize) -> usize {
        self.seats[lane] >> self.checker.numbering.unit_bits
    }

    pub(super) fn tick(&mut self) {
        match self.now < self.checker.format.most_time() {
            true => self.now += 1,
            false => self.checker.is_out_of_time.store(true, Relaxed),
        }
    }

    pub(crate) fn probe(&mut self, id: ProbeId, probe: &Probe, view: &View<'_, '_>) {
        match *probe {
            _ if self.checker.is_out_of_time.load(Relaxed) => {}
            Probe::Touch(touch) => self.touch(touch, view),
            Probe::Barrier {
                site,
                waits_for,
                semantics,
            } => {
                self.tick();
                self.barrier(view, waits_for, semantics);
                if waits_for >= Some(Reach::Workgroup) && view.count() < self.everyone.len() {
                    self.find_divergence(id, site);
                }
            }
            Probe::Bounds { .. } | Probe::Texel { .. } => {
                self.checker.note(Key::Probe(id), view.count(), || {
                    let lane = view.lanes().next().unwrap_or(0);
                    Fault::Bounds {
                        probe: id,
                        invocation: self.id(lane),
                        args: view.args(lane),
                        bytes: view.region(view.arg(0, lane)).len(),
                        layout: view.layout(view.arg(0, lane)),
                    }
                })
            }
            Probe::Output(site) => view
                .lanes()
                .for_each(|it| self.output_sites[it] = Some(site)),
            Probe::Use { site, sink, .. } => {
                let source = |lane| {
                    self.checker
                        .plan
                        .source_of(view.arg(0, lane))
                        .map(|it| view.arg(0, lane) - it.1)
                };
                let lanes =
                    Vec::from_iter(view.lanes().map(|it| (it, self.unit_of(it), source(it))));
                for alike in lanes.chunk_by(|a, b| (a.1, a.2) == (b.1, b.2)) {
                    let lane = alike[0].0;
                    let stored = self.output_sites[lane].filter(|_| sink == Sink::Output);
                    self.note_use(
                        id,
                        stored.unwrap_or(site),
                        lane,
                        view.arg(0, lane),
                        alike.len(),
                    );
                }
            }
        }
    }

    fn note_use(&self, probe: ProbeId, site: SiteId, lane: usize, origin: u32, count: usize) {
        let plan = self.checker.plan;
        let Some((source, place)) = plan.source_of(origin) else {
            return;
        };
        // What those who missed a barrier have not stored is a part of that fault.
        let is_workgroups = || {
            plan.unset
                .iter()
                .any(|it| it.first_origin == origin - place)
        };
        if self.has_diverged[self.unit_of(lane)]
            && matches!(source, Source::Unset(_))
            && is_workgroups()
        {
            return;
        }
        self.checker
            .note(Key::Use(probe, origin - place), count, || Fault::Use {
                probe,
                site,
                invocation: self.id(lane),
                origin,
            });
    }

    fn barrier(&mut self, view: &View<'_, '_>, waits_for: Option<Reach>, semantics: Semantics) {
        let mut seats = &self.everyone;
        if view.count() < seats.len() {
            self.present.clear();
            self.present.extend(view.lanes().map(|it| self.seats[it]));
            seats = &self.present;
        }
        let everyone = &self.everyone;
        let orders = self.orders.iter_mut().zip(self.checker.plan.acquires);
        for order in orders.filter_map(|(order, acquires)| order.as_mut().filter(|_| acquires)) {
            order.barrier(&Company { seats, everyone }, waits_for, semantics, self.now);
            if waits_for >= Some(Reach::Workgroup) && order.has_clocks && order.spans_workgroups() {
                order.share_what_was_heard(seats);
            }
        }
    }

    fn find_divergence(&mut self, probe: ProbeId, site: SiteId) {
        let bits = self.checker.numbering.unit_bits;
        for seats in self.present.chunk_by(|a, b| a >> bits == b >> bits) {
            let unit = seats[0] >> bits;
            let before = |unit| self.everyone.partition_point(|it| it >> bits < unit);
            let all = &self.everyone[before(unit)..before(unit + 1)];
            // After one such barrier, the later ones of that workgroup show nothing new.
            if seats.len() == all.len() || std::mem::replace(&mut self.has_diverged[unit], true) {
                continue;
            }
            let same = all.iter().zip(seats).take_while(|(a, b)| a == b).count();
            self.checker.note(Key::Probe(probe), 1, || Fault::Barrier {
                site,
                present: self.first + seats[0] as Id,
                absent: self.first + all[same] as Id,
                counts: [seats.len(), all.len()],
            });
        }
    }
}
