//! The narrow path. When a loop goes on with few lanes in many blocks, those lanes change places
//! with idle ones so that they fill few blocks, and change back when the loop ends.

use super::{BLOCK, Code, Instr, Machine, control};

/// A loop whose lanes may move: it is left only at its end, and no lane looks at another.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    /// The varying registers that the loop uses and that hold something as an iteration starts.
    pub(crate) registers: Vec<u32>,
    /// How many vector instructions it has.
    pub(crate) cost: u32,
}

pub(super) struct State {
    /// For each loop, the iterations since it was entered.
    iterations: Box<[u32]>,
    /// The lanes that have changed places, oldest first, each with its loop.
    swaps: Vec<Swap>,
}

#[derive(Clone, Copy)]
struct Swap {
    plan: u32,
    lanes: [u32; 2],
}

/// Iterations between looks at the active lanes.
const PERIOD: u32 = 8;

impl State {
    pub(super) fn new(code: &Code) -> Self {
        let iterations = vec![0; code.loops.len()].into();
        let swaps = Vec::new();
        Self { iterations, swaps }
    }

    /// Whether any lane is out of its place, so that no shape holds.
    #[inline(always)]
    pub(super) fn has_moved(&self) -> bool {
        !self.swaps.is_empty()
    }

    /// Where the lane that is now in this place belongs.
    pub(super) fn home_of(&self, lane: u32) -> u32 {
        self.swaps
            .iter()
            .rev()
            .fold(lane, |lane, swap| match swap.lanes {
                [a, b] | [b, a] if a == lane => b,
                _ => lane,
            })
    }
}

/// As [`control::repeat`], for the loop whose plan is the second target.
pub(crate) fn repeat(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    let iterations = &mut machine.packing.iterations[instr.targets[1] as usize];
    *iterations = iterations.wrapping_add(1);
    if iterations.is_multiple_of(PERIOD) && machine.active.len > 1 {
        pack_if_it_pays(machine, instr);
    }
    control::repeat(machine, instr, pc)
}

#[inline(never)]
fn pack_if_it_pays(machine: &mut Machine, instr: &Instr) {
    let (index, blocks) = (instr.targets[1], machine.active.blocks());
    let lanes: u32 = blocks.iter().map(|live| live.bits.count_ones()).sum();
    let needed = (lanes as usize).div_ceil(BLOCK);
    if 3 * needed > 2 * blocks.len() {
        return;
    }
    // A loop is expected to go on for as long as it has run. Both sides are in rough cycles.
    let plan = &machine.code.loops[index as usize];
    let moving: u32 = blocks[needed..].iter().map(|it| it.bits.count_ones()).sum();
    let price = u64::from(moving) * (plan.registers.len() as u64 + 3) * 5;
    let saved_each = (blocks.len() - needed) as u64 * u64::from(plan.cost) * 6;
    if saved_each.saturating_mul(machine.packing.iterations[index as usize].into()) < price {
        return;
    }

    let start = machine.packing.swaps.len();
    let (kept, emptied) = machine.active.entries[..machine.active.len].split_at_mut(needed);
    let mut home = 0;
    for live in emptied {
        for lane in live.lanes() {
            while kept[home].bits == !0 {
                home += 1;
            }
            let hole = kept[home].bits.trailing_ones();
            kept[home].bits |= 1 << hole;
            let first = |block: u32| block * BLOCK as u32;
            let lanes = [
                first(kept[home].block) + hole,
                first(live.block) + lane as u32,
            ];
            machine.packing.swaps.push(Swap { plan: index, lanes });
        }
    }
    machine.active.len = needed;
    exchange(machine, instr, start, false);
}

/// Makes or undoes the swaps from `start` on, in the loop's registers and in its room.
fn exchange(machine: &mut Machine, instr: &Instr, start: usize, undo: bool) {
    if undo {
        machine.packing.swaps[start..].reverse();
    }
    let swaps = &machine.packing.swaps[start..];
    for &register in &machine.code.loops[instr.targets[1] as usize].registers {
        let register = machine.lanes(register);
        for swap in swaps {
            let [a, b] = swap.lanes.map(|lane| register.lane(lane as usize));
            a.set(b.replace(a.get()));
        }
    }
    let room = &mut machine.rooms[instr.room as usize * machine.blocks..][..machine.blocks];
    for swap in swaps {
        let [a, b] = swap.lanes.map(|lane| (lane as usize / BLOCK, lane % 32));
        let differ = (room[a.0] >> a.1 ^ room[b.0] >> b.1) & 1;
        room[a.0] ^= differ << a.1;
        room[b.0] ^= differ << b.1;
    }
}

/// The label at the end of such a loop.
pub(crate) fn rejoin(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    let plan = instr.targets[1];
    machine.packing.iterations[plan as usize] = 0;
    let swaps = &machine.packing.swaps;
    let own = swaps.iter().rev().take_while(|it| it.plan == plan).count();
    if own > 0 {
        let start = swaps.len() - own;
        control::park(machine, instr, pc);
        exchange(machine, instr, start, true);
        machine.packing.swaps.truncate(start);
    }
    control::rejoin(machine, instr, pc)
}
