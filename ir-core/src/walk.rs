//! Walks over nested blocks. They follow the module's own links, so depth costs no stack.

use crate::{Block, Construct, Inst, Module};

/// One step of a walk, in the order of the IR's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// A block begins.
    Enter(Block),
    /// An instruction. A construct's blocks come next.
    Inst(Inst),
    /// A block ends.
    Leave(Block),
    /// A construct ends, after its last block.
    End(Construct),
}

impl Module {
    /// The step after `step`, or `None` after a function's end.
    ///
    /// Nothing is borrowed between steps, so a pass can edit as it goes: take the next step
    /// before removing the current instruction.
    #[inline(always)]
    pub fn next_step(&self, step: Step) -> Option<Step> {
        let block_at = |construct: Construct, position: usize| {
            let block = construct.blocks(self).get(position);
            block.map_or(Step::End(construct), |&block| Step::Enter(block))
        };
        match step {
            Step::Enter(block) => Some(
                self.first_inst(block)
                    .map_or(Step::Leave(block), Step::Inst),
            ),
            Step::Inst(inst) => match self.op(inst).construct() {
                Some(construct) => Some(block_at(construct, 0)),
                None => self.step_over(inst),
            },
            Step::Leave(block) => Some(block_at(
                self.parent_construct(block)?,
                self.block_position(block) + 1,
            )),
            Step::End(construct) => self.step_over(construct.inst(self)),
        }
    }

    /// The step after an instruction and all that it owns.
    #[inline]
    pub fn step_over(&self, inst: Inst) -> Option<Step> {
        self.next_inst(inst)
            .map(Step::Inst)
            .or_else(|| self.block_of(inst).map(Step::Leave))
    }

    /// Every step from entering `block` to leaving it.
    #[inline]
    pub fn steps(&self, block: Block) -> impl Iterator<Item = Step> + Clone + '_ {
        std::iter::successors(Some(Step::Enter(block)), move |&step| {
            if step == Step::Leave(block) {
                None
            } else {
                self.next_step(step)
            }
        })
    }

    /// Every instruction in `block` and the blocks nested there, each before those it owns.
    #[inline]
    pub fn walk(&self, block: Block) -> impl Iterator<Item = Inst> + Clone + '_ {
        std::iter::successors(self.first_inst(block), move |&inst| {
            match (self.op(inst).construct(), self.next_inst(inst)) {
                (None, Some(next)) => Some(next),
                _ => self.inst_across_blocks(inst, block),
            }
        })
    }

    /// The instruction of a walk of `within` that follows a construct, or the last of a block.
    fn inst_across_blocks(&self, inst: Inst, within: Block) -> Option<Inst> {
        let mut step = Step::Inst(inst);
        loop {
            step = self.next_step(step)?;
            match step {
                Step::Inst(next) => return Some(next),
                Step::Leave(block) if block == within => return None,
                Step::Enter(_) | Step::Leave(_) | Step::End(_) => {}
            }
        }
    }

    /// Every instruction of every function, in the order of the IR's text.
    pub fn walk_functions(&self) -> impl Iterator<Item = Inst> + Clone + '_ {
        let bodies = self.functions().iter().filter_map(|it| it.body(self));
        bodies.flat_map(|body| self.walk(body))
    }
}
