//! Passes that turn memory into values.

mod plan;
mod private;
mod promote;
mod split;

use ir_core::{Inst, InstKind, Module, Op, Operand, Type, Value};

pub use self::promote::promote_variables;
pub use self::split::split_aggregates;
use crate::memory::{Memory, Region};

/// The index and the type of the part of `ty` that `operand` chooses, if it is a constant in range.
fn constant_part(module: &Module, ty: Type, operand: Operand) -> Option<(u32, Type)> {
    let value = operand.value()?;
    let scalar = module.numeric(module.type_of(value))?.scalar;
    let index = u32::try_from(scalar.sign_extend(module.constant_bits(value)?)).ok()?;
    let part = module.part_type(ty, index)?;
    (u64::from(index) < module.part_count(ty)?).then_some((index, part))
}

/// Whether a pointer is a variable, or is sure to lie in one.
pub(crate) fn is_in_bounds(module: &Module, pointer: Value) -> bool {
    let is_variable = |it| {
        module
            .def_inst(it)
            .is_some_and(|it| module.op(it) == InstKind::Var.into())
    };
    let access = module
        .def_inst(pointer)
        .filter(|&it| matches!(module.op(it), Op::Ordinary(InstKind::Access { .. })));
    access.map_or(is_variable(pointer), |inst| {
        let (base, mut indexes) = (module.arg(inst, 0), module.operands(inst)[1..].iter());
        let whole = module
            .pointee(module.type_of(base))
            .filter(|_| is_variable(base));
        whole
            .and_then(|ty| indexes.try_fold(ty, |ty, &it| Some(constant_part(module, ty, it)?.1)))
            .is_some()
    })
}

/// Whether `inst` is a load or store that need not stay one.
pub(crate) fn is_plain_access(module: &Module, memory: &mut Memory, inst: Inst) -> bool {
    matches!(
        module.op(inst),
        Op::Ordinary(InstKind::Load | InstKind::Store)
    ) && memory.accessed_region(module, inst) != Region::Volatile
}
