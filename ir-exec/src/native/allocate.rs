//! Gives each variable one register, or else one slot, for its whole span. Those that are used
//! most often for their length choose first. Then `loans` fills the gaps.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::Isa;
use super::frame::{Frame, Layout, Slot};
use super::listing::{Class, Home, Inst, Listing, Op, Var};
use super::loans::{self, Loan};
use super::spans::{Span, Spans};
use super::vector_ops::{Traits, VectorOp};

/// How many times a loop is taken to repeat, and the depth past which loops count no more.
const REPEATS: f32 = 6.0;
const DEEPEST: i32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Register(u8),
    Slot(Slot),
    Repeated(Slot),
    Immediate(u64),
}

/// The numbers of the pinned variables' registers: `rbx`, `rbp` and `r15`.
const PINNED: [u8; Var::PINNED] = [3, 5, 15];

/// The registers that variables may have. The encoder keeps the others for itself.
fn registers(class: Class, isa: Isa) -> std::ops::Range<u8> {
    match (class, isa) {
        (Class::Scalar, _) => 6..14,
        (Class::Vector, Isa::Avx512) => 3..32,
        (Class::Vector, Isa::Avx2) => 3..16,
        (Class::Mask, _) => 1..7,
    }
}

const CLASSES: [Class; 3] = [Class::Scalar, Class::Vector, Class::Mask];

pub(super) struct Allocation {
    pub(super) places: Vec<Place>,
    /// In the order of their first instructions.
    pub(super) loans: Vec<Loan>,
    /// For each class and register: the end of each span that has it, by its start.
    taken: [[BTreeMap<u32, u32>; 32]; 3],
}

impl Allocation {
    /// The registers that hold something all through an instruction of the body.
    pub(super) fn kept_across(&self, inst: u32) -> impl Iterator<Item = (Class, u8)> {
        let moment = Span {
            start: Spans::reading(inst),
            end: Spans::writing(inst),
        };
        let all = CLASSES
            .into_iter()
            .flat_map(|class| (0..32).map(move |register| (class, register)));
        all.filter(move |&(class, register)| !self.is_free(class, register, moment))
    }

    /// Takes any vector register that is free for the span.
    pub(super) fn take_vector(&mut self, isa: Isa, span: Span) -> Option<u8> {
        let register =
            registers(Class::Vector, isa).find(|&it| self.is_free(Class::Vector, it, span))?;
        self.taken[Class::Vector as usize][usize::from(register)].insert(span.start, span.end);
        Some(register)
    }

    /// Whether the instruction would move a vector to where it is.
    pub(super) fn is_needless(&self, inst: &Inst) -> bool {
        inst.passed()
            .is_some_and(|(var, slot)| self.places[var.index()] == Place::Slot(slot))
    }

    fn is_free(&self, class: Class, register: u8, span: Span) -> bool {
        let before = self.taken[class as usize][usize::from(register)]
            .range(..=span.end)
            .next_back();
        before.is_none_or(|(_, &end)| end < span.start)
    }
}

/// How much each variable would gain from a register, and whose register it would like.
struct Wishes {
    gains: Vec<f32>,
    partners: Vec<[Option<Var>; 2]>,
    /// For each instruction: how often the registers are spoiled before it.
    spoilings: Vec<f64>,
    /// For a vector that can lie where a call takes or gives it: that slot.
    passed: Vec<Option<Slot>>,
}

impl Wishes {
    fn of(listing: &Listing, spans: &Spans) -> Self {
        let count = listing.vars.len();
        let mut wishes = Self {
            gains: vec![0.0; count],
            partners: vec![[None; 2]; count],
            spoilings: vec![0.0],
            passed: vec![None; count],
        };
        let (mut depth, mut spoilings) = (0, 0.0);
        let spoilers = Vec::from_iter(
            (0..)
                .zip(&listing.body)
                .filter(|it| it.1.action.op.spoils_registers())
                .map(|it| Spans::reading(it.0)),
        );
        let is_quiet = |span: Span| {
            spoilers
                .get(spoilers.partition_point(|&it| it < span.start))
                .is_none_or(|&it| it > span.end)
        };
        for inst in &listing.body {
            let (op, args) = (inst.action.op, inst.action.args);
            depth += i32::from(op == Op::LoopStart) - i32::from(op == Op::LoopEnd);
            let often = REPEATS.powi(depth.min(DEEPEST)) * if inst.is_cold { 1e-3 } else { 1.0 };
            inst.action
                .reads()
                .for_each(|var| wishes.gains[var.index()] += often);
            if let Some((var, slot)) = inst.passed()
                && listing.vars[var.index()].home == Home::None
                && wishes.passed[var.index()].is_none()
                && spans.of_var(var).is_some_and(is_quiet)
            {
                // It must be in memory once anyway.
                wishes.passed[var.index()] = Some(slot);
                wishes.gains[var.index()] -= 3.0 * often;
            }
            spoilings += f64::from(often) * f64::from(op.spoils_registers());
            wishes.spoilings.push(spoilings);
            let Some(result) = inst.result else { continue };
            // A held variable needs no store to stay in memory, and one load to leave it.
            wishes.gains[result.index()] += if listing.vars[result.index()].is_held {
                -often
            } else {
                2.0 * often
            };
            let partner = match op {
                Op::Vector(VectorOp::Fma | VectorOp::FmaDouble) => args[2],
                Op::Vector(op) => args[0].filter(|_| op.has(Traits::TIED)),
                Op::Copy | Op::Scalar(..) => args[0],
                _ => None,
            };
            if let Some(partner) = partner {
                (
                    wishes.partners[result.index()][0],
                    wishes.partners[partner.index()][1],
                ) = (Some(partner), Some(result));
            }
        }
        wishes
    }

    /// Less what saving and restoring the register would cost.
    fn gain(&self, var: Var, span: Span) -> f32 {
        let spoilings =
            self.spoilings[span.end as usize / 2] - self.spoilings[span.start as usize / 2];
        self.gains[var.index()] - 3.0 * spoilings as f32
    }
}

/// Slots for what finds no register are taken in `frame`.
pub(super) fn allocate(
    listing: &Listing,
    isa: Isa,
    layout: &mut Layout,
    frame: Frame,
) -> Allocation {
    let spans = Spans::of(listing);
    let wishes = Wishes::of(listing, &spans);
    let place = |home: Home| match home {
        Home::None => None,
        Home::Immediate(value) => Some(Place::Immediate(value)),
        Home::Slot(slot) => Some(Place::Slot(slot)),
        Home::Repeated(slot) => Some(Place::Repeated(slot)),
    };
    let mut places = Vec::from_iter(listing.vars.iter().map(|it| place(it.home)));
    places
        .iter_mut()
        .zip(PINNED)
        .for_each(|(place, register)| *place = Some(Place::Register(register)));
    let vars = (0..listing.vars.len() as u32)
        .map(Var)
        .filter(|it| places[it.index()].is_none() || listing.vars[it.index()].is_held);
    let mut wanting = Vec::from_iter(vars.filter_map(|var| Some((var, spans.of_var(var)?))));
    let priority = |&(var, span): &(Var, Span)| {
        let share = if listing.vars[var.index()].is_held {
            0.5
        } else {
            1.0
        };
        (share * wishes.gain(var, span)).max(0.0) / (span.end - span.start + 16) as f32
    };
    // The bits of floats that are not negative are in their order.
    wanting.sort_by_cached_key(|it| Reverse(priority(it).to_bits()));
    let mut allocation = Allocation {
        places: Vec::new(),
        loans: Vec::new(),
        taken: Default::default(),
    };
    for &(var, span) in wanting.iter().filter(|it| priority(it) > 0.0) {
        let (class, all) = (
            listing.vars[var.index()].class,
            registers(listing.vars[var.index()].class, isa),
        );
        let liked = wishes.partners[var.index()]
            .into_iter()
            .flatten()
            .filter_map(|it| match places[it.index()] {
                Some(Place::Register(register)) if all.contains(&register) => Some(register),
                _ => None,
            });
        if let Some(register) = liked
            .chain(all.clone())
            .find(|&it| allocation.is_free(class, it, span))
        {
            allocation.taken[class as usize][usize::from(register)].insert(span.start, span.end);
            places[var.index()] = Some(Place::Register(register));
        }
    }
    for (place, passed) in places.iter_mut().zip(&wishes.passed) {
        *place = place.or(passed.map(Place::Slot));
    }
    wanting.retain(|it| places[it.0.index()].is_none());
    wanting.sort_by_key(|it| it.1.start);
    // The slots of each size, by the end of the last span that has each.
    let mut slots = [BinaryHeap::new(), BinaryHeap::new()];
    for (var, span) in wanting {
        let is_vector = listing.vars[var.index()].class == Class::Vector;
        let slots = &mut slots[usize::from(is_vector)];
        let offset = match slots.peek() {
            Some(&Reverse((end, offset))) if end < span.start => {
                slots.pop().map_or(offset, |_| offset)
            }
            _ => {
                layout
                    .slot(frame, if is_vector { isa.vector_bytes() } else { 8 })
                    .offset
            }
        };
        slots.push(Reverse((span.end, offset)));
        places[var.index()] = Some(Place::Slot(Slot { frame, offset }));
    }
    // What is left is never mentioned.
    allocation.places = places
        .into_iter()
        .map(|it| it.unwrap_or(Place::Immediate(0)))
        .collect();
    allocation.loans = loans::grant(listing, isa, &mut allocation);
    allocation
}
