//! The backward pass over a function. It counts how often each value will be written, which
//! also finds dead code, and decides where each variable is declared.

use ir_core::conventions::{Family, arguments};
use ir_core::{
    Block, ConstructKind, Inst, InstKind, Join, Module, Op, Opcode, Operand, Step, Terminator,
    Value, ValueDef,
};
use smallvec::SmallVec;

use super::branches::header_arms;
use super::loops::merges_continuing;
use super::presets::WIDE;
use super::short_circuits::ShortCircuit;
use super::{Arranger, Dialect, vector_pieces};
use crate::names::source_name;
use crate::survey::{Behaviour, FunctionFacts, Usage, texture_op};
use crate::tree::Traits;

/// The block that starts the straight run of code that `block` is written in.
#[inline]
pub(super) fn region_of(module: &Module, block: Block) -> Block {
    match module.parent_construct(block).map(|it| it.kind(module)) {
        Some(ConstructKind::If(branch)) => match header_arms(module, branch) {
            Some([_, rest]) if rest == block => {
                module.block_of(branch.inst(module)).unwrap_or(block)
            }
            _ => block,
        },
        Some(ConstructKind::Loop(looping))
            if module.block_position(block) == 1 && merges_continuing(module, looping) =>
        {
            looping.body(module).block()
        }
        _ => block,
    }
}

/// Gives `each` the operands of an instruction that is not control flow, with 1 for one that is
/// written once and 2 for one that may be written more often.
#[inline(always)]
pub fn for_each_use<D: Dialect>(module: &Module, inst: Inst, mut each: impl FnMut(Value, u8)) {
    let times = match module.op(inst) {
        Op::Ordinary(InstKind::Spirv(opcode)) => match opcode {
            Opcode::CompositeConstruct | Opcode::VectorShuffle => {
                let ty = module.result(inst).map(|it| module.type_of(it));
                if ty.and_then(|ty| module.numeric(ty)).is_some() {
                    let pieces = vector_pieces(module, opcode, module.operands(inst));
                    return pieces.iter().for_each(|piece| each(piece.value, 1));
                }
                1
            }
            Opcode::AtomicCompareExchange => 2,
            _ if Family::of(opcode).is_computation() => 1,
            _ => match texture_op(opcode) {
                Some(op) => return D::for_each_image_use(module, inst, op, each),
                None => 1,
            },
        },
        Op::Ordinary(_) | Op::Terminator(_) => 1,
    };
    for &operand in module.operands(inst) {
        if let Operand::Value(value) = operand {
            each(value, times);
        }
    }
}

/// Where the pass stands.
#[derive(Clone, Copy)]
struct At {
    inst: Inst,
    step: u32,
    region: Option<Block>,
}

impl<D: Dialect> Arranger<'_, D> {
    pub(super) fn plan(&mut self, facts: &FunctionFacts) {
        let mut regions = SmallVec::<[Block; 16]>::new();
        for index in facts.steps.clone().rev() {
            match self.survey.steps[index] {
                Step::Leave(block) => {
                    self.block_ends[block] = index as u32;
                    regions.push(region_of(self.module, block));
                }
                Step::Enter(_) => _ = regions.pop(),
                Step::End(_) => {}
                Step::Inst(inst) => {
                    self.plan_inst(At {
                        inst,
                        step: index as u32,
                        region: regions.last().copied(),
                    });
                }
            }
        }
    }

    #[inline(always)]
    fn count(&mut self, value: Value, times: u8, at: At) {
        let slot = &mut self.tree.slots[value];
        slot.uses = slot.uses.saturating_add(times);
        slot.first_use = Some(at.inst);
        slot.last_use = slot.last_use.max(at.step);
        if times > 0 {
            slot.region = at.region;
        }
    }

    fn count_args(&mut self, join: Join, at: At) {
        let module = self.module;
        let args = module
            .edge_args(at.inst, join)
            .iter()
            .filter_map(|it| it.value());
        let is_wide = module.join_values(join).len() > WIDE;
        for (&value, arg) in module.join_values(join).iter().zip(args) {
            if self.is_carried(value) {
                self.count(arg, 1, at);
                if is_wide && matches!(module.def(arg), ValueDef::Result(_)) {
                    self.presets.positions.insert(arg, module.position(value));
                }
            }
        }
    }

    #[inline]
    fn plan_inst(&mut self, at: At) {
        let (module, inst) = (self.module, at.inst);
        let kind = match module.op(inst) {
            Op::Ordinary(kind) => kind,
            Op::Terminator(terminator) => return self.plan_terminator(terminator, at),
        };
        match kind {
            InstKind::If(branch) => match self.tree.short_circuit(self.module, branch) {
                Some(ShortCircuit { first, .. }) => self.count(first, 1, at),
                None => self.count(module.arg(inst, 0), 1, at),
            },
            InstKind::Loop(_) => module.args(inst).for_each(|it| self.count(it, 1, at)),
            InstKind::Switch(_) => {
                self.count(module.arg(inst, 0), 1, at);
                module
                    .args(inst)
                    .skip(1)
                    .for_each(|it| self.count(it, 2, at));
            }
            InstKind::BranchIf { jump, .. } => {
                self.count(module.arg(inst, 0), 1, at);
                self.count_args(jump.target(module), at);
            }
            InstKind::Var => self.plan_variable(inst),
            _ if !self.is_live(inst, kind) => {}
            InstKind::Store => {
                let pointer = module.arg(inst, 0);
                let root = self.survey.root(pointer).unwrap_or(pointer);
                let is_whole = root == pointer && !module.is_global(root);
                self.count_writes(root, if is_whole { 1 } else { 2 });
                self.count(pointer, u8::from(!is_whole), at);
                self.count(module.arg(inst, 1), 1, at);
            }
            InstKind::Load
            | InstKind::Spirv(_)
            | InstKind::Builtin(_)
            | InstKind::Access { .. } => {
                for_each_use::<D>(module, inst, |value, times| self.count(value, times, at));
                // A variable whose parts are used keeps its name.
                if let Some(root) = module.result(inst).and_then(|it| self.survey.root(it)) {
                    self.count(root, 2, at);
                }
            }
            InstKind::Call => {
                for (param, arg) in arguments(module, inst) {
                    self.count(arg, 1, at);
                    if let Some(root) = self.survey.root(arg)
                        && !self.survey.is_by_value(module, param)
                    {
                        self.count_writes(root, 2);
                    }
                }
            }
            InstKind::Discard | InstKind::Demote => {}
        }
    }

    fn count_writes(&mut self, root: Value, times: u8) {
        let writes = &mut self.tree.slots[root].writes;
        *writes = writes.saturating_add(times);
    }

    fn plan_terminator(&mut self, terminator: Terminator, at: At) {
        let module = self.module;
        match terminator {
            Terminator::Return => module.args(at.inst).for_each(|it| self.count(it, 1, at)),
            Terminator::Jump(jump) if self.is_short_circuit_skip(at.inst, jump) => {}
            Terminator::Jump(jump) => self.count_args(jump.target(module), at),
            Terminator::NextIteration(target) => {
                self.count_args(Join::Start(target.body(module)), at);
            }
            Terminator::BreakIf { target, .. } => {
                self.count(module.arg(at.inst, 0), 1, at);
                self.count_args(Join::Start(target.body(module)), at);
                self.count_args(Join::After(target.into()), at);
            }
            Terminator::TerminateInvocation
            | Terminator::Unreachable
            | Terminator::EndInvocation(_) => {}
        }
    }

    /// A variable is declared by its first use if that is a store whose block holds all the rest.
    fn plan_variable(&mut self, inst: Inst) {
        let module = self.module;
        let Some(variable) = module.result(inst) else {
            return;
        };
        let slot = &mut self.tree.slots[variable];
        if let Some(first) = slot.first_use
            && matches!(module.op(first), Op::Ordinary(InstKind::Store))
            && module.arg(first, 0) == variable
            && module
                .block_of(first)
                .is_some_and(|it| self.block_ends[it] >= slot.last_use)
        {
            slot.traits |= Traits::DECLARED_BY_STORE;
            if slot.writes == 1 {
                slot.traits |= Traits::HOLDS_VALUE;
            }
        } else if slot.first_use.is_some() {
            for initializer in module.args(inst) {
                self.tree.slots[initializer].uses = u8::MAX;
            }
        }
    }

    /// Whether an instruction of the function that was arranged last is written, and is not control
    /// flow.
    pub fn writes(&self, inst: Inst) -> bool {
        match self.module.op(inst) {
            Op::Ordinary(kind) => kind.opcode().is_some() && self.is_live(inst, kind),
            Op::Terminator(_) => false,
        }
    }

    /// Whether an instruction that is not control flow is written. Its uses are counted by now.
    #[inline(always)]
    pub(super) fn is_live(&self, inst: Inst, kind: InstKind) -> bool {
        let result = self.module.result(inst);
        result.is_some_and(|it| self.tree.is_used(it)) || self.is_live_unused(inst, kind)
    }

    fn is_live_unused(&self, inst: Inst, kind: InstKind) -> bool {
        match kind {
            InstKind::Store => self.is_live_store(self.module.arg(inst, 0)),
            InstKind::Load => self.dialect.synchronises(inst),
            InstKind::Access { .. } | InstKind::Builtin(_) => false,
            InstKind::Spirv(opcode) => self.runs_for_effect(inst, opcode),
            _ => true,
        }
    }

    #[inline]
    fn is_live_store(&self, pointer: Value) -> bool {
        let Some(root) = self.survey.root(pointer) else {
            return true;
        };
        self.survey.usage(root).has(Usage::READ)
            || !matches!(self.module.def(root), ValueDef::Inst(_))
            || self.keeps_unused && source_name(self.module, root).is_some()
    }

    fn runs_for_effect(&self, inst: Inst, opcode: Opcode) -> bool {
        if let Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR = opcode
            && let Some((set, _)) = self.module.extended_inst(inst)
        {
            return !set.starts_with(b"NonSemantic.") && !self.module.is_debug_info(inst);
        }
        let is_hint = matches!(opcode, Opcode::AssumeTrueKHR);
        // A sample keeps its texture among the resources that the shader uses.
        let is_kept = self.keeps_unused && texture_op(opcode).is_some();
        is_kept || Behaviour::of(opcode).has(Behaviour::WRITES) && !is_hint
    }
}
