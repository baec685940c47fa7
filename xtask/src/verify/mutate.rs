//! Single changes to an instruction, such as a slip of the hand or a faulty pass would make.

use ir_core::conventions::{Family, ImageOp};
use ir_core::{
    Builder, BuiltinFn as F, Constant, Inst, InstKind, Module, Op, Opcode as O, Operand,
    ScalarKind, Terminator, TypeKind, Value,
};
use ir_data::{NumberType, Random};

/// A kind of change. Its function gives `None` if the instruction offers no such change.
pub(super) type Kind = (
    &'static str,
    fn(&mut Module, Inst, &mut Random) -> Option<()>,
);

pub(super) const KINDS: [Kind; 7] = [
    ("opcode", opcode),
    ("comparison", comparison),
    ("constant", constant),
    ("swapped operands", swap),
    ("index", index),
    ("dropped store", drop_store),
    ("negated branch", negate),
];

/// Each may become another of its row.
const OPCODES: &[&[O]] = &[
    &[O::IAdd, O::ISub, O::IMul],
    &[O::FAdd, O::FSub, O::FMul, O::FDiv],
    &[O::UDiv, O::UMod],
    &[O::SDiv, O::SMod],
    &[O::SRem, O::SDiv],
    &[O::FMod, O::FRem, O::FDiv],
    &[O::BitwiseAnd, O::BitwiseOr, O::BitwiseXor],
    &[
        O::ShiftLeftLogical,
        O::ShiftRightLogical,
        O::ShiftRightArithmetic,
    ],
    &[
        O::LogicalAnd,
        O::LogicalOr,
        O::LogicalEqual,
        O::LogicalNotEqual,
    ],
    &[O::SNegate, O::Not, O::BitReverse, O::BitCount],
    &[O::FNegate, O::CopyObject],
    &[O::LogicalNot, O::CopyObject],
    &[O::Transpose, O::CopyObject],
    &[O::Any, O::All],
    &[O::IsNan, O::IsInf],
    &[O::ConvertSToF, O::ConvertUToF],
    &[O::BitFieldSExtract, O::BitFieldUExtract],
    &[O::DPdx, O::DPdy, O::Fwidth],
    &[O::DPdxFine, O::DPdyFine, O::FwidthFine],
    &[O::DPdxCoarse, O::DPdyCoarse, O::FwidthCoarse],
    &[
        O::AtomicIAdd,
        O::AtomicISub,
        O::AtomicAnd,
        O::AtomicOr,
        O::AtomicXor,
        O::AtomicExchange,
    ],
    &[O::AtomicUMin, O::AtomicUMax],
    &[O::AtomicSMin, O::AtomicSMax],
    &[
        O::GroupNonUniformIAdd,
        O::GroupNonUniformUMin,
        O::GroupNonUniformUMax,
    ],
    &[
        O::GroupNonUniformFAdd,
        O::GroupNonUniformFMin,
        O::GroupNonUniformFMax,
    ],
];

const FUNCTIONS: &[&[F]] = &[
    &[F::Min, F::Max],
    &[F::NMin, F::NMax],
    &[F::Floor, F::Ceil, F::Trunc, F::Round, F::Fract],
    &[F::Abs, F::Sign],
    &[F::Sin, F::Cos, F::Tan],
    &[F::Asin, F::Acos, F::Atan],
    &[F::Sinh, F::Cosh, F::Tanh],
    &[F::Exp, F::Exp2],
    &[F::Log, F::Log2],
    &[F::Sqrt, F::InverseSqrt],
    &[F::Radians, F::Degrees],
    &[F::Pow, F::Atan2, F::Step],
    &[F::Clamp, F::Mix, F::SmoothStep, F::Fma],
    &[F::Cross, F::Reflect],
    &[F::FindLsb, F::FindMsb],
    &[F::PackSnorm4x8, F::PackUnorm4x8],
    &[F::UnpackSnorm4x8, F::UnpackUnorm4x8],
    &[F::PackSnorm2x16, F::PackUnorm2x16, F::PackHalf2x16],
    &[F::UnpackSnorm2x16, F::UnpackUnorm2x16, F::UnpackHalf2x16],
];

const COMPARISONS: &[&[O]] = &[
    &[
        O::SLessThan,
        O::SLessThanEqual,
        O::SGreaterThan,
        O::SGreaterThanEqual,
        O::IEqual,
        O::INotEqual,
    ],
    &[
        O::ULessThan,
        O::ULessThanEqual,
        O::UGreaterThan,
        O::UGreaterThanEqual,
        O::IEqual,
        O::INotEqual,
    ],
    &[
        O::FOrdLessThan,
        O::FOrdLessThanEqual,
        O::FOrdGreaterThan,
        O::FOrdGreaterThanEqual,
        O::FOrdEqual,
        O::FUnordNotEqual,
    ],
    &[O::FOrdNotEqual, O::FOrdEqual, O::FOrdLessThan],
];

pub(super) fn pick<T: Copy>(choices: &[T], random: &mut Random) -> Option<T> {
    choices
        .get((random.bits() % choices.len().max(1) as u64) as usize)
        .copied()
}

fn another<T: Copy + PartialEq>(rows: &[&[T]], old: T, random: &mut Random) -> Option<T> {
    let row = rows.iter().find(|it| it.contains(&old))?;
    pick(
        &Vec::from_iter(row.iter().copied().filter(|&it| it != old)),
        random,
    )
}

fn set_op(module: &mut Module, inst: Inst, op: impl Into<Op>) -> Option<()> {
    let operands = module.operands(inst).to_vec();
    module.rewrite(inst, op, &operands);
    Some(())
}

fn opcode(module: &mut Module, inst: Inst, random: &mut Random) -> Option<()> {
    match module.op(inst) {
        Op::Ordinary(InstKind::Builtin(old)) => {
            set_op(module, inst, another(FUNCTIONS, old, random)?)
        }
        // A copy of anything is no negation.
        op if op == O::CopyObject.into() => None,
        op => set_op(module, inst, another(OPCODES, op.opcode()?, random)?),
    }
}

fn comparison(module: &mut Module, inst: Inst, random: &mut Random) -> Option<()> {
    let new = another(COMPARISONS, module.op(inst).opcode()?, random)?;
    set_op(module, inst, new)
}

/// An integer grows by one, a float by a tenth or from zero to one, and a truth is flipped.
fn constant(module: &mut Module, inst: Inst, random: &mut Random) -> Option<()> {
    let count = module.operands(inst).len();
    let data = match (module.op(inst), module.op(inst).opcode().map(Family::of)) {
        (Op::Ordinary(InstKind::Store), _) => 1..2,
        (Op::Ordinary(InstKind::Builtin(_) | InstKind::Call | InstKind::Loop(_)), _) => 0..count,
        (Op::Terminator(_), _) => 0..count,
        (_, Some(Family::Atomic)) if count > 3 => count - 1..count,
        (_, Some(family)) if family.is_computation() || family == Family::Composite => 0..count,
        (op, _) if op.opcode().and_then(ImageOp::of).is_some() => 1..count,
        _ => return None,
    };
    let is_constant = |at: &usize| {
        let constant = module.operands(inst)[*at]
            .value()
            .and_then(|it| module.constant(it));
        constant.is_some_and(|it| !matches!(it, Constant::Undef))
    };
    let at = pick(&Vec::from_iter(data.filter(is_constant)), random)?;
    let old = module.operands(inst)[at].value()?;
    let new = changed(module, old, random)?;
    module.set_operand(inst, at, new);
    Some(())
}

fn changed(module: &mut Module, constant: Value, random: &mut Random) -> Option<Value> {
    let ty = module.type_of(constant);
    if let TypeKind::Scalar(scalar) = module.type_kind(ty) {
        let bits = module.constant_bits(constant)?;
        let new = match scalar.kind {
            ScalarKind::Bool => bits ^ 1,
            ScalarKind::Float => {
                let number = NumberType::of(scalar)?;
                let old = number.read(&bits.to_le_bytes()).to_f64();
                number
                    .nearest(if old == 0.0 { 1.0 } else { old * 1.1 })
                    .bits()
            }
            _ => scalar.truncate(bits.wrapping_add(1)),
        };
        return (new != bits).then(|| module.scalar_constant(ty, new));
    }
    let mut parts: Vec<Value> = match module.constant(constant)? {
        Constant::Composite(parts) => parts.iter().filter_map(|it| it.value()).collect(),
        Constant::Null => (0..module.part_count(ty).filter(|&it| it <= 256)? as u32)
            .map(|at| module.part_type(ty, at).map(|it| module.null(it)))
            .collect::<Option<_>>()?,
        _ => return None,
    };
    let at = pick(&Vec::from_iter(0..parts.len()), random)?;
    parts[at] = changed(module, parts[at], random)?;
    Some(module.composite_constant(ty, &parts))
}

fn swap(module: &mut Module, inst: Inst, _: &mut Random) -> Option<()> {
    let first = match module.op(inst) {
        Op::Ordinary(InstKind::Builtin(
            F::Pow | F::Atan2 | F::Step | F::Cross | F::Reflect | F::Mix | F::SmoothStep,
        )) => 0,
        Op::Ordinary(InstKind::Spirv(opcode)) => match (opcode, Family::of(opcode)) {
            (O::Select, _) => 1,
            (O::IEqual | O::INotEqual | O::FOrdEqual | O::FOrdNotEqual, _) => return None,
            (O::FUnordEqual | O::FUnordNotEqual, _) => return None,
            (O::ISub | O::FSub | O::FDiv | O::MatrixTimesMatrix | O::OuterProduct, _) => 0,
            (O::ShiftLeftLogical | O::ShiftRightLogical | O::ShiftRightArithmetic, _) => 0,
            (O::CompositeConstruct, _) | (_, Family::Division | Family::Comparison) => 0,
            _ => return None,
        },
        _ => return None,
    };
    let mut operands = module.operands(inst).to_vec();
    (operands.get(first + 1)? != &operands[first]).then_some(())?;
    operands.swap(first, first + 1);
    module.set_operands(inst, &operands);
    Some(())
}

/// A fixed index becomes another that is in range, and any other grows by one.
fn index(module: &mut Module, inst: Inst, random: &mut Random) -> Option<()> {
    let opcode = module.op(inst).opcode()?;
    let first = match opcode {
        O::AccessChain | O::InBoundsAccessChain | O::CompositeExtract => 1,
        O::CompositeInsert | O::VectorShuffle => 2,
        _ => return None,
    };
    let at = pick(&Vec::from_iter(first..module.operands(inst).len()), random)?;
    let known =
        |it: Operand| (it.literal().map(u64::from)).or_else(|| module.constant_bits(it.value()?));
    let mut ty = module.type_of(module.arg(inst, first - 1));
    let count = if opcode == O::VectorShuffle {
        module.part_count(ty)
    } else {
        ty = module.pointee(ty).unwrap_or(ty);
        for &operand in &module.operands(inst)[first..at] {
            ty = module.part_type(ty, known(operand).unwrap_or(0) as u32)?;
        }
        module.part_count(ty)
    };
    let operand = module.operands(inst)[at];
    let new = known(operand).map(|old| {
        let others = (0..count.unwrap_or(old + 2).min(64)).filter(|&it| it != old);
        pick(&Vec::from_iter(others), random)
    });
    let new = match (operand.value(), new) {
        (None, new) => Operand::Literal(new?? as u32),
        (Some(old), Some(new)) => module.scalar_constant(module.type_of(old), new?).into(),
        (Some(old), None) => {
            let one = module.scalar_constant(module.type_of(old), 1);
            Builder::before(module, inst).add(old, one).into()
        }
    };
    module.set_operand(inst, at, new);
    Some(())
}

fn drop_store(module: &mut Module, inst: Inst, _: &mut Random) -> Option<()> {
    let stores = [O::Store, O::ImageWrite, O::AtomicStore, O::CopyMemory];
    (stores.contains(&module.op(inst).opcode()?)).then(|| module.remove(inst))
}

fn negate(module: &mut Module, inst: Inst, _: &mut Random) -> Option<()> {
    let (Op::Ordinary(InstKind::If(_) | InstKind::BranchIf { .. })
    | Op::Terminator(Terminator::BreakIf { .. })) = module.op(inst)
    else {
        return None;
    };
    let condition = module.arg(inst, 0);
    let negated = Builder::before(module, inst).not(condition);
    module.set_operand(inst, 0, negated);
    Some(())
}
