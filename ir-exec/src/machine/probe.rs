//! Probes, by which a run shows some of its lanes to a watcher.

use super::raw::{Isa, Vectorized, cells};
use super::{BLOCK, Instr, Live, Machine, Region, Register};
use crate::ImageLayout;
use crate::graph::{Op, ProbeId};

/// Follows the batches of one runner.
pub(crate) trait Watcher {
    /// A batch starts with this unit. The view has its lanes, and no arguments.
    fn begin(&mut self, first: u64, view: &View<'_, '_>);

    /// Some lanes have come to a probe, and its condition holds in them.
    fn probe(&mut self, id: ProbeId, view: &View<'_, '_>);
}

/// Some lanes, and a probe's arguments in them.
pub(crate) struct View<'m, 'a> {
    machine: &'m Machine<'a>,
    args: &'m [Register],
    blocks: &'m [Live],
}

impl<'a> View<'_, 'a> {
    /// The lanes, by their numbers in the batch, in order.
    #[inline]
    pub(crate) fn lanes(&self) -> impl Iterator<Item = usize> {
        (self.blocks.iter())
            .flat_map(|live| live.lanes().map(|it| live.block as usize * BLOCK + it))
    }

    /// For each block that has any: the number of its first lane, and a bit for each of them.
    #[inline]
    pub(crate) fn blocks(&self) -> impl Iterator<Item = (usize, u32)> + Clone {
        (self.blocks.iter()).map(|it| (it.block as usize * BLOCK, it.bits))
    }

    pub(crate) fn count(&self) -> usize {
        let count = |it: &Live| it.bits.count_ones() as usize;
        self.blocks.iter().map(count).sum()
    }

    /// An argument after the condition, in one lane.
    #[inline]
    pub(crate) fn arg(&self, at: usize, lane: usize) -> u32 {
        match self.args[at] {
            Register::Uniform(number) => self.machine.uniform(number),
            Register::Varying(number) => self.machine.lanes(number).lane(lane).get(),
        }
    }

    /// An argument in the block that starts at this lane.
    #[inline]
    pub(crate) fn block(&self, at: usize, first: usize) -> [u32; BLOCK] {
        match self.args[at] {
            Register::Uniform(number) => [self.machine.uniform(number); BLOCK],
            Register::Varying(number) => {
                let cells = cells(&self.machine.lanes(number).0[first / BLOCK]);
                std::array::from_fn(|lane| cells[lane].get())
            }
        }
    }

    /// An argument, if it is known to be the same in all lanes.
    pub(crate) fn uniform(&self, at: usize) -> Option<u32> {
        matches!(self.args[at], Register::Uniform(_)).then(|| self.arg(at, 0))
    }

    pub(crate) fn args(&self, lane: usize) -> Vec<u32> {
        (0..self.args.len()).map(|at| self.arg(at, lane)).collect()
    }

    pub(crate) fn region(&self, number: u32) -> Region<'a> {
        self.machine.region(number)
    }

    pub(crate) fn layout(&self, region: u32) -> Option<ImageLayout> {
        self.machine.resources.get(region as usize)?.layout
    }
}

impl Machine<'_> {
    /// Tells the watcher, if there is one, that the active lanes start a batch.
    pub(super) fn show_start(&mut self, first: u64) {
        if let Some(mut watcher) = self.watcher.take() {
            let view = View {
                machine: self,
                args: &[],
                blocks: self.active.blocks(),
            };
            watcher.begin(first, &view);
            self.watcher = Some(watcher);
        }
    }
}

/// Its first target is the place of its other arguments in [`super::Code::probed`].
pub(crate) struct Probe;

impl Vectorized for Probe {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        if instr.is_uniform(0) {
            if machine.uniform(instr.args[0]) != 0 {
                show(machine, instr, false);
            }
            return pc + 1;
        }
        let (mut taken, mut count) = (std::mem::take(&mut machine.taken.entries), 0);
        let conditions = machine.lanes(instr.args[0]).0;
        for &Live { block, bits } in machine.active.blocks() {
            let mut holds = 0;
            for (at, chunk) in conditions[block as usize].0.iter().enumerate() {
                holds |= I::signs(chunk.get()) << (8 * at);
            }
            let bits = holds & bits;
            taken[count] = Live { block, bits };
            count += usize::from(bits != 0);
        }
        (machine.taken.entries, machine.taken.len) = (taken, count);
        if count > 0 {
            show(machine, instr, true);
        }
        pc + 1
    }
}

#[inline(never)]
fn show(machine: &mut Machine, instr: &Instr, only_taken: bool) {
    if let (Op::Probe(id), Some(mut watcher)) = (instr.op, machine.watcher.take()) {
        let lanes = if only_taken {
            &machine.taken
        } else {
            &machine.active
        };
        let view = View {
            machine,
            args: &machine.code.probed[instr.targets[0] as usize],
            blocks: lanes.blocks(),
        };
        watcher.probe(id, &view);
        machine.watcher = Some(watcher);
    }
}
