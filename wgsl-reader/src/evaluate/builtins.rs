//! Sends each builtin to the code for its kind.

use smallvec::SmallVec;
use wgsl_lang::BuiltinFunction;

use super::floats::Float;
use super::geometry::Vector;
use super::integers::Integer;
use super::operators::combine;
use super::{Evaluator, Fault, Outcome};
use crate::constants::{Constant, Number};
use crate::tree::BinaryOp;
use crate::types::Type;

impl Evaluator<'_, '_> {
    /// A builtin that `is_const`, after `builtins::check_values` has passed.
    pub(crate) fn builtin(
        &mut self,
        function: BuiltinFunction,
        arguments: &[Constant],
        result: Type,
    ) -> Outcome {
        use BuiltinFunction::*;
        let &first = arguments.first().ok_or_else(Fault::operands)?;
        let scalar = self.shape_of(first)?.scalar;
        match (function, arguments) {
            (All | Any, _) => self.build(result, |this, _, _| {
                let mut numbers = this.constants.numbers(first);
                Ok(Number::Bool(match function {
                    All => numbers.all(Number::is_true),
                    _ => numbers.any(Number::is_true),
                }))
            }),
            (Bitcast, _) => self.bitcast(first, result),
            (Cross | Distance | FaceForward | Length | Normalize | Reflect | Refract, _) => {
                let vectors = self.vectors(arguments);
                let vector = Float(scalar).geometry(function, &vectors)?;
                self.build(result, |_, _, row| Ok(Number::Float(vector[row])))
            }
            (Determinant, _) => self.build(result, |this, _, _| {
                let columns = this.vectors(this.constants.parts(first));
                let columns: SmallVec<[_; 4]> = columns.iter().map(|it| &it[..]).collect();
                Float(scalar).determinant(&columns).map(Number::Float)
            }),
            (Dot, &[a, b]) => self.build(result, |this, _, _| {
                let mut products = (this.constants.numbers(a).zip(this.constants.numbers(b)))
                    .map(|(a, b)| combine(BinaryOp::Multiply, scalar, a, b));
                let start = products.next().ok_or_else(Fault::operands)??;
                products.try_fold(start, |sum, it| combine(BinaryOp::Add, scalar, sum, it?))
            }),
            (Dot4I8Packed | Dot4U8Packed, &[a, b]) => self.packed_dot(function, [a, b], result),
            (Frexp, _) => self.split(first, result, |value| {
                let (fraction, exponent) = libm::frexp(value);
                [Number::Float(fraction), Number::Int(exponent.into())]
            }),
            (Modf, _) => self.split(first, result, |value| {
                let whole = libm::trunc(value);
                [Number::Float(value - whole), Number::Float(whole)]
            }),
            (
                Pack2x16float | Pack2x16snorm | Pack2x16unorm | Pack4x8snorm | Pack4x8unorm
                | Pack4xI8 | Pack4xI8Clamp | Pack4xU8 | Pack4xU8Clamp,
                _,
            ) => self.pack(function, first),
            (Select, &[if_false, if_true, condition]) => self.build(result, |this, _, row| {
                let is_true = this.at(condition, 0, row).is_true();
                Ok(this.at(if is_true { if_true } else { if_false }, 0, row))
            }),
            (Transpose, _) => self.build(result, |this, i, j| Ok(this.at(first, j, i))),
            (
                Unpack2x16float | Unpack2x16snorm | Unpack2x16unorm | Unpack4x8snorm
                | Unpack4x8unorm | Unpack4xI8 | Unpack4xU8,
                _,
            ) => self.unpack(function, first, result),
            _ => self.build(result, |this, _, row| {
                let numbers: SmallVec<[Number; 4]> =
                    arguments.iter().map(|&it| this.at(it, 0, row)).collect();
                match scalar.is_float() {
                    true => Float(scalar).builtin(function, &numbers).map(Number::Float),
                    false => Integer(scalar).builtin(function, &numbers).map(Number::Int),
                }
            }),
        }
    }

    fn vectors(&self, values: &[Constant]) -> SmallVec<[Vector; 4]> {
        let vector = |&value| self.constants.numbers(value).map(Number::float).collect();
        values.iter().map(vector).collect()
    }

    /// Makes a struct of two members, from the two numbers that each component gives.
    fn split(&mut self, value: Constant, result: Type, split: fn(f64) -> [Number; 2]) -> Outcome {
        let mut members = [value; 2];
        for (index, member) in members.iter_mut().enumerate() {
            let ty = self.types.part(result, index).ok_or_else(Fault::operands)?;
            *member = self.build(ty, |this, _, row| {
                Ok(split(this.at(value, 0, row).float())[index])
            })?;
        }
        self.composite(result, &members)
    }
}
