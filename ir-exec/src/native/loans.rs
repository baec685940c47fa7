//! Lends a free register to a vector that lies in memory, over a few instructions that mention it.
//! Its slot always has its value too, so a branch can leave in the middle of a loan.

use std::cmp::Reverse;

use ir_core::hash::FastMap;

use super::Isa;
use super::allocate::{Allocation, Place};
use super::listing::{Class, Listing, Op, Var};
use super::spans::{Span, Spans};

/// The most instructions between two mentions in one loan.
const REACH: u32 = 32;

#[derive(Clone, Copy)]
pub(super) struct Loan {
    pub(super) var: Var,
    pub(super) register: u8,
    /// The instructions that mention it first and last.
    pub(super) first: u32,
    pub(super) last: u32,
    /// The first one sets it, and so it is stored after that one, not loaded before.
    pub(super) is_set: bool,
    mentions: u32,
}

/// The loans that would save a load, with no registers yet.
fn wanted(listing: &Listing, allocation: &Allocation) -> Vec<Loan> {
    let (mut all, mut open) = (Vec::<Loan>::new(), FastMap::<Var, usize>::default());
    // Loans before this one are closed.
    let mut closed = 0;
    let is_in_memory = |var: &Var| {
        listing.vars[var.index()].class == Class::Vector
            && matches!(allocation.places[var.index()], Place::Slot(_))
    };
    for (at, inst) in (0..).zip(&listing.body) {
        let op = inst.action.op;
        if inst.is_cold
            || op.spoils_registers()
            || matches!(op, Op::Mark(_) | Op::Jump(_) | Op::Step(_))
        {
            closed = all.len();
            continue;
        } else if allocation.is_needless(inst) {
            continue;
        }
        let new = |var, is_set| Loan {
            var,
            register: 0,
            first: at,
            last: at,
            is_set,
            mentions: 1,
        };
        for var in inst
            .action
            .reads()
            .filter(is_in_memory)
            .filter(|&it| inst.result != Some(it))
        {
            match open
                .get(&var)
                .filter(|&&it| it >= closed && at - all[it].last <= REACH)
            {
                Some(&it) => (all[it].last, all[it].mentions) = (at, all[it].mentions + 1),
                None => {
                    open.insert(var, all.len());
                    all.push(new(var, false));
                }
            }
        }
        if let Some(var) = inst.result.filter(is_in_memory) {
            open.remove(&var);
            if inst.action.reads().all(|it| it != var) {
                open.insert(var, all.len());
                all.push(new(var, true));
            }
        }
    }
    // An instruction can read from memory, so a load that serves only two saves little.
    all.retain(|it| it.mentions >= if it.is_set { 2 } else { 3 });
    all
}

pub(super) fn grant(listing: &Listing, isa: Isa, allocation: &mut Allocation) -> Vec<Loan> {
    let mut loans = wanted(listing, allocation);
    loans.sort_by_key(|it| {
        Reverse(1024 * (it.mentions - 1 + u32::from(it.is_set)) / (it.last - it.first + 4))
    });
    loans.retain_mut(|loan| {
        let start = if loan.is_set {
            Spans::writing(loan.first)
        } else {
            Spans::reading(loan.first)
        };
        let register = allocation.take_vector(
            isa,
            Span {
                start,
                end: Spans::reading(loan.last),
            },
        );
        register.map(|it| loan.register = it).is_some()
    });
    loans.sort_by_key(|it| it.first);
    loans
}
