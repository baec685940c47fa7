//! Constants: module-level values that are known before specialization.

use smallvec::SmallVec;
use spirv_syntax::{Opcode, StorageClass};

use crate::hash::FastSet;
use crate::{InstKind, Module, Op, Operand, Scalar, ScalarKind, Type, TypeKind, Value, ValueDef};

/// What a constant holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant<'m> {
    /// A scalar's bits, zero-extended from its width. `true` is 1.
    Scalar(u64),
    /// A composite's parts, which are values.
    Composite(&'m [Operand]),
    /// `OpConstantNull`, which stays distinct from a zero that is spelled out.
    Null,
    /// `OpUndef` at module level.
    Undef,
}

/// Something that can stand where a value is needed: a [`Value`], or a Rust number or `bool`,
/// which becomes a constant.
pub trait IntoValue {
    /// The value.
    fn into_value(self, module: &mut Module) -> Value;
}

impl IntoValue for Value {
    fn into_value(self, _: &mut Module) -> Value {
        self
    }
}

macro_rules! scalar_constants {
    ($($rust:ty: $scalar:ident, $bits:expr;)*) => {$(
        impl IntoValue for $rust {
            fn into_value(self, module: &mut Module) -> Value {
                let ty = module.scalar_type(Scalar::$scalar);
                module.scalar_constant(ty, u64::from($bits(self)))
            }
        }
    )*};
}

scalar_constants! {
    bool: BOOL, u32::from;
    u32: U32, std::convert::identity;
    i32: I32, i32::cast_unsigned;
    f32: F32, f32::to_bits;
}

impl Module {
    /// What `value` holds, if it is a constant. A specialization constant is not one.
    #[inline(always)]
    pub fn constant(&self, value: Value) -> Option<Constant<'_>> {
        let ValueDef::Global(inst) = self.def(value) else {
            return None;
        };
        let Op::Ordinary(InstKind::Spirv(opcode)) = self.op(inst) else {
            return None;
        };
        Some(match opcode {
            Opcode::ConstantTrue => Constant::Scalar(1),
            Opcode::ConstantFalse => Constant::Scalar(0),
            Opcode::Constant => Constant::Scalar(self.literal_bits(value, self.operands(inst))?),
            Opcode::ConstantComposite => Constant::Composite(self.operands(inst)),
            Opcode::ConstantNull => Constant::Null,
            Opcode::Undef => Constant::Undef,
            _ => return None,
        })
    }

    #[inline(always)]
    fn literal_bits(&self, value: Value, words: &[Operand]) -> Option<u64> {
        let TypeKind::Scalar(scalar) = self.type_kind(self.try_type_of(value)?) else {
            return None;
        };
        match *words {
            [Operand::Literal(low)] => Some(scalar.truncate(low.into())),
            [Operand::Literal(low), Operand::Literal(high)] => {
                Some(scalar.truncate(u64::from(high) << 32 | u64::from(low)))
            }
            _ => None,
        }
    }

    /// The bits of a scalar constant, null too, zero-extended from its width.
    #[inline]
    pub fn constant_bits(&self, value: Value) -> Option<u64> {
        match self.constant(value)? {
            Constant::Scalar(bits) => Some(bits),
            Constant::Null => matches!(
                self.type_kind(self.try_type_of(value)?),
                TypeKind::Scalar(_)
            )
            .then_some(0),
            Constant::Composite(_) | Constant::Undef => None,
        }
    }

    /// The bits that a scalar specialization constant has unless a pipeline sets it.
    pub fn spec_default_bits(&self, value: Value) -> Option<u64> {
        let (op, operands) = self.def_op(value)?;
        match op.opcode()? {
            Opcode::SpecConstantTrue => Some(1),
            Opcode::SpecConstantFalse => Some(0),
            Opcode::SpecConstant => self.literal_bits(value, operands),
            _ => None,
        }
    }

    /// The interned constant for a Rust `bool`, `u32`, `i32` or `f32`.
    pub fn value(&mut self, value: impl IntoValue) -> Value {
        value.into_value(self)
    }

    /// The interned constant of a scalar type with these bits.
    ///
    /// # Panics
    ///
    /// If `ty` is not a scalar.
    pub fn scalar_constant(&mut self, ty: Type, bits: u64) -> Value {
        let TypeKind::Scalar(scalar) = self.type_kind(ty) else {
            panic!("a scalar constant needs a scalar type");
        };
        if scalar.kind == ScalarKind::Bool {
            let opcode = if bits == 0 {
                Opcode::ConstantFalse
            } else {
                Opcode::ConstantTrue
            };
            return self.intern_constant(opcode, ty, &[]);
        }
        let (mut words, mut count) = ([Operand::Literal(0); 2], 0);
        for word in scalar.literal_words(bits) {
            words[count] = Operand::Literal(word);
            count += 1;
        }
        self.intern_constant(Opcode::Constant, ty, &words[..count])
    }

    /// The interned composite of these constants.
    pub fn composite_constant(&mut self, ty: Type, parts: &[Value]) -> Value {
        let parts: SmallVec<[Operand; 4]> = parts.iter().map(|&part| part.into()).collect();
        self.intern_constant(Opcode::ConstantComposite, ty, &parts)
    }

    /// The interned `OpConstantNull` of a type.
    pub fn null(&mut self, ty: Type) -> Value {
        self.intern_constant(Opcode::ConstantNull, ty, &[])
    }

    /// The interned `OpUndef` of a type.
    pub fn undef(&mut self, ty: Type) -> Value {
        self.intern_constant(Opcode::Undef, ty, &[])
    }

    /// The zero of a scalar type, the null of another type, or `undef` if the type has neither.
    pub fn zero(&mut self, ty: Type) -> Value {
        match self.type_kind(ty) {
            TypeKind::Scalar(_) => self.scalar_constant(ty, 0),
            _ if self.has_null(ty) => self.null(ty),
            _ => self.undef(ty),
        }
    }

    fn has_null(&self, ty: Type) -> bool {
        let (mut seen, mut pending) = (FastSet::default(), vec![ty]);
        while let Some(ty) = pending.pop() {
            match self.type_kind(ty) {
                TypeKind::Scalar(_) | TypeKind::Vector { .. } | TypeKind::Matrix { .. } => {}
                TypeKind::Pointer { class, .. } if class != StorageClass::PhysicalStorageBuffer => {
                }
                TypeKind::Array { element, .. } => {
                    pending.extend(seen.insert(element).then_some(element))
                }
                TypeKind::Struct => pending.extend(self.members(ty).filter(|&it| seen.insert(it))),
                _ if matches!(
                    self.type_opcode(ty),
                    Opcode::TypeInt
                        | Opcode::TypeFloat
                        | Opcode::TypeVectorIdEXT
                        | Opcode::TypeCooperativeMatrixKHR
                        | Opcode::TypeCooperativeMatrixNV
                ) => {}
                _ => return false,
            }
        }
        true
    }
}
