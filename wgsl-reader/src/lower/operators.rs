//! Operators and conversions.

use ir_core::{Builder, Opcode, Value};
use ir_passes::guards;
use smallvec::SmallVec;
use wgsl_lang::Scalar;

use super::Lowerer;
use super::types::ir_scalar;
use crate::tree::{BinaryOp, Expr, UnaryOp};
use crate::types::{Numeric, Type};

/// A scalar, a vector or a matrix.
#[derive(Clone, Copy)]
pub(super) struct Typed {
    pub value: Value,
    pub shape: Numeric,
}

impl Typed {
    pub(super) fn new(value: Value, ty: Type) -> Self {
        let shape = ty.numeric().expect("an operand is numeric");
        Self { value, shape }
    }
}

/// One of three things, for a float, a signed integer, and an unsigned one or a `bool`.
pub(super) fn by_scalar<T>(scalar: Scalar, [float, signed, unsigned]: [T; 3]) -> T {
    match scalar {
        Scalar::I32 | Scalar::AbstractInt => signed,
        Scalar::U32 | Scalar::Bool => unsigned,
        Scalar::F32 | Scalar::F16 | Scalar::AbstractFloat => float,
    }
}

fn opcode(op: BinaryOp, scalar: Scalar) -> Opcode {
    use {BinaryOp as B, Opcode as O};
    let choose = |opcodes| by_scalar(scalar, opcodes);
    match op {
        B::LogicalAnd | B::And if scalar == Scalar::Bool => O::LogicalAnd,
        B::LogicalOr | B::Or if scalar == Scalar::Bool => O::LogicalOr,
        B::Equal if scalar == Scalar::Bool => O::LogicalEqual,
        B::NotEqual | B::Xor if scalar == Scalar::Bool => O::LogicalNotEqual,
        B::LogicalAnd | B::And => O::BitwiseAnd,
        B::LogicalOr | B::Or => O::BitwiseOr,
        B::Xor => O::BitwiseXor,
        B::ShiftLeft => O::ShiftLeftLogical,
        B::ShiftRight if scalar == Scalar::U32 => O::ShiftRightLogical,
        B::ShiftRight => O::ShiftRightArithmetic,
        B::Add => choose([O::FAdd, O::IAdd, O::IAdd]),
        B::Subtract => choose([O::FSub, O::ISub, O::ISub]),
        B::Multiply => choose([O::FMul, O::IMul, O::IMul]),
        B::Divide => choose([O::FDiv, O::SDiv, O::UDiv]),
        B::Remainder => choose([O::FRem, O::SRem, O::UMod]),
        B::Equal => choose([O::FOrdEqual, O::IEqual, O::IEqual]),
        B::NotEqual => choose([O::FUnordNotEqual, O::INotEqual, O::INotEqual]),
        B::Less => choose([O::FOrdLessThan, O::SLessThan, O::ULessThan]),
        B::LessEqual => choose([O::FOrdLessThanEqual, O::SLessThanEqual, O::ULessThanEqual]),
        B::Greater => choose([O::FOrdGreaterThan, O::SGreaterThan, O::UGreaterThan]),
        B::GreaterEqual => choose([
            O::FOrdGreaterThanEqual,
            O::SGreaterThanEqual,
            O::UGreaterThanEqual,
        ]),
    }
}

/// `a % b` with no guard. Vulkan leaves `OpSRem` undefined for a negative operand.
fn signed_remainder(builder: &mut Builder<'_>, a: Value, b: Value) -> Value {
    let quotient = builder.div(a, b);
    let whole = builder.mul(quotient, b);
    builder.sub(a, whole)
}

impl Lowerer<'_, '_> {
    #[inline]
    pub(super) fn operand(&mut self, expr: Expr) -> Typed {
        Typed::new(self.value(expr), self.program[expr].ty)
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: Expr, ty: Type) -> Value {
        let operand = self.operand(operand);
        let opcode = match op {
            UnaryOp::Negate if operand.shape.scalar.is_float() => Opcode::FNegate,
            UnaryOp::Negate => Opcode::SNegate,
            UnaryOp::Not => Opcode::LogicalNot,
            _ => Opcode::Not,
        };
        let ty = self.ty(ty);
        self.code.emit(opcode, ty, &[operand.value.into()])
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Typed, right: Typed, ty: Type) -> Value {
        let (scalar, result) = (left.shape.scalar, self.ty(ty));
        if op == BinaryOp::Multiply
            && scalar.is_float()
            && let Some((opcode, [a, b])) = product(left, right)
        {
            return self.code.emit(opcode, result, &[a.into(), b.into()]);
        }
        let opcode = opcode(op, scalar);
        if left.shape.is_matrix() {
            return self.by_columns(ty, |this, index, column| {
                let args = [left, right].map(|it| this.extract(it.value, index, column));
                let column = this.ty(column);
                this.code.apply(opcode, column, &args)
            });
        }
        let (a, b) = (self.widen(left, right.shape), self.widen(right, left.shape));
        let guard = match op {
            _ if !scalar.is_integer() => None,
            // No pipeline can be made in which an expression of overrides needs its guard, unless
            // `&&` or `||` skips it.
            _ if self.body.is_specializing && self.body.short_circuits.is_empty() => {
                (opcode == Opcode::SRem).then_some(signed_remainder as fn(&mut Builder, _, _) -> _)
            }
            BinaryOp::Divide => Some(guards::divide as _),
            BinaryOp::Remainder => Some(guards::remainder as _),
            BinaryOp::ShiftLeft => Some(guards::shift_left as _),
            BinaryOp::ShiftRight => Some(guards::shift_right as _),
            _ => None,
        };
        match guard {
            Some(guard) => self.code.build(|builder| guard(builder, a, b)),
            None => self.code.emit(opcode, result, &[a.into(), b.into()]),
        }
    }

    /// Repeats a scalar that stands beside a vector.
    #[inline]
    pub(super) fn widen(&mut self, operand: Typed, other: Numeric) -> Value {
        match operand.shape.rows < other.rows {
            true => self.splat(operand.value, other.with(operand.shape.scalar)),
            false => operand.value,
        }
    }

    /// A matrix, of the columns that `column` makes from an index and their type.
    fn by_columns(
        &mut self,
        matrix: Type,
        mut column: impl FnMut(&mut Self, u32, Type) -> Value,
    ) -> Value {
        let shape = matrix.numeric().expect("it is a matrix");
        let ty = Type::vector(shape.scalar, shape.rows);
        let columns = (0..shape.columns).map(|index| column(self, index.into(), ty));
        let (columns, matrix) = (SmallVec::<[Value; 4]>::from_iter(columns), self.ty(matrix));
        self.code
            .apply(Opcode::CompositeConstruct, matrix, &columns)
    }

    /// A value as another type of its shape.
    pub(super) fn convert(&mut self, value: Value, from: Type, to: Type) -> Value {
        let (Some(source), Some(target), true) = (from.numeric(), to.numeric(), from != to) else {
            return value;
        };
        if source.is_matrix() {
            let from = Type::vector(source.scalar, source.rows);
            return self.by_columns(to, |this, index, to| {
                let column = this.extract(value, index, from);
                this.convert(column, from, to)
            });
        }
        let is_clamped = source.scalar.is_float() && target.scalar.is_integer();
        let to = ir_scalar(target.scalar);
        self.code.build(|b| match is_clamped {
            true => guards::float_to_integer(b, to, value),
            false => b.convert(to, value),
        })
    }

    /// The bits of an `i32` or a `u32` as a `u32`.
    pub(super) fn unsigned(&mut self, value: Value) -> Value {
        match self.code.constant_bits(value) {
            Some(known) => self.code.u32(known as u32),
            None => self.code.build(|b| b.bitcast(ir_core::Scalar::U32, value)),
        }
    }
}

/// The opcode and operands of a product of floats that is not component by component.
fn product(left: Typed, right: Typed) -> Option<(Opcode, [Value; 2])> {
    let (straight, turned) = ([left.value, right.value], [right.value, left.value]);
    let rank = |it: Typed| u8::from(it.shape.rows > 1) + u8::from(it.shape.columns > 1);
    Some(match (rank(left), rank(right)) {
        (1, 0) => (Opcode::VectorTimesScalar, straight),
        (0, 1) => (Opcode::VectorTimesScalar, turned),
        (2, 0) => (Opcode::MatrixTimesScalar, straight),
        (0, 2) => (Opcode::MatrixTimesScalar, turned),
        (2, 1) => (Opcode::MatrixTimesVector, straight),
        (1, 2) => (Opcode::VectorTimesMatrix, straight),
        (2, 2) => (Opcode::MatrixTimesMatrix, straight),
        _ => return None,
    })
}
