//! Turns nested constructs into a graph of blocks, in the order of the IR.

mod constructs;
mod joins;
mod terminators;

use ir_core::{Block, Construct, Function, IdMap, Inst, InstKind, Module, Op, Opcode, Step};

use self::constructs::Frame;
use crate::Error;
use crate::error::Result;
use crate::ids::Id;
use crate::markers::Marked;
use crate::writer::Writer;

#[derive(Default)]
pub(crate) struct Flow {
    frames: Vec<Frame>,
    /// Each open construct's place among the frames.
    depths: IdMap<Construct, u32>,
    /// The label of the block that is being written.
    label: Id,
    /// Whether that block is the innermost loop's header, and still needs its `OpLoopMerge`.
    in_header: bool,
    /// How many continuing blocks are open.
    continuing: usize,
}

impl Writer<'_> {
    pub(crate) fn write_body(&mut self, function: Function, body: Block) -> Result<()> {
        let module = self.module;
        // The function's own line marker lasts into this block.
        self.flow.label = self.ids.fresh();
        self.out.code.emit(Opcode::Label, [self.flow.label.0]);
        self.write_variables(body);
        let mut next = module.next_step(Step::Enter(body));
        while let Some(mut step) = next {
            match step {
                Step::Inst(first) => step = Step::Inst(self.write_run(module, first)?),
                Step::Enter(block) if self.is_elided(block) => step = Step::Leave(block),
                Step::Enter(block) => self.enter_block(block)?,
                Step::Leave(block) if module.terminator(block).is_some() => {}
                Step::Leave(block) if block == body => {
                    self.write_implicit_return(function, body)?
                }
                Step::Leave(_) => return Err(Error::invalid("a block has no terminator")),
                Step::End(_) => self.close_construct()?,
            }
            next = module.next_step(step);
        }
        Ok(())
    }

    /// Writes instructions up to the first construct or the block's end, and returns the last.
    ///
    /// The module is an argument so that the compiler knows that writing does not change it.
    #[inline(never)]
    fn write_run(&mut self, module: &Module, mut inst: Inst) -> Result<Inst> {
        loop {
            let (op, next) = (module.op(inst), module.next_inst(inst));
            match op {
                Op::Ordinary(kind) => self.write_ordinary(module, inst, kind)?,
                Op::Terminator(terminator) => self.write_terminator(inst, terminator)?,
            }
            match next {
                Some(next) if op.construct().is_none() => inst = next,
                _ => return Ok(inst),
            }
        }
    }

    #[inline(always)]
    fn write_ordinary(&mut self, module: &Module, inst: Inst, kind: InstKind) -> Result<()> {
        match kind {
            InstKind::If(construct) => self.open_if(inst, construct)?,
            InstKind::Loop(construct) => self.open_loop(inst, construct)?,
            InstKind::Switch(construct) => self.open_switch(inst, construct)?,
            InstKind::BranchIf { when, jump } => self.write_branch_if(inst, when, jump)?,
            InstKind::Discard => self.check_discard(inst)?,
            InstKind::Var | InstKind::Spirv(Opcode::UntypedVariableKHR) => {
                // `write_variables` has written those of the top block.
                if !self.flow.frames.is_empty() {
                    return Err(Error::invalid(
                        "a variable stands outside its function's top block",
                    ));
                }
            }
            InstKind::Builtin(builtin) => self.write_builtin(inst, builtin)?,
            InstKind::Demote
            | InstKind::Load
            | InstKind::Store
            | InstKind::Access { .. }
            | InstKind::Call
            | InstKind::Spirv(_) => {
                if let Some(opcode) = kind.opcode() {
                    self.write_plain(module, inst, opcode);
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn begin_block(&mut self, label: Id) {
        self.out.code.emit(Opcode::Label, [label.0]);
        self.flow.label = label;
        self.marked = Marked::default();
    }

    /// The id of the value at `index` among the operands of `inst`.
    #[inline]
    fn arg_id(&mut self, inst: Inst, index: usize) -> Result<Id> {
        let arg = self
            .module
            .operands(inst)
            .get(index)
            .and_then(|operand| operand.value());
        Ok(self
            .ids
            .value(arg.ok_or(Error::invalid("control flow lacks an operand"))?))
    }

    /// Ends the block with a branch on the first operand of `inst`.
    #[inline]
    fn write_fork(&mut self, inst: Inst, when: bool, taken: Id, other: Id) -> Result<()> {
        let (if_true, if_false) = if when { (taken, other) } else { (other, taken) };
        let operands = [self.arg_id(inst, 0)?.0, if_true.0, if_false.0];
        let start = self.out.code.begin(Opcode::BranchConditional, operands);
        self.out
            .code
            .words
            .extend(self.module.branch_weights(inst).into_iter().flatten());
        self.out.code.end(start);
        Ok(())
    }
}
