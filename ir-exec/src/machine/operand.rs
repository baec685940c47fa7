//! An argument that a kernel reads in blocks, whichever kind of register it is in.

use super::{Block, Instr, Live, Machine};

#[derive(Clone, Copy)]
pub(super) struct Operand<'m> {
    blocks: &'m [Block],
    /// It makes the number of every block 0, where one serves for all.
    mask: u32,
}

impl<'m> Operand<'m> {
    /// A uniform argument is spread over `spare`.
    #[inline(always)]
    pub(super) fn new(machine: &'m Machine, instr: &Instr, arg: usize, spare: &'m Block) -> Self {
        if !instr.is_uniform(arg) {
            let blocks = machine.lanes(instr.args[arg]).0;
            return Self { blocks, mask: !0 };
        }
        let word = machine.uniform(instr.args[arg]);
        spare.0.iter().for_each(|chunk| chunk.set([word; 8]));
        let blocks = std::slice::from_ref(spare);
        Self { blocks, mask: 0 }
    }

    #[inline(always)]
    pub(super) fn block(self, live: Live) -> &'m Block {
        &self.blocks[(live.block & self.mask) as usize]
    }
}
