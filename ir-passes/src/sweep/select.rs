//! Turns an `If` that only chooses between cheap values into selects.

use ir_core::{
    Block, Construct, ConstructKind, Inst, InstKind, Op, Opcode, Operand, Place, Scalar,
    SelectionControl, Terminator, Value, Version,
};
use smallvec::SmallVec;

use super::{Operands, Sweep};
use crate::accounting::{Role, roles};
use crate::edit::{insert_before, result};
use crate::memory::can_compute;
use crate::opcodes::is_harmless_per_lane;

/// The most instructions in one arm that then run either way.
const ARM_INSTRUCTIONS: usize = 4;
/// The most selects that replace one `If`.
const SELECTS: usize = 8;

impl Sweep<'_> {
    /// Returns whether the construct is gone.
    pub(super) fn replace_with_selects(&mut self, construct: Construct) -> bool {
        let module = &*self.module;
        let results = construct.results(module);
        let hint = construct.hints(module).first().and_then(|it| it.literal());
        let can_select = |&it: &Value| {
            module.numeric(module.type_of(it)).is_some() && can_compute(module, module.type_of(it))
        };
        if !matches!(construct.kind(module), ConstructKind::If(_))
            || hint.is_some_and(|it| SelectionControl(it).contains(SelectionControl::DontFlatten))
            || results.len() > SELECTS
            || !results.iter().all(can_select)
        {
            return false;
        }
        let arm = |index: usize| self.cheap_arm(construct, construct.blocks(module)[index]);
        let Some(((work_if, yes), (work_else, no))) = arm(0).zip(arm(1)) else {
            return false;
        };
        let (inst, results) = (construct.inst(module), results.to_vec());
        for work in work_if.into_iter().chain(work_else) {
            self.module.insert(Place::Before(inst), work);
        }
        for (index, old) in results.into_iter().enumerate() {
            let ty = self.module.type_of(old);
            let args = [yes, no].map(|exit| self.module.arg(exit, index));
            let operands = [self.condition_for(inst, old), args[0], args[1]];
            let operands = operands.map(|it| self.substitution.resolve(it).into());
            let select = insert_before(self.module, inst, Opcode::Select, Some(ty), &operands);
            let new = result(self.module, select);
            self.module.copy_annotations(old, new, |_| true);
            self.substitution.set(old, new);
            self.improve(select);
        }
        self.module.remove(inst);
        self.changed = true;
        true
    }

    /// The instructions of an arm that may run either way, and its exit. Debug information is
    /// left out, since it is true only in the arm.
    fn cheap_arm(&self, construct: Construct, block: Block) -> Option<(SmallVec<[Inst; 4]>, Inst)> {
        let module = &*self.module;
        let (exit, terminator) = module.terminator(block)?;
        (terminator == Terminator::Jump(construct.exit(module))).then_some(())?;
        let mut work = SmallVec::new();
        for inst in module
            .insts(block)
            .filter(|&it| it != exit && !module.is_debug_info(it))
        {
            let op = module.op(inst);
            let is_cheap = is_harmless_per_lane(op)
                || matches!(
                    op,
                    Op::Ordinary(InstKind::Spirv(
                        Opcode::CompositeExtract
                            | Opcode::CompositeInsert
                            | Opcode::CompositeConstruct
                            | Opcode::VectorShuffle
                            | Opcode::Bitcast
                            | Opcode::Any
                            | Opcode::All
                    ))
                );
            // A promise such as `NoSignedWrap` may hold only under the condition.
            let is_free = |it: Value| {
                module.numeric(module.type_of(it)).is_some()
                    && roles(module, it).all(Role::survives_rewriting)
            };
            (is_cheap && work.len() < ARM_INSTRUCTIONS && is_free(module.result(inst)?))
                .then_some(())?;
            work.push(inst);
        }
        Some((work, exit))
    }

    /// The `If`'s condition. Before SPIR-V 1.4, a select of vectors needs one for each component.
    fn condition_for(&mut self, branch: Inst, chosen: Value) -> Value {
        let condition = self.substitution.resolve(self.module.arg(branch, 0));
        let count = self
            .module
            .numeric(self.module.type_of(chosen))
            .map_or(1, |it| it.count);
        if count == 1 || self.module.version() >= Version::V1_4 {
            return condition;
        }
        let ty = self.module.numeric_type(Scalar::BOOL, count);
        let copies: Operands = smallvec::smallvec![Operand::from(condition); count.into()];
        let splat = insert_before(
            self.module,
            branch,
            Opcode::CompositeConstruct,
            Some(ty),
            &copies,
        );
        let value = result(self.module, splat);
        self.improve(splat);
        value
    }
}
