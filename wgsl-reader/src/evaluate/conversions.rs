//! Conversions between types, and from a pipeline's numbers.

use wgsl_lang::Scalar;

use super::floats::Float;
use super::integers::Integer;
use super::{Evaluator, Fault, Outcome, shape};
use crate::constants::{Constant, Content, Number};
use crate::types::Type;

impl Evaluator<'_, '_> {
    /// Converts a value to a type of its shape, automatically or as `T(value)` does.
    pub(crate) fn convert(&mut self, value: Constant, to: Type) -> Outcome {
        let from = self.constants.ty(value);
        match (from.numeric(), to.numeric()) {
            _ if from == to => Ok(value),
            (Some(from), Some(target)) => self.convert_numbers(value, from.scalar, target.scalar),
            _ => self.convert_parts(value, to),
        }
    }

    fn convert_numbers(&mut self, value: Constant, from: Scalar, to: Scalar) -> Outcome {
        self.build(self.shape_of(value)?.with(to), |this, column, row| {
            convert(this.at(value, column, row), from, to)
        })
    }

    /// The recursion is as deep as the type, which `limits::TYPE_NESTING` bounds.
    fn convert_parts(&mut self, value: Constant, to: Type) -> Outcome {
        if let Some(&converted) = self.work.converted.get(&(value, to)) {
            return Ok(converted);
        }
        if let Content::Zero = self.constants.content(value) {
            return Ok(self.constants.add_zero(self.types, to));
        }
        let mut parts = self.constants.parts(value).to_vec();
        for (index, part) in parts.iter_mut().enumerate() {
            let ty = self.types.part(to, index).ok_or_else(Fault::operands)?;
            *part = self.convert(*part, ty)?;
        }
        let converted = self.composite(to, &parts)?;
        self.work.converted.insert((value, to), converted);
        Ok(converted)
    }

    /// A scalar for a number that a pipeline gives an override.
    pub(crate) fn host_number(&mut self, value: f64, to: Type) -> Outcome {
        let (number, scalar) = (Number::Float(value), shape(to)?.scalar);
        let (low, high) = Integer(scalar).range();
        let fits = !scalar.is_integer() || (low as f64..=high as f64).contains(&value);
        if !(fits && value.is_finite()) {
            return Err(out_of_range(number, Scalar::AbstractFloat, scalar));
        }
        let number = convert(number, Scalar::AbstractFloat, scalar)?;
        Ok(self.constants.add_number(to, number))
    }
}

#[inline]
fn convert(number: Number, from: Scalar, to: Scalar) -> Result<Number, Fault> {
    let integer = Integer(to);
    let converted = match number {
        _ if to == Scalar::Bool => Some(Number::Bool(number.is_true())),
        _ if to.is_float() => Float(to).take(number.float()).map(Number::Float),
        Number::Float(value) => Some(Number::Int(clamp(value, from, integer))),
        Number::Int(value) if from.is_abstract() => integer.holds(value).then_some(number),
        _ => Some(Number::Int(integer.wrap(number.int()))),
    };
    converted.ok_or_else(|| out_of_range(number, from, to))
}

/// Truncates a float, and clamps it to the integers that both types have.
fn clamp(value: f64, from: Scalar, to: Integer) -> i64 {
    let (low, high) = to.range();
    match from {
        Scalar::F32 if value > high as f64 => (high as f32).next_down() as i64,
        _ => (value as i64).clamp(low, high),
    }
}

#[cold]
fn out_of_range(number: Number, from: Scalar, to: Scalar) -> Fault {
    let value = number.show(from);
    let (low, high) = match to.is_float() {
        true => (
            Number::Float(-Float(to).largest()),
            Number::Float(Float(to).largest()),
        ),
        false => (
            Number::Int(Integer(to).range().0),
            Number::Int(Integer(to).range().1),
        ),
    };
    // The shortest spelling of the largest `f32` is above it, so the bounds are given in full.
    let [low, high] = [low, high].map(|it| it.show(Scalar::AbstractFloat));
    match to {
        Scalar::Bool => Fault::new(format_args!("`{value}` does not convert to `bool`")),
        _ => Fault::new(format_args!(
            "`{value}` does not fit in `{to}`, whose range is {low} to {high}"
        )),
    }
}
