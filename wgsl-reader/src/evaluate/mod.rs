//! Works out constant expressions.
//!
//! WGSL leaves some rounding open, and whether a step inside a builtin may overflow. Here each
//! such choice is Dawn's, since it decides which programs Chrome takes.

mod bits;
mod builtins;
mod conversions;
mod floats;
mod geometry;
mod integers;
mod operators;

use std::fmt;

use ir_core::hash::FastMap;
use smallvec::SmallVec;
use wgsl_lang::Scalar;

pub(crate) use self::floats::Float;
use crate::constants::{Constant, Constants, Content, Number};
use crate::limits;
use crate::types::{Numeric, Type, Types};

/// Why an expression has no value, as the message of an error.
#[derive(Debug)]
pub(crate) struct Fault(pub Box<str>);

pub(crate) type Outcome = Result<Constant, Fault>;

impl Fault {
    #[cold]
    fn new(message: fmt::Arguments<'_>) -> Self {
        Self(message.to_string().into())
    }

    #[cold]
    fn overflow(expression: fmt::Arguments<'_>, scalar: Scalar) -> Self {
        Self::new(format_args!("`{expression}` overflows `{scalar}`"))
    }

    /// Stands for operands that the checker lets no program have.
    #[cold]
    fn operands() -> Self {
        Self::new(format_args!("this cannot be evaluated as a constant"))
    }
}

/// What evaluation keeps from one expression to the next.
#[derive(Debug)]
pub(crate) struct Work {
    /// How many values the program may have.
    budget: usize,
    /// What each array or struct became. They share parts, so a fresh walk can be exponential.
    converted: FastMap<(Constant, Type), Constant>,
}

impl Work {
    pub(crate) fn new(text_bytes: usize) -> Self {
        const STEPS_PER_BYTE: usize = 4;
        Self {
            budget: limits::CONSTANT_STEPS + text_bytes.saturating_mul(STEPS_PER_BYTE),
            converted: FastMap::default(),
        }
    }
}

/// The checker has made sure of the types: each operand has the type that its overload takes.
pub(crate) struct Evaluator<'a, 't> {
    pub types: &'a Types<'t>,
    pub constants: &'a mut Constants,
    pub work: &'a mut Work,
}

/// The numbers of a scalar, a vector, or a matrix by columns.
type Numbers<T = Number> = SmallVec<[T; 16]>;

impl Number {
    fn float(self) -> f64 {
        match self {
            Self::Bool(value) => f64::from(value),
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    fn int(self) -> i64 {
        match self {
            Self::Bool(value) => i64::from(value),
            Self::Int(value) => value,
            Self::Float(value) => value as i64,
        }
    }

    fn is_true(self) -> bool {
        self.float() != 0.0
    }

    /// The number as a message gives it.
    pub(crate) fn show(self, scalar: Scalar) -> impl fmt::Display {
        fmt::from_fn(move |f| match (self, scalar) {
            (Self::Bool(value), _) => write!(f, "{value}"),
            (Self::Int(value), _) => write!(f, "{value}"),
            (Self::Float(value), Scalar::F32 | Scalar::F16) => write!(f, "{:?}", value as f32),
            (Self::Float(value), _) => write!(f, "{value:?}"),
        })
    }
}

fn shape(ty: Type) -> Result<Numeric, Fault> {
    ty.numeric().ok_or_else(Fault::operands)
}

impl Evaluator<'_, '_> {
    fn shape_of(&self, value: Constant) -> Result<Numeric, Fault> {
        shape(self.constants.ty(value))
    }

    /// One number of a vector or a matrix. A scalar stands for itself at every place.
    #[inline]
    fn at(&self, mut value: Constant, column: usize, row: usize) -> Number {
        if self
            .constants
            .ty(value)
            .numeric()
            .is_some_and(Numeric::is_matrix)
        {
            value = self.constants.parts(value)[column];
        }
        if let Some(&component) = self.constants.parts(value).get(row) {
            value = component;
        }
        match self.constants.content(value) {
            Content::Number(number) => number,
            _ => Number::Int(0),
        }
    }

    /// Makes a scalar, a vector or a matrix from the number at each column and row.
    #[inline]
    fn build(
        &mut self,
        ty: Type,
        mut number: impl FnMut(&Self, usize, usize) -> Result<Number, Fault>,
    ) -> Outcome {
        let shape = shape(ty)?;
        if shape.is_scalar() {
            let number = number(self, 0, 0)?;
            return Ok(self.constants.add_number(ty, number));
        }
        let mut numbers = Numbers::new();
        for column in 0..shape.columns.into() {
            for row in 0..shape.rows.into() {
                numbers.push(number(self, column, row)?);
            }
        }
        self.store(shape, &numbers)
    }

    fn store(&mut self, shape: Numeric, numbers: &[Number]) -> Outcome {
        let scalar = Type::scalar(shape.scalar);
        let vector = Type::vector(shape.scalar, shape.rows);
        let mut columns = SmallVec::<[Constant; 4]>::new();
        for column in numbers.chunks(shape.rows.into()) {
            let components: SmallVec<[Constant; 4]> = (column.iter())
                .map(|&number| self.constants.add_number(scalar, number))
                .collect();
            columns.push(self.composite(vector, &components)?);
        }
        match columns[..] {
            [vector] => Ok(vector),
            _ => self.composite(shape.with(shape.scalar), &columns),
        }
    }

    /// Only composites meet the budget: a scalar costs no more than its text.
    fn composite(&mut self, ty: Type, parts: &[Constant]) -> Outcome {
        let budget = self.work.budget;
        if self.constants.table().len() > budget {
            return Err(Fault::new(format_args!(
                "the constant expressions of this program make more than {budget} values"
            )));
        }
        Ok(self.constants.add_composite(ty, parts))
    }
}
