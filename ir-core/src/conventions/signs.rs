//! The signs that integer opcodes mean. SPIR-V goes by the opcode, and text languages by the types.

use crate::{Module, Opcode, Operand, ScalarKind, Type};

/// The sign that an operand or a result must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sign {
    /// Signed.
    Signed,
    /// Unsigned.
    Unsigned,
    /// That of the result, or of the first operand where the result is not an integer.
    Common,
    /// It is not an integer, or no target minds.
    Any,
}

/// The signs of one opcode.
#[derive(Clone, Copy, Debug)]
pub struct Signs {
    result: Sign,
    /// One for each value among the operands.
    operands: &'static [Sign],
}

impl Signs {
    /// Those of an opcode, if its meaning depends on a sign or its types may differ in one.
    #[inline(always)]
    pub fn of(opcode: Opcode) -> Option<Self> {
        use Opcode as Op;
        use Sign::{Any, Common, Signed, Unsigned};
        let (result, operands): (_, &[_]) = match opcode {
            Op::IAdd | Op::ISub | Op::IMul | Op::IEqual | Op::INotEqual => (Any, &[Common; 2]),
            Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor | Op::Not | Op::BitCount => {
                (Any, &[Common; 2])
            }
            Op::SDiv | Op::SRem | Op::SMod | Op::SNegate | Op::SMulExtended => {
                (Signed, &[Signed; 2])
            }
            Op::SLessThan | Op::SLessThanEqual | Op::SGreaterThan | Op::SGreaterThanEqual => {
                (Any, &[Signed; 2])
            }
            Op::ULessThan | Op::ULessThanEqual | Op::UGreaterThan | Op::UGreaterThanEqual => {
                (Any, &[Unsigned; 2])
            }
            Op::SConvert | Op::ConvertSToF | Op::ConvertFToS => (Signed, &[Signed]),
            Op::UConvert | Op::ConvertUToF => (Unsigned, &[Unsigned]),
            Op::ShiftLeftLogical => (Any, &[Common, Unsigned]),
            Op::ShiftRightArithmetic | Op::BitFieldSExtract => {
                (Signed, &[Signed, Unsigned, Unsigned])
            }
            Op::ShiftRightLogical | Op::BitFieldUExtract => (Unsigned, &[Unsigned; 3]),
            Op::BitFieldInsert => (Any, &[Any, Any, Unsigned, Unsigned]),
            Op::GroupNonUniformSMin | Op::GroupNonUniformSMax => (Signed, &[Any, Signed]),
            Op::GroupNonUniformUMin | Op::GroupNonUniformUMax => (Unsigned, &[Any, Unsigned]),
            _ => return None,
        };
        Some(Self { result, operands })
    }

    /// The kind that a result of type `ty` must have, if it has the other. That of a struct is the
    /// kind of its members.
    #[inline]
    pub fn wrong_result(self, module: &Module, ty: Type) -> Option<ScalarKind> {
        let wanted = self.result.kind(None)?;
        let half = module.members(ty).next();
        (integer_kind(module, half.unwrap_or(ty))? != wanted).then_some(wanted)
    }

    /// The position of each operand that has the wrong sign, with the kind that it must have.
    #[inline]
    pub fn wrong_operands<'a>(
        self,
        module: &'a Module,
        ty: Type,
        operands: &'a [Operand],
    ) -> impl Iterator<Item = (usize, ScalarKind)> + 'a {
        let mut common = integer_kind(module, ty);
        let values = (0..)
            .zip(operands)
            .filter_map(|(index, it)| Some((index, it.value()?)));
        values
            .zip(self.operands)
            .filter_map(move |((index, value), sign)| {
                let kind = integer_kind(module, module.type_of(value))?;
                let wanted = sign.kind(Some(*common.get_or_insert(kind)))?;
                (kind != wanted).then_some((index, wanted))
            })
    }

    /// Whether the types of an operation say what its opcode does.
    #[inline]
    pub fn are_met(self, module: &Module, ty: Type, operands: &[Operand]) -> bool {
        // Nearly always, two operands have one type, which then needs only one look.
        if let &[Operand::Value(left), Operand::Value(right)] = operands
            && let [first, second, ..] = self.operands
            && let own = module.type_of(left)
            && first == second
            && own == module.type_of(right)
        {
            let is_like_result =
                own == ty || integer_kind(module, ty).is_none() && self.result == Sign::Any;
            let kind = integer_kind(module, own);
            if is_like_result && first.kind(kind) == kind {
                return true;
            }
        }
        self.wrong_result(module, ty).is_none()
            && self.wrong_operands(module, ty, operands).next().is_none()
    }
}

impl Sign {
    #[inline]
    fn kind(self, common: Option<ScalarKind>) -> Option<ScalarKind> {
        match self {
            Self::Signed => Some(ScalarKind::Sint),
            Self::Unsigned => Some(ScalarKind::Uint),
            Self::Common => common,
            Self::Any => None,
        }
    }
}

#[inline]
fn integer_kind(module: &Module, ty: Type) -> Option<ScalarKind> {
    let scalar = module.numeric(ty)?.scalar;
    scalar.is_int().then_some(scalar.kind)
}
