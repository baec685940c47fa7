//! Copying instructions, with all that they own.

use smallvec::SmallVec;

use crate::hash::FastMap;
use crate::{
    Block, Construct, ConstructKind, Inst, InstKind, Jump, Loop, Module, MultiInBlock, Op, Operand,
    Place, Step, Terminator, Value,
};

/// Copies regions of a module, and remembers which value became which.
///
/// A copy uses the copies of the values and constructs that were copied before it. Any other
/// operand or jump stays as it is, unless [`Copier::substitute`] says otherwise. Names,
/// decorations, hints and locations are copied too.
#[derive(Clone, Debug, Default)]
pub struct Copier {
    values: FastMap<Value, Value>,
    constructs: FastMap<Construct, Construct>,
}

impl Copier {
    /// A copier that has copied nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes later copies use `new` where the original uses `old`.
    pub fn substitute(&mut self, old: Value, new: Value) {
        self.values.insert(old, new);
    }

    /// What stands for `old` in copies: its copy, its substitute, or else itself.
    #[inline]
    pub fn value(&self, old: Value) -> Value {
        self.values.get(&old).copied().unwrap_or(old)
    }

    /// Puts a copy of `inst`, with the blocks that it owns, at `place`, and returns it.
    pub fn copy(&mut self, module: &mut Module, inst: Inst, place: Place) -> Inst {
        let root = self.copy_alone(module, inst);
        if let Some(construct) = module.op(inst).construct() {
            let mut step = module.next_step(Step::Inst(inst));
            while let Some(current) = step.filter(|&step| step != Step::End(construct)) {
                if let Step::Inst(inner) = current {
                    let block = module.block_of(inner).expect("walks stay in blocks");
                    let copy = self.copy_alone(module, inner);
                    module.insert(Place::End(self.block(module, block)), copy);
                }
                step = module.next_step(current);
            }
        }
        // Last, so that `place` may lie inside the original.
        module.insert(place, root);
        root
    }

    fn block(&self, module: &Module, old: Block) -> Block {
        let owner = module.parent_construct(old);
        owner
            .and_then(|owner| self.constructs.get(&owner))
            .map_or(old, |new| new.blocks(module)[module.block_position(old)])
    }

    /// Copies one instruction. A construct's blocks get their parameters, and stay empty.
    fn copy_alone(&mut self, module: &mut Module, old: Inst) -> Inst {
        let operands: SmallVec<[Operand; 8]> = module
            .operands(old)
            .iter()
            .map(|&operand| operand.value().map_or(operand, |it| self.value(it).into()))
            .collect();
        let op = module.op(old);
        let new = match op.construct() {
            Some(construct) => self.copy_construct(module, construct, &operands),
            None => {
                let ty = module.result(old).map(|result| module.type_of(result));
                let new = module.create_inst(self.retarget(module, op), ty, &operands);
                if let Some((from, to)) = module.result(old).zip(module.result(new)) {
                    self.pair(module, from, to);
                }
                new
            }
        };
        module.set_location(new, module.location(old));
        if op.opcode().is_none() {
            module.set_branch_weights(new, module.branch_weights(old));
        }
        new
    }

    fn pair(&mut self, module: &mut Module, old: Value, new: Value) {
        module.copy_annotations(old, new, |_| true);
        self.values.insert(old, new);
    }

    fn copy_construct(
        &mut self,
        module: &mut Module,
        old: Construct,
        operands: &[Operand],
    ) -> Inst {
        let first = || operands[0].value().expect("it is a condition or selector");
        let new: Construct = match old.kind(module) {
            ConstructKind::If(_) => module.create_if(first()).into(),
            ConstructKind::Loop(_) => module.create_loop().into(),
            ConstructKind::Switch(old) => {
                let new = module.create_switch(first());
                for case in old.cases(module).collect::<Vec<_>>() {
                    let selectors = old.selectors(module, case).to_vec();
                    let copy = new.add_case(module, &selectors);
                    if old.default_case(module) == Some(case) {
                        new.set_default_case(module, copy);
                    }
                }
                new.into()
            }
        };
        // Hints are replaced and never edited, so the copy may share them.
        module.constructs[new].hints = module.constructs[old].hints;
        self.constructs.insert(old, new);
        for position in 0..old.blocks(module).len() {
            let from = old.blocks(module)[position];
            let to = MultiInBlock(new.blocks(module)[position]);
            for param in module.block_params(from).to_vec() {
                let copy = to.add_param(module, module.type_of(param));
                if let Some(initial) = module.initial_value(param) {
                    module.push_arg(new.inst(module), copy, self.value(initial));
                }
                self.pair(module, param, copy);
            }
        }
        for result in old.results(module).to_vec() {
            let copy = new.add_result(module, module.type_of(result));
            self.pair(module, result, copy);
        }
        new.inst(module)
    }

    fn retarget(&self, module: &Module, op: Op) -> Op {
        let copy_of = |old: Construct| *self.constructs.get(&old).unwrap_or(&old);
        let copy_of_loop = |old: Loop| match copy_of(old.into()).kind(module) {
            ConstructKind::Loop(new) => new,
            ConstructKind::If(_) | ConstructKind::Switch(_) => old,
        };
        let jump = |jump| match jump {
            Jump::ExitIf(old) => copy_of(old.into()).exit(module),
            Jump::ExitSwitch(old) => copy_of(old.into()).exit(module),
            Jump::ExitLoop(old) => Jump::ExitLoop(copy_of_loop(old)),
            Jump::Continue(old) => Jump::Continue(copy_of_loop(old)),
            Jump::Fallthrough(case) => {
                Jump::Fallthrough(MultiInBlock(self.block(module, case.block())))
            }
        };
        match op {
            Op::Ordinary(InstKind::BranchIf { when, jump: old }) => {
                let jump = jump(old);
                InstKind::BranchIf { when, jump }.into()
            }
            Op::Ordinary(_) => op,
            Op::Terminator(terminator) => Op::Terminator(match terminator {
                Terminator::Jump(old) => Terminator::Jump(jump(old)),
                Terminator::NextIteration(old) => Terminator::NextIteration(copy_of_loop(old)),
                Terminator::BreakIf { when, target } => {
                    let target = copy_of_loop(target);
                    Terminator::BreakIf { when, target }
                }
                Terminator::Return
                | Terminator::TerminateInvocation
                | Terminator::Unreachable
                | Terminator::EndInvocation(_) => terminator,
            }),
        }
    }
}
