//! Common subexpressions, and loads of what is known to be in memory.

use std::hash::{Hash, Hasher};

use ir_core::conventions::{ImageAction, ImageOp};
use ir_core::hash::{FastHasher, FastMap};
use ir_core::{Inst, InstKind, Module, Op, Opcode, Operand, Value};

use super::Sweep;
use crate::edit::{decoration_of, result};
use crate::memory::Region;
use crate::opcodes::is_commutative;

/// Counts the instructions and edges that a walk has passed.
type Time = u64;

/// What has been computed, and when memory last changed. Entries are never taken out: one counts
/// only if its block is still open, and it is younger than what could spoil it.
#[derive(Default)]
pub(super) struct Available {
    now: Time,
    /// By hash. Of two that collide, the later stays.
    expressions: FastMap<u64, (Inst, Time)>,
    /// The latest store through each pointer.
    stores: FastMap<Value, (Inst, Time)>,
    variable_writes: FastMap<Value, Time>,
    shared_write: Time,
    /// The latest write that may have been to anything.
    unknown_write: Time,
    any_write: Time,
    control_flow: Time,
}

impl Available {
    fn tick(&mut self) -> Time {
        self.now += 1;
        self.now
    }

    pub(super) fn cross_control_flow(&mut self) {
        self.control_flow = self.tick();
    }

    pub(super) fn forget_memory(&mut self) {
        self.write(Region::Unknown);
    }

    fn write(&mut self, region: Region) {
        self.any_write = self.tick();
        match region {
            Region::Variable(variable) => drop(self.variable_writes.insert(variable, self.now)),
            Region::Shared => self.shared_write = self.now,
            Region::ReadOnly | Region::Unknown | Region::Volatile => self.unknown_write = self.now,
        }
    }

    fn last_write(&self, region: Region) -> Time {
        match region {
            Region::ReadOnly => 0,
            Region::Variable(variable) => {
                let own = self.variable_writes.get(&variable).copied();
                self.unknown_write.max(own.unwrap_or(0))
            }
            Region::Shared => self.unknown_write.max(self.shared_write),
            Region::Unknown | Region::Volatile => self.any_write,
        }
    }
}

impl Sweep<'_> {
    pub(super) fn merge(&mut self, inst: Inst) {
        let module = &*self.module;
        let op = module.op(inst);
        let effects = module.effects(inst);
        let valid_from = if op == InstKind::Store.into() {
            return self.note_store(inst);
        } else if self.memory.must_run(module, inst) {
            if !module.is_debug_info(inst) && op != InstKind::Var.into() {
                self.available.forget_memory();
            }
            return;
        } else if effects.depends_on_active_set() || module.result(inst).is_none() {
            return;
        } else if op == InstKind::Load.into() {
            let region = self.memory.accessed_region(module, inst);
            let last_write = self.available.last_write(region);
            if let Some(&(store, time)) = self.available.stores.get(&module.arg(inst, 0))
                && time >= last_write
                && self.scope.has_run(module, store)
            {
                let stored = self.substitution.resolve(module.arg(store, 1));
                self.replace(inst, stored);
                return;
            }
            last_write
        } else if op == Opcode::SampledImage.into() {
            self.available.control_flow
        } else if effects.is_pure() || reads_sampled_image(op) {
            0
        } else {
            return;
        };
        let now = self.available.tick();
        let entry = self
            .available
            .expressions
            .entry(hash(module, inst))
            .or_insert((inst, now));
        let (earlier, time) = *entry;
        if earlier != inst
            && time >= valid_from
            && self.scope.has_run(module, earlier)
            && is_same(module, earlier, inst)
        {
            self.replace(inst, result(module, earlier));
        } else {
            *entry = (inst, now);
        }
    }

    fn note_store(&mut self, inst: Inst) {
        let region = self.memory.accessed_region(self.module, inst);
        self.available.write(region);
        // A store to a buffer may be dropped, when out of bounds or in a helper invocation.
        if matches!(region, Region::Variable(_))
            && self.memory.is_data(self.module, self.module.arg(inst, 1))
            && (self.rules.trusts_indexes
                || crate::variables::is_in_bounds(self.module, self.module.arg(inst, 0)))
        {
            let now = self.available.now;
            self.available
                .stores
                .insert(self.module.arg(inst, 0), (inst, now));
        }
    }
}

/// A shader cannot see its own writes through a sampled image.
fn reads_sampled_image(op: Op) -> bool {
    use ImageAction::{Fetch, Gather, Sample};
    let image_op = op.opcode().and_then(ImageOp::of);
    image_op.is_some_and(|it| matches!(it.action, Sample | Fetch | Gather) && !it.is_sparse)
}

/// The operands, with those of a commutative operation in a fixed order.
fn ordered_operands(module: &Module, inst: Inst) -> impl Iterator<Item = &Operand> {
    let operands = module.operands(inst);
    let is_swapped = matches!(*operands, [Operand::Value(a), Operand::Value(b)] if a > b)
        && module.op(inst).opcode().is_some_and(is_commutative);
    let (front, back) = operands.split_at(is_swapped.into());
    back.iter().chain(front)
}

fn decorations(module: &Module, inst: Inst) -> impl Iterator<Item = impl Hash + PartialEq> {
    let annotations = module.annotations(result(module, inst)).iter();
    annotations.filter_map(|it| Some((decoration_of(it)?, it.operands(module))))
}

fn hash(module: &Module, inst: Inst) -> u64 {
    let mut hasher = FastHasher::default();
    (module.op(inst), module.type_of(result(module, inst))).hash(&mut hasher);
    ordered_operands(module, inst).for_each(|operand| operand.hash(&mut hasher));
    decorations(module, inst).for_each(|decoration| decoration.hash(&mut hasher));
    hasher.finish()
}

fn is_same(module: &Module, a: Inst, b: Inst) -> bool {
    module.op(a) == module.op(b)
        && module.type_of(result(module, a)) == module.type_of(result(module, b))
        && ordered_operands(module, a).eq(ordered_operands(module, b))
        && decorations(module, a).eq(decorations(module, b))
}
