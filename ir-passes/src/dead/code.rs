//! Removal of dead code.
//!
//! ```text
//! %a = spirv.f_mul %x, %x
//! %b, %c = if %p { exit_if %a, 1u } else { exit_if %x, 2u }
//! store %out, %c                    =>      %c = if %p { exit_if 1u } else { exit_if 2u }
//!                                           store %out, %c
//! ```

use ir_core::{Block, Inst, Module, Op, Operand, Step, Value, ValueDef};

use super::liveness::Liveness;
use super::stores;
use crate::edit::{Substitution, editable_bodies, joins};
use crate::memory::{Memory, can_compute};
use crate::{debug, sample_shading};

/// Removes what no effect depends on: instructions, results and parameters of constructs, whole
/// constructs, components of composites, and stores that nothing can load.
///
/// A loop with no effects is taken to end, unless nothing exits it. Debug information keeps nothing
/// alive: it says `undef` for a value that is gone.
pub fn remove_dead_code(module: &mut Module) -> bool {
    sample_shading::keep(module, run)
}

fn run(module: &mut Module) -> bool {
    let mut memory = Memory::default();
    let bodies = editable_bodies(module);
    let mut changed = false;
    for &body in &bodies {
        changed |= stores::remove_unseen(module, &mut memory, body);
    }
    let mut removal = Removal {
        live: Liveness::new(module, &mut memory, &bodies),
        module,
        memory,
        substitution: Substitution::default(),
        changed,
    };
    for body in bodies {
        removal.run(body);
    }
    removal.changed
}

struct Removal<'m> {
    module: &'m mut Module,
    memory: Memory,
    live: Liveness,
    substitution: Substitution,
    changed: bool,
}

impl Removal<'_> {
    fn run(&mut self, body: Block) {
        let mut step = Some(Step::Enter(body));
        while let Some(current) = step {
            step = self.module.next_step(current);
            let Step::Inst(inst) = current else {
                continue;
            };
            self.substitution.apply(self.module, inst);
            if self.live.runs(inst) || matches!(self.module.op(inst), Op::Terminator(_)) {
                self.trim(inst);
            } else if !(self.module.is_debug_info(inst) && self.keep_description(inst)) {
                if let Some(result) = self
                    .module
                    .result(inst)
                    .filter(|&it| self.live.is_needed(it))
                {
                    self.substitution.set(result, self.module.arg(inst, 1));
                }
                step = self.module.step_over(inst);
                self.module.remove(inst);
                self.changed = true;
            }
        }
    }

    fn is_gone(&self, value: Value) -> bool {
        match self.module.def(value) {
            ValueDef::Global(_) | ValueDef::FunctionParam(_) => false,
            ValueDef::Inst(inst) => self.module.block_of(inst).is_none(),
            _ => !self.live.is_needed(value),
        }
    }

    /// Takes the dead values out of an instruction that stays.
    fn trim(&mut self, inst: Inst) {
        if let Some(construct) = self.module.op(inst).construct() {
            for join in joins(self.module, construct) {
                let (live, changed) = (&self.live, &mut self.changed);
                if !self
                    .module
                    .join_values(join)
                    .iter()
                    .all(|&it| live.is_needed(it))
                {
                    self.module
                        .retain_join_values(join, |it| live.is_needed(it));
                    *changed = true;
                }
            }
            return;
        }
        for index in 0..self.module.operands(inst).len() {
            if let Operand::Value(arg) = self.module.operands(inst)[index]
                && self.is_gone(arg)
            {
                let undef = self.module.undef(self.module.type_of(arg));
                self.module.set_operand(inst, index, undef);
            }
        }
    }

    /// Whether debug information still says something.
    fn keep_description(&mut self, inst: Inst) -> bool {
        if debug::is_value(self.module, inst) {
            let subject = self.module.arg(inst, debug::SUBJECT);
            let ty = self.module.type_of(subject);
            if self.is_gone(subject)
                && self.memory.is_data(self.module, subject)
                && can_compute(self.module, ty)
            {
                let undef = self.module.undef(ty);
                self.module.set_operand(inst, debug::SUBJECT, undef);
            }
        }
        !self.module.args(inst).any(|arg| self.is_gone(arg))
    }
}
