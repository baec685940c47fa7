//! The unary and binary operators.

use wgsl_lang::Scalar;

use super::floats::Float;
use super::integers::Integer;
use super::{Evaluator, Fault, Outcome, shape};
use crate::constants::{Constant, Number};
use crate::tree::{BinaryOp, UnaryOp};
use crate::types::Type;

impl Evaluator<'_, '_> {
    /// `-`, `!` or `~`.
    pub(crate) fn unary(&mut self, op: UnaryOp, operand: Constant) -> Outcome {
        let integer = Integer(self.shape_of(operand)?.scalar);
        self.build(self.constants.ty(operand), |this, column, row| {
            Ok(match (op, this.at(operand, column, row)) {
                (UnaryOp::Negate, Number::Float(value)) => Number::Float(-value),
                // The lowest value is its own negation, even where it is abstract.
                (UnaryOp::Negate, Number::Int(value)) => {
                    Number::Int(integer.wrap(value.wrapping_neg()))
                }
                (UnaryOp::Complement, Number::Int(value)) => Number::Int(integer.wrap(!value)),
                (UnaryOp::Not, Number::Bool(value)) => Number::Bool(!value),
                _ => return Err(Fault::operands()),
            })
        })
    }

    /// Any operator but `&&` and `||`. Both operands have one scalar, but for a shift's count,
    /// which has `u32`. A scalar beside a vector or a matrix is still a scalar.
    pub(crate) fn binary(
        &mut self,
        op: BinaryOp,
        left: Constant,
        right: Constant,
        result: Type,
    ) -> Outcome {
        let (a, b) = (self.shape_of(left)?, self.shape_of(right)?);
        let is_product = op == BinaryOp::Multiply
            && (a.is_matrix() || b.is_matrix())
            && !(a.is_scalar() || b.is_scalar());
        if !is_product {
            return self.build(result, |this, column, row| {
                let (x, y) = (this.at(left, column, row), this.at(right, column, row));
                combine(op, a.scalar, x, y)
            });
        }
        self.build(result, |this, column, row| {
            let terms = (0..b.rows.into()).map(|inner| match a.is_matrix() {
                true => (this.at(left, inner, row), this.at(right, column, inner)),
                false => (this.at(left, 0, inner), this.at(right, row, inner)),
            });
            let terms = terms.map(|(x, y)| (x.float(), y.float()));
            Float(a.scalar).sum_of_products(terms).map(Number::Float)
        })
    }

    /// Checks a right operand whose left has no value: a zero divisor, or too wide a shift.
    pub(crate) fn check_right(
        &self,
        op: BinaryOp,
        left: Type,
        right: Constant,
    ) -> Result<(), Fault> {
        match shape(left) {
            Ok(left) if left.scalar.is_integer() => (self.constants.numbers(right))
                .try_for_each(|it| Integer(left.scalar.concrete()).check_right(op, it.int())),
            _ => Ok(()),
        }
    }
}

/// An operator on two numbers, of which the left has this type.
#[inline]
pub(super) fn combine(op: BinaryOp, scalar: Scalar, a: Number, b: Number) -> Result<Number, Fault> {
    let is_less = |a: Number, b: Number| match (a, b) {
        (Number::Int(a), Number::Int(b)) => a < b,
        _ => a.float() < b.float(),
    };
    Ok(match (op, a) {
        (BinaryOp::Equal, _) => Number::Bool(a == b),
        (BinaryOp::NotEqual, _) => Number::Bool(a != b),
        (BinaryOp::Less, _) => Number::Bool(is_less(a, b)),
        (BinaryOp::LessEqual, _) => Number::Bool(!is_less(b, a)),
        (BinaryOp::Greater, _) => Number::Bool(is_less(b, a)),
        (BinaryOp::GreaterEqual, _) => Number::Bool(!is_less(a, b)),
        (BinaryOp::And, Number::Bool(a)) => Number::Bool(a && b.is_true()),
        (BinaryOp::Or, Number::Bool(a)) => Number::Bool(a || b.is_true()),
        (_, Number::Int(a)) => Number::Int(Integer(scalar).arithmetic(op, a, b.int())?),
        (_, Number::Float(a)) => Number::Float(Float(scalar).arithmetic(op, a, b.float())?),
        (_, Number::Bool(_)) => return Err(Fault::operands()),
    })
}
