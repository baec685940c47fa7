//! Jumps and labels. No instruction but a label's ever runs with no lane active.

use std::marker::PhantomData;

use super::arithmetic::Expr;
use super::raw::{Isa, Vectorized};
use super::{BLOCK, Instr, Live, Machine, STOP};
use crate::alu::Function;

pub(crate) fn goto(_: &mut Machine, instr: &Instr, _: usize) -> usize {
    instr.targets[0] as usize
}

/// Goes to the first target if a comparison of uniform words equals `when`, or else the second.
pub(crate) fn branch<F: Function>(machine: &mut Machine, instr: &Instr, _: usize) -> usize {
    let (a, b) = (
        machine.uniform(instr.args[0]),
        machine.uniform(instr.args[1]),
    );
    if (F::apply(a, b, 0, 0) != 0) == instr.when {
        // A real branch is predicted. A conditional move would hold up all that follows.
        std::hint::cold_path();
        return instr.targets[0] as usize;
    }
    instr.targets[1] as usize
}

/// Sends the lanes whose condition equals `when` to wait in the room. Goes on at the next
/// instruction if some went and some stay, at the first target if all went, or else the second.
pub(crate) struct Split<E>(PhantomData<E>);

impl<E: Expr> Vectorized for Split<E> {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let mut taken = std::mem::take(&mut machine.taken.entries);
        let (bound, flip) = (
            E::bind(machine, instr),
            u32::from(!instr.when).wrapping_neg(),
        );
        let mut count = 0;
        for &Live { block, bits } in machine.active.blocks() {
            let mut holds = 0;
            for chunk in 0..4 {
                holds |= I::signs(E::eval::<I>(bound, block as usize, chunk)) << (8 * chunk);
            }
            let bits = (holds ^ flip) & bits;
            taken[count] = Live { block, bits };
            count += usize::from(bits != 0);
        }
        (machine.taken.entries, machine.taken.len) = (taken, count);
        if count == 0 {
            return instr.targets[1] as usize;
        }
        part(machine, instr, pc)
    }
}

/// Moves the taken lanes from the active ones to the room.
#[inline(never)]
fn part(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    let room = &mut machine.rooms[instr.room as usize * machine.blocks..][..machine.blocks];
    machine.occupied[instr.room as usize] = true;
    // No lane is both active and in a room, except in the one that is never emptied.
    if instr.room == 0 {
        room.fill(0);
    }
    machine.taken.add_to(room);
    let (entries, mut count) = (&mut machine.active.entries[..machine.active.len], 0);
    for index in 0..entries.len() {
        let Live { block, bits } = entries[index];
        let bits = bits & !room[block as usize];
        entries[count] = Live { block, bits };
        count += usize::from(bits != 0);
    }
    machine.active.len = count;
    if count == 0 {
        instr.targets[0] as usize
    } else {
        pc + 1
    }
}

pub(crate) fn skip_if_idle(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    if machine.active.len == 0 {
        instr.targets[0] as usize
    } else {
        pc + 1
    }
}

/// Sends all active lanes to wait in the room.
pub(crate) fn park(machine: &mut Machine, instr: &Instr, _: usize) -> usize {
    let room = &mut machine.rooms[instr.room as usize * machine.blocks..][..machine.blocks];
    machine.active.add_to(room);
    machine.occupied[instr.room as usize] = true;
    machine.active.len = 0;
    instr.targets[0] as usize
}

/// A label: wakes the lanes in the room, and goes to the first target if none is active then.
pub(crate) fn rejoin(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    if std::mem::take(&mut machine.occupied[instr.room as usize]) {
        let room = &mut machine.rooms[instr.room as usize * machine.blocks..][..machine.blocks];
        machine.active.add_to(room);
        machine.active.assign(room.iter_mut().map(std::mem::take));
    }
    skip_if_idle(machine, instr, pc)
}

/// Goes back to the start of a loop, or pauses if the allowance of steps is used up.
#[inline(always)]
pub(crate) fn repeat(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    let (start, blocks) = (instr.targets[0] as usize, machine.active.blocks());
    let effort = &mut machine.effort;
    effort.steps += 1;
    effort.work += (blocks.len() * (pc + 1 - start)) as u64;
    effort.lanes += match blocks {
        [only] => only.bits.count_ones().into(),
        [a, b] => (a.bits.count_ones() + b.bits.count_ones()).into(),
        _ => (blocks.len() * BLOCK) as u64,
    };
    if effort.steps > machine.allowance {
        std::hint::cold_path();
        machine.paused = Some(pc);
        return STOP as usize;
    }
    start
}

/// Copies a value in just the lanes that took the last split, if `when`, or else the active ones.
pub(crate) struct Pass<E>(PhantomData<E>);

impl<E: Expr> Vectorized for Pass<E> {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let (bound, results) = (E::bind(machine, instr), machine.lanes(instr.results[0]).0);
        let mask = if instr.when {
            &machine.taken
        } else {
            &machine.active
        };
        for &Live { block, bits } in mask.blocks() {
            let block = block as usize;
            for (chunk, old) in results[block].0.iter().enumerate() {
                let new = E::eval::<I>(bound, block, chunk);
                old.set(I::blend(bits, chunk, new, old.get()));
            }
        }
        pc + 1
    }
}
