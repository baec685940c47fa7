//! Algebraic facts about operations.

use ir_core::conventions::Family;
use ir_core::{BuiltinFn, InstKind, Op, Opcode};

/// Whether each component of the result comes from the same component of the vector operands, and
/// no operand makes the behaviour undefined. Such an operation may run where nothing asked for it.
pub(crate) fn is_harmless_per_lane(op: Op) -> bool {
    use {BuiltinFn as B, Opcode as O};
    match op {
        // A float that is out of range has no integer.
        Op::Ordinary(InstKind::Spirv(O::ConvertFToU | O::ConvertFToS)) => false,
        Op::Ordinary(InstKind::Spirv(O::CopyObject)) => true,
        Op::Ordinary(InstKind::Spirv(opcode)) => matches!(
            Family::of(opcode),
            Family::Conversion
                | Family::Arithmetic
                | Family::Logic
                | Family::Comparison
                | Family::Bitwise
        ),
        Op::Ordinary(InstKind::Builtin(builtin)) => matches!(
            builtin,
            B::Abs
                | B::Sign
                | B::Floor
                | B::Ceil
                | B::Trunc
                | B::Fract
                | B::Step
                | B::Mix
                | B::Fma
                | B::Min
                | B::Max
                | B::Clamp
                | B::NMin
                | B::NMax
                | B::NClamp
        ),
        _ => false,
    }
}

/// Whether swapping the two operands changes no bit of the result, NaN payloads aside.
pub(crate) fn is_commutative(opcode: Opcode) -> bool {
    use Opcode as O;
    matches!(
        opcode,
        O::IAdd
            | O::IMul
            | O::FAdd
            | O::FMul
            | O::Dot
            | O::BitwiseAnd
            | O::BitwiseOr
            | O::BitwiseXor
            | O::LogicalAnd
            | O::LogicalOr
            | O::LogicalEqual
            | O::LogicalNotEqual
            | O::IEqual
            | O::INotEqual
            | O::FOrdEqual
            | O::FUnordNotEqual
    )
}

/// The comparison of integers or truths that holds just when this one does not.
pub(crate) fn opposite(opcode: Opcode) -> Option<Opcode> {
    use Opcode as O;
    const PAIRS: [(O, O); 6] = [
        (O::IEqual, O::INotEqual),
        (O::LogicalEqual, O::LogicalNotEqual),
        (O::ULessThan, O::UGreaterThanEqual),
        (O::SLessThan, O::SGreaterThanEqual),
        (O::UGreaterThan, O::ULessThanEqual),
        (O::SGreaterThan, O::SLessThanEqual),
    ];
    PAIRS
        .into_iter()
        .find_map(|(a, b)| (a == opcode).then_some(b).or((b == opcode).then_some(a)))
}
