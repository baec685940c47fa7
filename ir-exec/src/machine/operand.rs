//! An argument that a kernel reads in blocks, whichever kind of register it is in.

use super::{Block, Instr, Live, Machine};

pub(super) struct Operand<'m> {
    varying: Option<&'m [Block]>,
    /// A uniform argument in every lane.
    spread: Block,
}

impl<'m> Operand<'m> {
    #[inline(always)]
    pub(super) fn new(machine: &'m Machine, instr: &Instr, arg: usize) -> Self {
        let (varying, word) = match instr.is_uniform(arg) {
            true => (None, machine.uniform(instr.args[arg])),
            false => (Some(machine.lanes(instr.args[arg]).0), 0),
        };
        let chunk = || [word; 8].into();
        let spread = Block([chunk(), chunk(), chunk(), chunk()]);
        Self { varying, spread }
    }

    #[inline(always)]
    pub(super) fn block(&self, live: Live) -> &Block {
        match self.varying {
            Some(blocks) => &blocks[live.block as usize],
            None => &self.spread,
        }
    }
}
