//! Works out constant expressions.

use wgsl_lang::BuiltinFunction;

use crate::constants::{Constant, Constants};
use crate::tree::{BinaryOp, UnaryOp};
use crate::types::{Type, Types};

/// Why an expression has no value, as the message of an error.
#[derive(Debug)]
pub(crate) struct Fault(pub Box<str>);

pub(crate) type Outcome = Result<Constant, Fault>;

/// What evaluation keeps from one expression to the next: the steps that are left, and the arrays
/// that it has converted.
#[derive(Debug)]
pub(crate) struct Work {}

impl Work {
    pub(crate) fn new(_text_bytes: usize) -> Self {
        Self {}
    }
}

/// The checker has made sure of the types: each operand has the type that its overload takes.
pub(crate) struct Evaluator<'a, 't> {
    pub types: &'a Types<'t>,
    pub constants: &'a mut Constants,
    pub work: &'a mut Work,
}

impl Evaluator<'_, '_> {
    /// Converts a value to a type of its shape, automatically or as `T(value)` does.
    pub(crate) fn convert(&mut self, _value: Constant, _to: Type) -> Outcome {
        todo!()
    }

    /// A scalar for a number that a pipeline gives an override.
    pub(crate) fn host_number(&mut self, _value: f64, _to: Type) -> Outcome {
        todo!()
    }

    /// `-`, `!` or `~`.
    pub(crate) fn unary(&mut self, _op: UnaryOp, _operand: Constant) -> Outcome {
        todo!()
    }

    /// Any operator but `&&` and `||`. Both operands have one scalar, but for a shift's count,
    /// which has `u32`. A scalar beside a vector or a matrix is still a scalar.
    pub(crate) fn binary(
        &mut self,
        _op: BinaryOp,
        _left: Constant,
        _right: Constant,
        _result: Type,
    ) -> Outcome {
        todo!()
    }

    /// Checks a right operand whose left has no value: a zero divisor, or too wide a shift.
    pub(crate) fn check_right(
        &self,
        _op: BinaryOp,
        _left: Type,
        _right: Constant,
    ) -> Result<(), Fault> {
        todo!()
    }

    /// A builtin that `is_const`, after `builtins::check_values` has passed.
    pub(crate) fn builtin(
        &mut self,
        _function: BuiltinFunction,
        _arguments: &[Constant],
        _result: Type,
    ) -> Outcome {
        todo!()
    }
}
