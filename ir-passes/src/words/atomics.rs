//! Atomic operations on units: the module's own, and those that keep a word's owners apart.

use ir_core::conventions::MemoryKind;
use ir_core::{
    Builder, BuiltinFn, Inst, InstKind, Jump, MemoryAccess, MemoryModel, Module, Opcode, Operand,
    Scalar, Scope, Value,
};

use super::groups::GroupId;
use super::place::{Emitter, Place};

const RELAXED: u32 = 0;
const VOLATILE: u32 = 0x8000;

impl Emitter {
    /// The scope and semantics of an atomic operation that stands for an access with `operands`.
    pub(super) fn relaxed(
        &self,
        module: &mut Module,
        group: GroupId,
        operands: &[Operand],
    ) -> [Value; 2] {
        let is_vulkan = module.memory_model().1 == MemoryModel::Vulkan;
        let scope = match self.root(group).kind {
            MemoryKind::Workgroup | MemoryKind::WorkgroupBlock => Scope::Workgroup,
            // That model has the device's scope only with a further capability.
            _ if is_vulkan => Scope::QueueFamily,
            _ => Scope::Device,
        };
        let mask = operands.first().and_then(|it| it.literal());
        let is_volatile = mask.is_some_and(|it| MemoryAccess(it).contains(MemoryAccess::Volatile));
        let semantics = if is_vulkan && is_volatile {
            VOLATILE
        } else {
            RELAXED
        };
        [scope.0, semantics].map(|it| module.value(it))
    }

    /// Makes each access atomic where stores change parts of words. A plain load would race with a
    /// store to the next byte.
    pub(super) fn share_words(&self, module: &mut Module) {
        let shared = self.plain.iter().filter(|it| self.shared.contains(&it.2));
        for &(inst, group, _) in shared {
            let operands = module.operands(inst).to_vec();
            let (opcode, values) = match module.op(inst) == InstKind::Load.into() {
                true => (Opcode::AtomicLoad, 1),
                false => (Opcode::AtomicStore, 2),
            };
            let controls = self.relaxed(module, group, &operands[values..]);
            let mut operands = operands[..values].to_vec();
            operands.splice(1..1, controls.map(Operand::from));
            module.rewrite(inst, opcode, &operands);
        }
    }

    /// Whether an atomic operation on a place can be one on its unit.
    pub(super) fn can_be_atomic(&self, module: &Module, place: &Place) -> bool {
        let numeric = module.numeric(place.laid.ty).filter(|it| it.count == 1);
        numeric.is_some_and(|it| {
            let mut units = place
                .packed()
                .targets
                .iter()
                .map(|it| self.plan.run(it.run).unit);
            it.scalar.width == 32 || units.all(|unit| unit == it.scalar)
        })
    }

    /// Does `inst` on the unit of `place`, and gives its result.
    pub(super) fn atomic(
        &mut self,
        b: &mut Builder<'_>,
        inst: Inst,
        place: &Place,
    ) -> Option<Value> {
        let (pointer, ty) = (self.unit_pointer(b, place), place.laid.ty);
        let unit = self.plan.run(place.packed().targets[0].run).unit;
        let (op, mut args) = (b.op(inst), Vec::from_iter(b.args(inst)));
        let controls = match op.opcode()? {
            Opcode::AtomicCompareExchange | Opcode::AtomicCompareExchangeWeak => 4,
            opcode @ (Opcode::AtomicFAddEXT | Opcode::AtomicFMinEXT | Opcode::AtomicFMaxEXT)
                if unit == Scalar::U32 =>
            {
                return Some(update_float(
                    b,
                    opcode,
                    pointer,
                    [args[1], args[2], args[3]],
                ));
            }
            _ => 3,
        };
        args[0] = pointer;
        for value in &mut args[controls..] {
            *value = b.bitcast(unit, *value);
        }
        if b.result(inst).is_none() {
            b.emit_void(op, &Vec::from_iter(args.into_iter().map(Operand::from)));
            return None;
        }
        let old = b.apply(op, unit, args.as_slice());
        Some(b.bitcast(ty, old))
    }
}

/// Atomic arithmetic on a float that a word holds, as a loop around a compare-exchange.
fn update_float(
    b: &mut Builder<'_>,
    opcode: Opcode,
    pointer: Value,
    [scope, semantics, operand]: [Value; 3],
) -> Value {
    let first = b.apply(Opcode::AtomicLoad, Scalar::U32, (pointer, scope, RELAXED));
    let [old] = b.repeat([first], |b, looping, [expected]| {
        let old = b.bitcast(Scalar::F32, expected);
        let new = match opcode {
            Opcode::AtomicFMinEXT => b.builtin(BuiltinFn::NMin, (old, operand)),
            Opcode::AtomicFMaxEXT => b.builtin(BuiltinFn::NMax, (old, operand)),
            _ => b.add(old, operand),
        };
        let new = b.bitcast(Scalar::U32, new);
        let args = (pointer, scope, semantics, RELAXED, new, expected);
        let found = b.apply(Opcode::AtomicCompareExchange, Scalar::U32, args);
        let is_done = b.eq(found, expected);
        b.jump_if(is_done, Jump::ExitLoop(looping), expected);
        [found]
    });
    b.bitcast(Scalar::F32, old)
}
