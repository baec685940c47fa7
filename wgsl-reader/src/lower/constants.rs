//! Constants, each made once, when it is first used.

use ir_core::{Opcode, Value};
use smallvec::SmallVec;
use wgsl_lang::Scalar;

use super::Lowerer;
use crate::constants::{Constant, Content, Number};
use crate::types::Type;

impl Lowerer<'_, '_> {
    #[inline]
    pub(super) fn constant(&mut self, constant: Constant) -> Value {
        match self.constants[constant] {
            Some(known) => known,
            None => {
                let made = self.make_constant(constant);
                *self.constants[constant].insert(made)
            }
        }
    }

    fn make_constant(&mut self, constant: Constant) -> Value {
        let constants = &self.program.constants;
        let ty = constants.ty(constant);
        match constants.content(constant) {
            Content::Number(number) => self.number(ty, number),
            Content::Zero => self.zero(ty),
            Content::Parts(_) => {
                let mut parts = SmallVec::<[Value; 4]>::new();
                for &part in constants.parts(constant) {
                    parts.push(self.constant(part));
                }
                let ty = self.ty(ty);
                self.code.composite_constant(ty, &parts)
            }
        }
    }

    /// A scalar, or a vector with this number in each component.
    pub(super) fn number(&mut self, ty: Type, number: Number) -> Value {
        let numeric = ty.numeric().expect("a number is of a numeric type");
        let bits = match number {
            Number::Bool(truth) => truth.into(),
            Number::Int(int) => int as u32,
            Number::Float(float) if numeric.scalar == Scalar::F16 => {
                half::f16::from_f64(float).to_bits().into()
            }
            Number::Float(float) => (float as f32).to_bits(),
        };
        let scalar = self.ty(Type::scalar(numeric.scalar));
        let scalar = self.code.scalar(scalar, bits);
        self.splat(scalar, ty)
    }

    pub(super) fn zero(&mut self, ty: Type) -> Value {
        let made = self.ty(ty);
        match ty.numeric().is_some_and(|it| it.is_scalar()) {
            true => self.code.scalar_constant(made, 0),
            false => self.code.null(made),
        }
    }

    /// A scalar in each component of `ty`, which may be the scalar's own type.
    pub(super) fn splat(&mut self, scalar: Value, ty: Type) -> Value {
        let rows = ty.numeric().map_or(1, |it| it.rows);
        if rows == 1 {
            return scalar;
        }
        let (ty, parts) = (self.ty(ty), &[scalar; 4][..rows.into()]);
        match self.code.constant(scalar) {
            Some(_) => self.code.composite_constant(ty, parts),
            None => self.code.apply(Opcode::CompositeConstruct, ty, parts),
        }
    }
}
