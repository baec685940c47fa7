//! Makes a module's float arithmetic a little wrong, to learn how much its outputs rest on rounding.
//!
//! No fixed tolerance suits both `x * y` and `floor(x / y)`, or a sum that cancels. So each operand
//! and result of an instruction that rounds is scaled by a few units in its last place. What that does
//! to an output is what reordering or fusing the arithmetic could do.

use ir_core::conventions::Family;
use ir_core::{
    Builder, BuiltinFn, Inst, InstKind, Module, Op, Opcode, Operand, Scalar, ScalarKind, TypeKind,
    Value,
};

use super::{Knobs, Words};
use crate::random::Random;

/// The places in a shader take turns with so many errors. It is prime, so that repeated code does
/// not repeat them.
const ERRORS: u32 = 251;

/// One way to be a little wrong.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Jitter {
    seed: u64,
    /// Each set of errors is tried in both directions.
    sign: f32,
    /// Whether numbers of few digits are moved too. Sums of those are exact in any order, so a loop
    /// that counts in floats is right to rely on them. But in `(1000 - 1000) + 0.1` they matter.
    pub(crate) moves_short_numbers: bool,
}

impl Jitter {
    const SINGLE_MASK_WORD: u32 = Knobs::FIRST_JITTER_WORD;
    const HALF_MASK_WORD: u32 = Self::SINGLE_MASK_WORD + 1;
    const FIRST_ERROR_WORD: u32 = Self::HALF_MASK_WORD + 1;

    pub(crate) fn all(seed: u64) -> impl Iterator<Item = Self> {
        (0..24).map(move |turn: u64| Self {
            seed: seed.wrapping_add(turn / 2),
            sign: if turn.is_multiple_of(2) { 1.0 } else { -1.0 },
            moves_short_numbers: turn / 2 % 3 == 1,
        })
    }

    pub(super) fn words(self) -> impl Iterator<Item = u32> {
        // A number is moved if, as a single, it has one of these bits.
        let masks = match self.moves_short_numbers {
            true => [u32::MAX; 2],
            false => [0xFF, 0x7FFF],
        };
        let mut random = Random::new(self.seed, 0);
        let mut error = move || (random.sign() * random.between(1.0, 3.0)) as f32;
        let errors = (0..ERRORS).map(move |_| (self.sign * error()).to_bits());
        masks.into_iter().chain(errors)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Rounds {
    /// Short operands give an exact result.
    IfLong,
    Always,
}

fn rounds(op: Op) -> Option<Rounds> {
    use BuiltinFn as F;
    use Opcode as O;
    Some(match op {
        Op::Ordinary(InstKind::Builtin(function)) => match function {
            F::Fma | F::Mix | F::Cross | F::Determinant | F::Reflect => Rounds::IfLong,
            F::Radians
            | F::Degrees
            | F::Sin
            | F::Cos
            | F::Tan
            | F::Asin
            | F::Acos
            | F::Atan
            | F::Sinh
            | F::Cosh
            | F::Tanh
            | F::Asinh
            | F::Acosh
            | F::Atanh
            | F::Atan2
            | F::Pow
            | F::Exp
            | F::Log
            | F::Exp2
            | F::Log2
            | F::Sqrt
            | F::InverseSqrt
            | F::MatrixInverse
            | F::SmoothStep
            | F::Length
            | F::Distance
            | F::Normalize
            | F::Refract => Rounds::Always,
            _ => return None,
        },
        Op::Ordinary(InstKind::Spirv(opcode)) => match opcode {
            O::FDiv => Rounds::Always,
            O::FNegate | O::Transpose => return None,
            O::FMod
            | O::FRem
            | O::GroupNonUniformFAdd
            | O::GroupNonUniformFMul
            | O::AtomicFAddEXT => Rounds::IfLong,
            _ => match Family::of(opcode) {
                Family::Arithmetic | Family::LinearAlgebra | Family::Derivative => Rounds::IfLong,
                _ => return None,
            },
        },
        _ => return None,
    })
}

pub(super) fn add(module: &mut Module, code: &[Inst], knobs: Words) {
    let mut jitterer = Jitterer { knobs, turn: 0 };
    for &inst in code {
        let op = module.op(inst);
        let Some((rounds, result)) = rounds(op).zip(module.result(inst)) else {
            continue;
        };
        let ty = module.type_of(result);
        let mut b = Builder::before(module, inst);
        let mut operands = b.operands(inst).to_vec();
        let mut has_floats = false;
        for (at, operand) in operands.iter_mut().enumerate() {
            // A whole exponent is multiplied out, which a negative base needs.
            let is_exponent = op == BuiltinFn::Pow.into() && at == 1;
            if let Some(value) = operand.value().filter(|_| !is_exponent) {
                let moved = jitterer.moved(&mut b, value, Rounds::IfLong);
                has_floats |= moved != value;
                *operand = moved.into();
            }
        }
        if has_floats {
            let computed = b.emit(op, ty, &operands);
            let moved = jitterer.moved(&mut b, computed, rounds);
            module.retain_annotations(result, |_| false);
            module.rewrite(inst, Opcode::CopyObject, &[Operand::from(moved)]);
        }
    }
}

struct Jitterer {
    knobs: Words,
    turn: u32,
}

impl Jitterer {
    /// A float, or a vector or matrix of them, with an error in each. Any other value is as it was.
    fn moved(&mut self, b: &mut Builder<'_>, value: Value, rounds: Rounds) -> Value {
        let ty = b.type_of(value);
        if let TypeKind::Matrix { count, .. } = b.type_kind(ty) {
            let columns = Vec::from_iter((0..count).map(|column| {
                let column = b.extract(value, &[column]);
                self.moved(b, column, rounds)
            }));
            return b.construct(ty, columns.as_slice());
        }
        let Some(shape) = (b.numeric(ty)).filter(|it| it.scalar.kind == ScalarKind::Float) else {
            return value;
        };
        let (last_place, mask) = match shape.scalar.width {
            16 => (1.0 / 2048.0, Jitter::HALF_MASK_WORD),
            32 => (f32::EPSILON, Jitter::SINGLE_MASK_WORD),
            _ => (f64::EPSILON as f32, Jitter::SINGLE_MASK_WORD),
        };
        let errors = Vec::from_iter((0..shape.count).map(|_| {
            self.turn = (self.turn + 1) % ERRORS;
            (self.knobs).load_float(b, Jitter::FIRST_ERROR_WORD + self.turn)
        }));
        let error = match errors[..] {
            [only] => only,
            _ => b.vector(errors.as_slice()),
        };
        let error = b.mul(error, last_place);
        let (error, one) = (
            b.convert(shape.scalar, error),
            b.convert(shape.scalar, 1.0_f32),
        );
        let factor = b.add(error, one);
        let moved = b.mul(value, factor);
        if rounds == Rounds::Always {
            return moved;
        }
        let single = b.convert(Scalar::F32, value);
        let (bits, mask) = (
            b.bitcast(Scalar::U32.vec(shape.count), single),
            self.knobs.load(b, mask),
        );
        let last_digits = b.and(bits, mask);
        let is_long = b.ne(last_digits, 0_u32);
        b.select(is_long, moved, value)
    }
}
