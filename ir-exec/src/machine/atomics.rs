//! Atomic operations. Lanes take their turns in order. Their values are in varying registers.

use std::marker::PhantomData;

use super::address::{Address, Form, Transfer};
use super::raw::{Atomic, Direct, Elements, Isa};
use super::{BLOCK, Block, Build, Instr, Kernel, Live, Machine};
use crate::alu::Alu;
use crate::graph::{Op, Update};

/// The kernel for an address of this form, or else a uniform one.
pub(crate) fn kernel(form: Option<Form>, bytes: u8, build: Build) -> Kernel {
    fn of<T: Atomic>(form: Option<Form>, build: Build) -> Kernel {
        match form {
            Some(form) => form.kernel::<Scattered<T>>().built(build),
            None => Kernel::plain(at_one_address::<T>),
        }
    }
    match bytes {
        2 => of::<u16>(form, build),
        4 => of::<u32>(form, build),
        _ => of::<u64>(form, build),
    }
}

/// Compiles `$body` once for each common update, so that no lane has to ask which it is. It is a
/// constant there, since a closure would keep a variable in memory.
macro_rules! for_update {
    ($instr:expr, |$update:ident| $body:expr) => {
        for_update!($instr, $update, $body; Keep Replace ReplaceIfEqual
            Combine(IAdd) Combine(And) Combine(Or) Combine(Xor) Combine(UMin) Combine(UMax)
            Combine(SMin) Combine(SMax) Combine(FAdd) CombineHalves(FAdd))
    };
    ($instr:expr, $update:ident, $body:expr; $($kind:ident $(($alu:ident))?)*) => {
        match $instr.op {
            $(Op::Atomic(_, Update::$kind $((Alu::$alu))?) => {
                #[allow(non_upper_case_globals)]
                const $update: Update = Update::$kind $((Alu::$alu))?;
                $body
            })*
            Op::Atomic(_, $update) => $body,
            _ => unreachable!("the instruction is an atomic"),
        }
    };
}

/// A loop over a block's live lanes, which is unrolled where all are.
macro_rules! for_lanes {
    ($lane:ident in $live:expr, $body:block) => {
        match $live.bits {
            u32::MAX => for $lane in 0..BLOCK $body,
            _ => for $lane in $live.lanes() $body,
        }
    };
}

/// What a lane puts in place of `old`. Only an exchange that compares has a second value.
#[inline(always)]
fn updated<T>(update: Update, old: u64, [value, expected]: [u64; 2]) -> u64 {
    let narrow = |alu: Alu, a: u64, b: u64| u64::from(alu.narrow()(a as u32, b as u32, 0, 0));
    match update {
        Update::Keep => old,
        Update::Replace => value,
        Update::ReplaceIfEqual if old == expected => value,
        Update::ReplaceIfEqual => old,
        Update::Combine(alu) if size_of::<T>() == 8 => alu.wide()(old, value, 0, 0),
        Update::Combine(alu) => narrow(alu, old, value),
        Update::CombineHalves(alu) => {
            let (a, b) = (
                narrow(Alu::FromHalf, old, 0),
                narrow(Alu::FromHalf, value, 0),
            );
            narrow(Alu::ToHalf, narrow(alu, a, b), 0)
        }
    }
}

#[inline(always)]
fn direct(update: Update, value: u64) -> Option<Direct> {
    match update {
        Update::Replace => Some(Direct::Swap(value)),
        Update::Combine(Alu::IAdd) => Some(Direct::Add(value)),
        Update::Combine(Alu::And) => Some(Direct::And(value)),
        Update::Combine(Alu::Or) => Some(Direct::Or(value)),
        Update::Combine(Alu::Xor) => Some(Direct::Xor(value)),
        _ => None,
    }
}

/// One block of the registers of an instruction on `T`s.
struct Turns<'m, T> {
    values: [&'m Block; 4],
    results: [&'m Block; 2],
    width: PhantomData<T>,
}

impl<'m, T> Turns<'m, T> {
    const WORDS: usize = size_of::<T>().div_ceil(4);

    /// The number of a register that the instruction does not have is 0, which is safe to read.
    #[inline(always)]
    fn new(machine: &'m Machine, instr: &Instr, live: Live) -> Self {
        let block = |number| &machine.lanes(number).0[live.block as usize];
        let value = |at: usize| block(instr.args[3 + at % (2 * Self::WORDS)]);
        Self {
            values: [value(0), value(1), value(2), value(3)],
            results: [
                block(instr.results[0]),
                block(instr.results[Self::WORDS - 1]),
            ],
            width: PhantomData,
        }
    }

    #[inline(always)]
    fn values(&self, lane: usize) -> [u64; 2] {
        let word = |at: usize| u64::from(self.values[at].lane(lane).get());
        match Self::WORDS {
            1 => [word(0), word(1)],
            _ => [word(1) << 32 | word(0), word(3) << 32 | word(2)],
        }
    }

    #[inline(always)]
    fn set_result(&self, lane: usize, old: u64) {
        self.results[0].lane(lane).set(old as u32);
        if Self::WORDS == 2 {
            self.results[1].lane(lane).set((old >> 32) as u32);
        }
    }
}

struct Scattered<T>(PhantomData<T>);

impl<T: Atomic> Transfer for Scattered<T> {
    #[inline(always)]
    fn run<'b, I: Isa>(
        machine: &Machine,
        instr: &Instr,
        address: Address,
        blocks: impl Iterator<Item = (Live, &'b Block)>,
    ) {
        let elements = address.elements::<T>(0);
        for (live, indexes) in blocks {
            let turns = Turns::new(machine, instr, live);
            if address.is_own {
                update_own(instr, elements, live, indexes, &turns);
                continue;
            }
            // A locked instruction lets no later one start, so their cache misses would not overlap.
            if !matches!(instr.op, Op::Atomic(_, Update::Keep)) {
                for_lanes!(lane in live, {
                    elements.expect_write::<I>(indexes.lane(lane).get());
                });
            }
            update_shared(instr, elements, live, indexes, &turns);
        }
    }
}

/// In memory that no other thread can reach.
#[inline(never)]
fn update_own<T: Atomic>(
    instr: &Instr,
    elements: Elements<T>,
    live: Live,
    indexes: &Block,
    turns: &Turns<T>,
) {
    for_update!(instr, |update| for_lanes!(lane in live, {
        let (index, mut old) = (indexes.lane(lane).get(), 0);
        if elements.can_read(index) & elements.can_write(index) {
            old = elements.get(index).into();
            let new = updated::<T>(update, old, turns.values(lane));
            elements.set(index, T::truncate(new));
        }
        turns.set_result(lane, old);
    }));
}

#[inline(never)]
fn update_shared<T: Atomic>(
    instr: &Instr,
    elements: Elements<T>,
    live: Live,
    indexes: &Block,
    turns: &Turns<T>,
) {
    for_update!(instr, |update| for lane in live.lanes() {
        let (index, values) = (indexes.lane(lane).get(), turns.values(lane));
        let new = move |old| updated::<T>(update, old, values);
        turns.set_result(
            lane,
            T::update(elements, index, direct(update, values[0]), new),
        );
    });
}

/// The processor runs one atomic for all the lanes, and their results follow from what it found.
fn at_one_address<T: Atomic>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    let (element, blocks) = (
        Address::uniform(machine, instr).elements::<T>(0),
        machine.active.blocks(),
    );
    let turns = |live| Turns::<T>::new(machine, instr, live);
    for_update!(instr, |update| {
        let after_all = |mut value| {
            for &live in blocks {
                let turns = turns(live);
                for_lanes!(lane in live, {
                    value = updated::<T>(update, value, turns.values(lane));
                });
            }
            value
        };
        // Where the lanes' values can be combined first, another thread has less time to come between.
        let mut old = match identity::<T>(update).map(after_all) {
            Some(total) => {
                let new = |old| updated::<T>(update, old, [total, 0]);
                T::update(element, 0, direct(update, total), new)
            }
            None => T::update(element, 0, None, after_all),
        };
        for &live in blocks {
            let turns = turns(live);
            for lane in live.lanes() {
                let new = updated::<T>(update, old, turns.values(lane));
                turns.set_result(lane, old);
                old = if element.can_write(0) { new } else { old };
            }
        }
    });
    pc + 1
}

/// The value that changes nothing, for an associative update.
#[inline(always)]
fn identity<T>(update: Update) -> Option<u64> {
    let ones = u64::MAX >> (64 - 8 * size_of::<T>());
    match update {
        Update::Combine(Alu::IAdd | Alu::Or | Alu::Xor | Alu::UMax) => Some(0),
        Update::Combine(Alu::And | Alu::UMin) => Some(ones),
        Update::Combine(Alu::SMin) => Some(ones >> 1),
        Update::Combine(Alu::SMax) => Some(ones ^ ones >> 1),
        _ => None,
    }
}
