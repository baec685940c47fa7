//! The `If`s that work out `first && second` or `first || second`.
//!
//! One is arranged as a variable and an `if`. If the second operand then needs no statement of its
//! own, the whole is an expression.

use ir_core::{
    Block, Construct, ConstructKind, If, Inst, Join, Jump, Module, Opcode, Scalar, Terminator,
    Value,
};

use super::branches::{FrameKind, branch};
use super::schedule::Operands;
use super::{Arranger, Dialect};
use crate::tree::{Body, Condition, Tree};

#[derive(Clone, Copy)]
pub(super) struct ShortCircuit {
    pub(super) first: Value,
    is_and: bool,
    /// The block that works out the second operand.
    arm: Block,
}

/// The operation of a construct's result that is written as an expression.
#[derive(Clone, Copy, Debug)]
pub struct Logical {
    /// Whether it is `&&`, and not `||`.
    pub is_and: bool,
    /// The second runs only if the first does not decide.
    pub operands: [Value; 2],
}

/// The only instruction of a block, if that leaves its `If`.
fn bare_exit(module: &Module, block: Block) -> Option<Inst> {
    let (last, terminator) = module.terminator(block)?;
    let exits = matches!(terminator, Terminator::Jump(Jump::ExitIf(_)));
    (exits && module.first_inst(block) == Some(last)).then_some(last)
}

impl Tree {
    pub(super) fn short_circuit(&self, module: &Module, branch: If) -> Option<ShortCircuit> {
        let &[result] = branch.construct().results(module) else {
            return None;
        };
        if module.numeric(module.type_of(result)) != Some(Scalar::BOOL.vec(1))
            || !self.is_used(result)
            || module.jumps_to(Join::After(branch.into())).count() != 2
        {
            return None;
        }
        let condition = module.arg(branch.inst(module), 0);
        let negated = match module.def_op(condition) {
            Some((op, [operand])) if op == Opcode::LogicalNot.into() => operand.value(),
            _ => None,
        };
        let recognise = |skip, arm, runs_when: bool| {
            let passed = module.arg(bare_exit(module, skip)?, 0);
            let exit = Terminator::Jump(Jump::ExitIf(branch));
            module.terminator(arm).filter(|it| it.1 == exit)?;
            let is_decided = module.constant_bits(passed) == Some((!runs_when).into());
            let (first, is_and) = if passed == condition || is_decided {
                (condition, runs_when)
            } else {
                (negated.filter(|&it| it == passed)?, !runs_when)
            };
            Some(ShortCircuit { first, is_and, arm })
        };
        let [yes, no] = [branch.true_block(module), branch.false_block(module)];
        recognise(no, yes, true).or_else(|| recognise(yes, no, false))
    }

    /// The operation of a construct whose result is written in place, or by a `let`.
    pub fn logical(&self, module: &Module, construct: Construct) -> Option<Logical> {
        let ConstructKind::If(branch) = construct.kind(module) else {
            return None;
        };
        let ShortCircuit { first, is_and, arm } = self.short_circuit(module, branch)?;
        let operands = [first, module.arg(module.last_inst(arm)?, 0)];
        Some(Logical { is_and, operands })
    }
}

impl<D: Dialect> Arranger<'_, D> {
    /// Whether `inst` is the exit that skips the second operand of a short circuit.
    pub(super) fn is_short_circuit_skip(&self, inst: Inst, jump: Jump) -> bool {
        let Jump::ExitIf(branch) = jump else {
            return false;
        };
        let found = self.tree.short_circuit(self.module, branch);
        found.is_some_and(|it| self.module.block_of(inst) != Some(it.arm))
    }

    pub(super) fn begin_short_circuit(&mut self, branch: If, found: ShortCircuit) {
        self.prepare_branch(found.first);
        let result = branch.construct().results(self.module)[0];
        self.declare(result, Some(found.first));
        self.push_frame(branch.into(), FrameKind::ShortCircuit(found.arm));
    }

    /// The second operand's statements begin at `start`, just after the variable's declaration.
    pub(super) fn end_short_circuit(&mut self, construct: Construct, start: usize) {
        let logical = self.tree.logical(self.module, construct);
        let Logical { is_and, operands } = logical.expect("it began as a short circuit");
        let value = construct.results(self.module)[0];
        if start < self.draft.nodes.len() {
            let (condition, then) = (
                Condition {
                    value,
                    when: is_and,
                },
                self.close(start),
            );
            return self.push(branch(condition, then, Body::default()));
        }
        self.draft.nodes.pop();
        let mut sum = Operands::NONE;
        operands
            .into_iter()
            .for_each(|it| self.absorb(it, &mut sum));
        self.tree.slots[value].traits = sum.traits();
        self.schedule(value, sum);
    }
}
