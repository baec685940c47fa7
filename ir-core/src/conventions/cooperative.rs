//! The operands of `SPV_KHR_cooperative_matrix`.

use std::fmt;

use spirv_syntax::grammar::EnumKind;

use crate::{Module, Opcode, Operand, Type, Value};

/// The operands of `OpTypeCooperativeMatrixKHR`. Specialization may decide all but the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CooperativeMatrix {
    /// The type of an element.
    pub component: Type,
    /// The invocations that hold it together.
    pub scope: Value,
    /// How many rows it has.
    pub rows: Value,
    /// How many columns it has.
    pub columns: Value,
}

impl CooperativeMatrix {
    /// `None` for any other type.
    #[inline]
    pub fn of(module: &Module, ty: Type) -> Option<Self> {
        use Operand::{Type, Value};
        match (module.type_opcode(ty), module.type_operands(ty)) {
            (
                Opcode::TypeCooperativeMatrixKHR,
                &[
                    Type(component),
                    Value(scope),
                    Value(rows),
                    Value(columns),
                    _,
                ],
            ) => Some(Self {
                component,
                scope,
                rows,
                columns,
            }),
            _ => None,
        }
    }
}

/// How a cooperative matrix lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CooperativeLayout(pub u32);

impl CooperativeLayout {
    /// A row's elements lie side by side.
    pub const ROW_MAJOR: Self = Self(0);
    /// A column's elements lie side by side.
    pub const COLUMN_MAJOR: Self = Self(1);
}

impl fmt::Display for CooperativeLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        EnumKind::CooperativeMatrixLayout.display(self.0).fmt(f)
    }
}

/// What `OpCooperativeMatrixMulAddKHR` asks of integers. The sign in a type decides nothing there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MulAddOperands {
    /// For the two factors, the addend and the result.
    pub are_signed: [bool; 4],
    /// Whether the last sum stops at the ends of the result's range.
    pub saturates: bool,
}

impl MulAddOperands {
    /// `None` if the instruction's mask has any other bit.
    pub fn of(operands: &[Operand]) -> Option<Self> {
        let mask = operands.get(3).and_then(|it| it.literal()).unwrap_or(0);
        let has = |bit: u32| mask >> bit & 1 != 0;
        (mask >> 5 == 0).then(|| Self {
            are_signed: [0, 1, 2, 3].map(has),
            saturates: has(4),
        })
    }
}
