//! GLSL.std.450 as one table, for reading and for writing.
//!
//! In SPIR-V the instruction says whether integers are signed, whatever their types. In the IR the
//! types say it. The table gives, for each instruction, its builtin and the sign that each operand
//! and the result must have for the two to agree.
//!
//! ```
//! use glsl_ext::{Instruction, Sign};
//! use ir_core::{BuiltinFn, ScalarKind};
//!
//! let s_clamp = Instruction::for_builtin(BuiltinFn::Clamp, ScalarKind::Sint).unwrap();
//! assert_eq!(s_clamp.number(), 45);
//! assert_eq!(Instruction::from_number(45).unwrap().operand_sign(2), Sign::Signed);
//! ```

use ir_core::{BuiltinFn, ScalarKind};
use spirv::GlslStd450Op;

/// The name that `OpExtInstImport` gives the set.
pub const IMPORT_NAME: &str = "GLSL.std.450";

/// What the IR asks of the type of an operand or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// Nothing: it is no integer, or its sign does not matter.
    Any,
    /// It is a signed integer, or a vector of them.
    Signed,
    /// It is an unsigned integer, or a vector of them.
    Unsigned,
    /// It has the sign of the first operand.
    OfFirstOperand,
}

/// The signs of up to three operands, and of the result.
type Signs = ([Sign; 3], Sign);

const FLOAT: Signs = ([Sign::Any; 3], Sign::Any);
const SIGNED: Signs = ([Sign::Signed; 3], Sign::Signed);
const UNSIGNED: Signs = ([Sign::Unsigned; 3], Sign::Unsigned);
const EITHER_SIGN: Signs = ([Sign::OfFirstOperand; 3], Sign::OfFirstOperand);
const SIGNED_EXPONENT: Signs = ([Sign::Any, Sign::Signed, Sign::Any], Sign::Any);
const TO_BITS: Signs = ([Sign::Any; 3], Sign::Unsigned);
const FROM_BITS: Signs = ([Sign::Unsigned; 3], Sign::Any);

/// One instruction of the set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    number: u8,
    builtin: BuiltinFn,
    signs: Signs,
}

macro_rules! table {
    ($($name:ident $builtin:ident $signs:ident,)*) => {
        &[$(Instruction {
            number: GlslStd450Op::$name as u8,
            builtin: BuiltinFn::$builtin,
            signs: $signs,
        }),*]
    };
}

/// The whole set but `IMix`, which the specification reserves and forbids.
const TABLE: &[Instruction] = table! {
    Round Round FLOAT,
    RoundEven RoundEven FLOAT,
    Trunc Trunc FLOAT,
    FAbs Abs FLOAT,
    SAbs Abs SIGNED,
    FSign Sign FLOAT,
    SSign Sign SIGNED,
    Floor Floor FLOAT,
    Ceil Ceil FLOAT,
    Fract Fract FLOAT,
    Radians Radians FLOAT,
    Degrees Degrees FLOAT,
    Sin Sin FLOAT,
    Cos Cos FLOAT,
    Tan Tan FLOAT,
    Asin Asin FLOAT,
    Acos Acos FLOAT,
    Atan Atan FLOAT,
    Sinh Sinh FLOAT,
    Cosh Cosh FLOAT,
    Tanh Tanh FLOAT,
    Asinh Asinh FLOAT,
    Acosh Acosh FLOAT,
    Atanh Atanh FLOAT,
    Atan2 Atan2 FLOAT,
    Pow Pow FLOAT,
    Exp Exp FLOAT,
    Log Log FLOAT,
    Exp2 Exp2 FLOAT,
    Log2 Log2 FLOAT,
    Sqrt Sqrt FLOAT,
    InverseSqrt InverseSqrt FLOAT,
    Determinant Determinant FLOAT,
    MatrixInverse MatrixInverse FLOAT,
    Modf Modf FLOAT,
    ModfStruct ModfStruct FLOAT,
    FMin Min FLOAT,
    UMin Min UNSIGNED,
    SMin Min SIGNED,
    FMax Max FLOAT,
    UMax Max UNSIGNED,
    SMax Max SIGNED,
    FClamp Clamp FLOAT,
    UClamp Clamp UNSIGNED,
    SClamp Clamp SIGNED,
    FMix Mix FLOAT,
    Step Step FLOAT,
    SmoothStep SmoothStep FLOAT,
    Fma Fma FLOAT,
    Frexp Frexp FLOAT,
    FrexpStruct FrexpStruct FLOAT,
    Ldexp Ldexp SIGNED_EXPONENT,
    PackSnorm4x8 PackSnorm4x8 TO_BITS,
    PackUnorm4x8 PackUnorm4x8 TO_BITS,
    PackSnorm2x16 PackSnorm2x16 TO_BITS,
    PackUnorm2x16 PackUnorm2x16 TO_BITS,
    PackHalf2x16 PackHalf2x16 TO_BITS,
    PackDouble2x32 PackDouble2x32 FROM_BITS,
    UnpackSnorm2x16 UnpackSnorm2x16 FROM_BITS,
    UnpackUnorm2x16 UnpackUnorm2x16 FROM_BITS,
    UnpackHalf2x16 UnpackHalf2x16 FROM_BITS,
    UnpackSnorm4x8 UnpackSnorm4x8 FROM_BITS,
    UnpackUnorm4x8 UnpackUnorm4x8 FROM_BITS,
    UnpackDouble2x32 UnpackDouble2x32 TO_BITS,
    Length Length FLOAT,
    Distance Distance FLOAT,
    Cross Cross FLOAT,
    Normalize Normalize FLOAT,
    FaceForward FaceForward FLOAT,
    Reflect Reflect FLOAT,
    Refract Refract FLOAT,
    FindILsb FindLsb EITHER_SIGN,
    FindSMsb FindMsb SIGNED,
    FindUMsb FindMsb UNSIGNED,
    InterpolateAtCentroid InterpolateAtCentroid FLOAT,
    InterpolateAtSample InterpolateAtSample FLOAT,
    InterpolateAtOffset InterpolateAtOffset FLOAT,
    NMin NMin FLOAT,
    NMax NMax FLOAT,
    NClamp NClamp FLOAT,
};

static BY_NUMBER: [Option<Instruction>; GlslStd450Op::NClamp as usize + 1] = {
    let mut index = [None; _];
    let mut row = 0;
    while row < TABLE.len() {
        index[TABLE[row].number as usize] = Some(TABLE[row]);
        row += 1;
    }
    index
};

/// For each builtin, the instruction for a float, a signed and an unsigned first operand.
static BY_BUILTIN: [[Option<Instruction>; 3]; BuiltinFn::ALL.len()] = {
    let mut index = [[None; 3]; _];
    let mut row = 0;
    while row < TABLE.len() {
        let (it, slots) = (Some(TABLE[row]), &mut index[TABLE[row].builtin as usize]);
        match TABLE[row].signs.0[0] {
            Sign::Any => slots[0] = it,
            Sign::Signed => slots[1] = it,
            Sign::Unsigned => slots[2] = it,
            Sign::OfFirstOperand => (slots[1], slots[2]) = (it, it),
        }
        row += 1;
    }
    index
};

impl Instruction {
    /// The instruction that `OpExtInst` means by `number`.
    #[inline]
    pub fn from_number(number: u32) -> Option<Self> {
        *BY_NUMBER.get(number as usize)?
    }

    /// The instruction for `builtin` when its first operand is made of `kind`. A matrix or a
    /// pointer counts as [`ScalarKind::Float`].
    #[inline]
    pub fn for_builtin(builtin: BuiltinFn, kind: ScalarKind) -> Option<Self> {
        let [float, signed, unsigned] = BY_BUILTIN[builtin as usize];
        match kind {
            ScalarKind::Float => float,
            ScalarKind::Sint => signed,
            ScalarKind::Uint => unsigned,
            ScalarKind::Bool => None,
        }
    }

    /// Its number in the set.
    #[inline]
    pub fn number(self) -> u32 {
        self.number.into()
    }

    /// The builtin that it reads as.
    #[inline]
    pub fn builtin(self) -> BuiltinFn {
        self.builtin
    }

    /// What the IR asks of the operand at `index`.
    #[inline]
    pub fn operand_sign(self, index: usize) -> Sign {
        self.signs.0.get(index).copied().unwrap_or(Sign::Any)
    }

    /// What the IR asks of the result.
    #[inline]
    pub fn result_sign(self) -> Sign {
        self.signs.1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_covers_the_set() {
        for number in 0..256 {
            let defined = GlslStd450Op::from_u32(number).is_some_and(|op| op != GlslStd450Op::IMix);
            assert_eq!(
                Instruction::from_number(number).is_some(),
                defined,
                "{number}"
            );
        }
        for &builtin in BuiltinFn::ALL {
            assert!(
                TABLE.iter().any(|row| row.builtin == builtin),
                "{builtin:?}"
            );
        }
    }

    #[test]
    fn each_instruction_is_written_as_it_was_read() {
        for &row in TABLE {
            let kinds: &[_] = match row.operand_sign(0) {
                Sign::Any => &[ScalarKind::Float],
                Sign::Signed => &[ScalarKind::Sint],
                Sign::Unsigned => &[ScalarKind::Uint],
                Sign::OfFirstOperand => &[ScalarKind::Sint, ScalarKind::Uint],
            };
            for &kind in kinds {
                assert_eq!(Instruction::for_builtin(row.builtin, kind), Some(row));
            }
        }
    }

    #[test]
    fn a_builtin_has_no_instruction_for_a_kind_that_it_does_not_take() {
        assert_eq!(
            Instruction::for_builtin(BuiltinFn::Abs, ScalarKind::Uint),
            None
        );
        assert_eq!(
            Instruction::for_builtin(BuiltinFn::Sin, ScalarKind::Sint),
            None
        );
    }
}
