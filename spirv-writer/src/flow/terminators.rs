//! The ends of blocks, and the two ordinary instructions that are written together with one.

use ir_core::{Block, Function, Inst, InstKind, Jump, Op, Opcode, Terminator, TypeKind};

use crate::Error;
use crate::error::Result;
use crate::ids::Id;
use crate::writer::Writer;

impl Writer<'_> {
    pub(super) fn write_terminator(&mut self, inst: Inst, terminator: Terminator) -> Result<()> {
        let module = self.module;
        match terminator {
            Terminator::Return | Terminator::Unreachable
                if let Some(discard) = self.discard_at(module.prev_inst(inst)) =>
            {
                self.write_kill(discard);
            }
            Terminator::Return if module.operands(inst).is_empty() => {
                self.write_exit(inst, Opcode::Return)
            }
            Terminator::Return => self.write_exit(inst, Opcode::ReturnValue),
            Terminator::TerminateInvocation => self.write_exit(inst, Opcode::TerminateInvocation),
            Terminator::EndInvocation(opcode) => self.write_exit(inst, opcode),
            Terminator::Unreachable => self.write_unreachable(inst),
            Terminator::Jump(jump) => self.write_jump(inst, jump)?,
            Terminator::NextIteration(target) => {
                self.mark(module.location(inst));
                let header = self.add_back_edge(inst, target)?;
                self.branch_to(header);
            }
            Terminator::BreakIf { when, target } => {
                self.mark(module.location(inst));
                let header = self.add_back_edge(inst, target)?;
                let merge = self.add_jump(inst, Jump::ExitLoop(target))?;
                self.write_fork(inst, when, merge, header)?;
            }
        }
        Ok(())
    }

    pub(super) fn write_implicit_return(&mut self, function: Function, body: Block) -> Result<()> {
        let is_void = self.module.type_kind(function.return_type(self.module)) == TypeKind::Void;
        match self.discard_at(self.module.last_inst(body)) {
            Some(discard) => self.write_kill(discard),
            None if is_void => self.out.code.emit(Opcode::Return, []),
            None => {
                return Err(Error::invalid(
                    "a function ends without the value that it returns",
                ));
            }
        }
        Ok(())
    }

    fn write_exit(&mut self, inst: Inst, opcode: Opcode) {
        self.leave_header();
        self.write_plain(self.module, inst, opcode);
    }

    fn discard_at(&self, inst: Option<Inst>) -> Option<Inst> {
        inst.filter(|&inst| self.module.op(inst) == InstKind::Discard.into())
    }

    /// What ends the block writes `OpKill` for both.
    pub(super) fn check_discard(&self, discard: Inst) -> Result<()> {
        match self
            .module
            .next_inst(discard)
            .map(|next| self.module.op(next))
        {
            None | Some(Op::Terminator(Terminator::Return | Terminator::Unreachable)) => Ok(()),
            Some(_) => Err(Error::invalid(
                "something other than `ret` follows `discard`",
            )),
        }
    }

    fn write_kill(&mut self, discard: Inst) {
        self.write_exit(discard, Opcode::Kill);
    }

    fn write_unreachable(&mut self, inst: Inst) {
        if self.flow.label == Id::default() {
            return;
        }
        if self.flow.continuing == 0 {
            return self.write_exit(inst, Opcode::Unreachable);
        }
        // In a continue construct even a dead block must lead on to the back edge.
        let from = self.flow.label;
        if let Some(frame) = self.flow.frames.iter_mut().rfind(|frame| frame.has_merge) {
            let merge = frame.merge.add_edge(from, None);
            self.branch_to(merge);
        }
    }

    /// Whether a `branch_if` and the instruction after it make one conditional branch.
    #[inline]
    fn pairs_with(&self, jump: Jump, next: Inst) -> bool {
        matches!(self.module.op(next), Op::Terminator(Terminator::Jump(other)) if other != jump)
    }

    pub(super) fn write_branch_if(&mut self, inst: Inst, when: bool, jump: Jump) -> Result<()> {
        self.leave_header();
        self.mark(self.module.location(inst));
        if !self
            .module
            .next_inst(inst)
            .is_some_and(|next| self.pairs_with(jump, next))
        {
            let (taken, rest) = (self.add_jump(inst, jump)?, self.ids.fresh());
            self.write_fork(inst, when, taken, rest)?;
            self.begin_block(rest);
        }
        Ok(())
    }

    fn write_jump(&mut self, inst: Inst, jump: Jump) -> Result<()> {
        let label = self.add_jump(inst, jump)?;
        if let Some(before) = self.module.prev_inst(inst)
            && let Op::Ordinary(InstKind::BranchIf { when, jump }) = self.module.op(before)
            && self.pairs_with(jump, inst)
        {
            let taken = self.add_jump(before, jump)?;
            return self.write_fork(before, when, taken, label);
        }
        self.mark(self.module.location(inst));
        self.branch_to(label);
        Ok(())
    }
}
