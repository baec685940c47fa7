//! Scalars and what is made of one kind of scalar, the types of extensions included.
//!
//! A long vector may stand wherever a vector may. A cooperative matrix, and a float that is not
//! IEEE 754, may stand only where a rule asks for it.

use super::{Checked, Fault, Typing, any_of};
use crate::{Module, Numeric, Opcode, Operand, Scalar, ScalarKind, Type, TypeKind};

/// The numbers that a rule takes: a set of [`ScalarKind`]s, and the extensions that it allows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Kinds(u8);

impl Kinds {
    pub(super) const BOOL: Self = Self::only(ScalarKind::Bool);
    pub(super) const SINT: Self = Self::only(ScalarKind::Sint);
    pub(super) const UINT: Self = Self::only(ScalarKind::Uint);
    pub(super) const FLOAT: Self = Self::only(ScalarKind::Float);
    pub(super) const INT: Self = Self(Self::SINT.0 | Self::UINT.0);
    pub(super) const SIGNED: Self = Self(Self::SINT.0 | Self::FLOAT.0);
    pub(super) const NUMBER: Self = Self(Self::INT.0 | Self::FLOAT.0);
    pub(super) const ANY: Self = Self(Self::NUMBER.0 | Self::BOOL.0);
    const ENCODED: u8 = 1 << 4;
    const COOPERATIVE: u8 = 1 << 5;

    pub(super) const fn only(kind: ScalarKind) -> Self {
        Self(1 << kind as u8)
    }

    /// Also floats in other encodings, such as bfloat16.
    pub(super) const fn or_encoded(self) -> Self {
        Self(self.0 | Self::ENCODED)
    }

    /// Also cooperative matrices.
    pub(super) const fn or_cooperative(self) -> Self {
        Self(self.0 | Self::COOPERATIVE)
    }

    #[inline]
    pub(super) fn has(self, kind: ScalarKind) -> bool {
        self.0 & Self::only(kind).0 != 0
    }

    #[cold]
    fn missed_by(self, what: &str, count: Option<Count>) -> Fault {
        let kind = match Self(self.0 & Self::ANY.0) {
            Self::BOOL => "bool",
            Self::SINT => "signed integer",
            Self::UINT => "unsigned integer",
            Self::FLOAT => "float",
            Self::INT => "integer",
            Self::SIGNED => "signed integer or float",
            Self::NUMBER => "integer or float",
            _ => "bool, integer or float",
        };
        let shape = match count {
            None => "a scalar or vector".into(),
            Some(Count::Scalar) => "a scalar".into(),
            Some(Count::Vector(count)) => format!("a {count}-component vector"),
            Some(Count::OpenVector) => "a vector".into(),
            Some(Count::Cooperative) => "a cooperative matrix".into(),
        };
        Fault::types(format_args!("{what} must be {shape} of {kind} type"))
    }
}

/// Any scalar type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Component {
    pub(super) kind: ScalarKind,
    pub(super) width: u8,
    /// The `FPEncoding` plus one, or zero where there is none. This keeps a [`Number`] in a register.
    encoding: u16,
}

impl From<Scalar> for Component {
    #[inline]
    fn from(Scalar { kind, width }: Scalar) -> Self {
        Self {
            kind,
            width,
            encoding: 0,
        }
    }
}

impl Component {
    fn of(module: &Module, ty: Type) -> Option<Self> {
        use Operand::Literal;
        let (kind, width, encoding) = match (module.type_opcode(ty), module.type_operands(ty)) {
            _ if let TypeKind::Scalar(scalar) = module.type_kind(ty) => return Some(scalar.into()),
            (Opcode::TypeInt, &[Literal(width), Literal(0)]) => (ScalarKind::Uint, width, 0),
            (Opcode::TypeInt, &[Literal(width), Literal(1)]) => (ScalarKind::Sint, width, 0),
            (Opcode::TypeFloat, &[Literal(width), Literal(encoding)]) => {
                (ScalarKind::Float, width, encoding.checked_add(1)?)
            }
            _ => return None,
        };
        Some(Self {
            kind,
            width: width.try_into().ok()?,
            encoding: encoding.try_into().ok()?,
        })
    }

    fn is_encoded(self) -> bool {
        self.encoding != 0
    }
}

/// How many components a number has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Count {
    Scalar,
    /// A long vector may have a single component, and is still no scalar.
    Vector(u16),
    /// A long vector whose length specialization decides.
    OpenVector,
    /// A cooperative matrix.
    Cooperative,
}

impl From<u16> for Count {
    #[inline]
    fn from(count: u16) -> Self {
        match count {
            1 => Self::Scalar,
            _ => Self::Vector(count),
        }
    }
}

impl Count {
    #[inline]
    pub(super) fn agrees_with(self, other: Self) -> bool {
        use Count::{OpenVector, Vector};
        self == other
            || matches!(
                (self, other),
                (OpenVector, Vector(_)) | (Vector(_), OpenVector)
            )
    }

    #[inline]
    pub(super) fn known(self) -> Option<u16> {
        match self {
            Self::Scalar => Some(1),
            Self::Vector(count) => Some(count),
            Self::OpenVector | Self::Cooperative => None,
        }
    }
}

/// A scalar, a vector or a cooperative matrix.
#[derive(Clone, Copy)]
pub(super) struct Number {
    pub(super) scalar: Component,
    pub(super) count: Count,
}

impl From<Numeric> for Number {
    #[inline]
    fn from(Numeric { scalar, count }: Numeric) -> Self {
        Self {
            scalar: scalar.into(),
            count: count.into(),
        }
    }
}

impl Number {
    #[inline]
    pub(super) fn of(module: &Module, ty: Type) -> Option<Self> {
        match module.numeric(ty) {
            Some(numeric) => Some(numeric.into()),
            None => Self::of_extension(module, ty),
        }
    }

    #[cold]
    fn of_extension(module: &Module, ty: Type) -> Option<Self> {
        let vector = |count: Option<u64>| {
            let count = count.and_then(|it| it.try_into().ok());
            count.map_or(Count::OpenVector, Count::Vector)
        };
        let (scalar, count) = match (module.type_opcode(ty), module.type_operands(ty)) {
            (Opcode::TypeVector, &[Operand::Type(scalar), _]) => {
                (scalar, vector(module.part_count(ty)))
            }
            (Opcode::TypeVectorIdEXT, &[Operand::Type(scalar), Operand::Value(count)]) => {
                (scalar, vector(module.constant_bits(count)))
            }
            (
                any_of!(TypeCooperativeMatrixKHR TypeCooperativeMatrixNV),
                &[Operand::Type(scalar), ..],
            ) => (scalar, Count::Cooperative),
            _ => (ty, Count::Scalar),
        };
        let scalar = Component::of(module, scalar)?;
        Some(Self { scalar, count })
    }
}

impl Typing<'_> {
    /// What `ty` is, which must be a number of one of `kinds`.
    #[inline(always)]
    pub(super) fn numeric(&self, what: &str, ty: Type, kinds: Kinds) -> Checked<Number> {
        match self.module.numeric(ty) {
            Some(it) if kinds.has(it.scalar.kind) => Ok(it.into()),
            _ => self.unusual_number(what, ty, kinds, None),
        }
    }

    /// The scalar of `ty`, which must have `count` components of one of `kinds`.
    #[inline(always)]
    pub(super) fn sized(
        &self,
        what: &str,
        ty: Type,
        kinds: Kinds,
        count: impl Into<Count>,
    ) -> Checked<Component> {
        let count = count.into();
        match self.module.numeric(ty) {
            Some(it) if kinds.has(it.scalar.kind) && count == it.count.into() => {
                Ok(it.scalar.into())
            }
            _ => Ok(self.unusual_number(what, ty, kinds, Some(count))?.scalar),
        }
    }

    #[inline]
    pub(super) fn scalar(&self, what: &str, ty: Type, kinds: Kinds) -> Checked<Component> {
        self.sized(what, ty, kinds, Count::Scalar)
    }

    #[cold]
    fn unusual_number(
        &self,
        what: &str,
        ty: Type,
        kinds: Kinds,
        count: Option<Count>,
    ) -> Checked<Number> {
        let number = Number::of(self.module, ty).filter(|it| {
            kinds.has(it.scalar.kind)
                && count.is_none_or(|count| count.agrees_with(it.count))
                && (it.count != Count::Cooperative || kinds.0 & Kinds::COOPERATIVE != 0)
        });
        match number {
            Some(it) if it.scalar.is_encoded() && kinds.0 & Kinds::ENCODED == 0 => {
                Err(Fault::types(format_args!(
                    "{what} cannot be a float that is not IEEE 754"
                )))
            }
            _ => number.ok_or_else(|| kinds.missed_by(what, count)),
        }
    }

    /// The type of the components of a vector, long or not.
    #[inline]
    pub(super) fn component(&self, ty: Type) -> Option<Type> {
        match self.module.type_opcode(ty) {
            any_of!(TypeVector TypeVectorIdEXT) => self.module.type_operands(ty).first()?.ty(),
            _ => None,
        }
    }

    /// Whether two types are one, or are long vectors or cooperative matrices that specialization
    /// can make one.
    #[inline(always)]
    pub(super) fn are_alike(&self, a: Type, b: Type) -> bool {
        a == b || self.differ_only_in_spelling(a, b)
    }

    #[cold]
    fn differ_only_in_spelling(&self, a: Type, b: Type) -> bool {
        let module = self.module;
        let bits = |operand: &Operand| module.constant_bits(operand.value()?);
        let may_be_equal = |(a, b): (&Operand, &Operand)| match (a, b) {
            (Operand::Value(_), Operand::Value(_)) => {
                bits(a).zip(bits(b)).is_none_or(|it| it.0 == it.1)
            }
            _ => a == b,
        };
        let opcode = module.type_opcode(a);
        matches!(
            opcode,
            any_of!(TypeVectorIdEXT TypeCooperativeMatrixKHR TypeCooperativeMatrixNV)
        ) && opcode == module.type_opcode(b)
            && std::iter::zip(module.type_operands(a), module.type_operands(b)).all(may_be_equal)
    }
}
