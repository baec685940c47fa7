//! The optional operands of loads, stores and copies.

use crate::{Inst, MemoryAccess, Module, Opcode, Operand};

/// Each bit that is set, lowest first.
pub(super) fn bits(mut mask: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = mask & mask.wrapping_neg();
        mask ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

/// What an instruction asks of its accesses to memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemoryOperands {
    /// The operands of what it reads.
    pub read: MemoryAccess,
    /// The operands of what it writes.
    pub written: MemoryAccess,
}

impl MemoryOperands {
    /// Those of a load, a store or a copy. Any other instruction gives none.
    #[inline]
    pub fn of(module: &Module, inst: Inst) -> Self {
        let operands = module.operands(inst);
        let mask_at = |index: usize| {
            let mask = operands.get(index).copied().and_then(Operand::literal);
            mask.map(MemoryAccess)
        };
        let copy = |index: usize| {
            let target = mask_at(index).unwrap_or_default();
            // A copy's only mask is for both sides. A second one, if any, is the source's.
            let source = mask_at(index + 1 + parameter_count(target));
            (source.or(Some(target)), Some(target))
        };
        let (read, written) = match module.op(inst).opcode() {
            Some(Opcode::Load) => (mask_at(1), None),
            Some(Opcode::Store) => (None, mask_at(2)),
            Some(Opcode::CooperativeMatrixLoadKHR) => (mask_at(3), None),
            Some(Opcode::CooperativeMatrixStoreKHR) => (None, mask_at(4)),
            Some(Opcode::CopyMemory) => copy(2),
            Some(Opcode::CopyMemorySized) => copy(3),
            _ => (None, None),
        };
        Self {
            read: read.unwrap_or_default(),
            written: written.unwrap_or_default(),
        }
    }

    /// Each bit that either side has, alone, for a consumer to account for.
    #[inline]
    pub fn flags(self) -> impl Iterator<Item = MemoryAccess> {
        bits(self.read.0 | self.written.0).map(MemoryAccess)
    }
}

/// How many operands follow a mask.
fn parameter_count(mask: MemoryAccess) -> usize {
    let kind = spirv_syntax::grammar::EnumKind::MemoryAccess;
    bits(mask.0)
        .map(|bit| kind.parameters(bit).map_or(0, <[_]>::len))
        .sum()
}
