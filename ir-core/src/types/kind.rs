//! What a type's opcode and operands mean.

use spirv_syntax::{Dim, ImageFormat, Opcode, StorageClass};

use crate::{Operand, Type, Value};

/// The four kinds of scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ScalarKind {
    /// True or false.
    Bool,
    /// A signed integer.
    Sint,
    /// An unsigned integer.
    Uint,
    /// An IEEE 754 float. Floats in other encodings are [`TypeKind::Other`].
    Float,
}

/// A scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scalar {
    /// Its kind.
    pub kind: ScalarKind,
    /// Its width in bits, from 1 to 64. A `bool` has 1.
    pub width: u8,
}

impl Scalar {
    /// `bool`
    pub const BOOL: Self = Self {
        kind: ScalarKind::Bool,
        width: 1,
    };
    /// `i32`
    pub const I32: Self = Self {
        kind: ScalarKind::Sint,
        width: 32,
    };
    /// `u32`
    pub const U32: Self = Self {
        kind: ScalarKind::Uint,
        width: 32,
    };
    /// `f32`
    pub const F32: Self = Self {
        kind: ScalarKind::Float,
        width: 32,
    };

    /// Whether it is an integer of either sign.
    #[inline]
    pub fn is_int(self) -> bool {
        matches!(self.kind, ScalarKind::Sint | ScalarKind::Uint)
    }

    /// `bits` cut to this width.
    #[inline]
    pub fn truncate(self, bits: u64) -> u64 {
        bits & (u64::MAX >> self.spare_bits())
    }

    /// `bits` read as a signed number of this width.
    #[inline]
    pub fn sign_extend(self, bits: u64) -> i64 {
        (bits << self.spare_bits()) as i64 >> self.spare_bits()
    }

    /// The words that SPIR-V spells a literal of this type with, low word first.
    pub fn literal_words(self, bits: u64) -> impl Iterator<Item = u32> {
        let signed = self.kind == ScalarKind::Sint;
        let bits = if signed {
            self.sign_extend(bits) as u64
        } else {
            self.truncate(bits)
        };
        [bits as u32, (bits >> 32) as u32]
            .into_iter()
            .take(if self.width > 32 { 2 } else { 1 })
    }

    fn spare_bits(self) -> u8 {
        64 - self.width.clamp(1, 64)
    }
}

/// A scalar, or a vector of scalars.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    /// The type of a component.
    pub scalar: Scalar,
    /// How many components it has. A scalar has 1.
    pub count: u16,
}

/// The operands of `OpTypeImage`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ImageType {
    /// The type of a texel's components.
    pub texel: Type,
    /// Its dimensions.
    pub dim: Dim,
    /// Whether it holds depth, if the type says.
    pub depth: Option<bool>,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether it has several samples for each texel.
    pub multisampled: bool,
    /// Whether it is used with a sampler, and not as storage, if the type says.
    pub sampled: Option<bool>,
    /// The format of a storage image.
    pub format: ImageFormat,
}

impl ImageType {
    pub(super) fn decode(operands: &[Operand]) -> Option<Self> {
        let word = |index: usize| operands.get(index)?.literal();
        Some(Self {
            texel: operands.first()?.ty()?,
            dim: Dim(word(1)?),
            depth: Some(word(2)?)
                .filter(|&depth| depth < 2)
                .map(|depth| depth == 1),
            arrayed: word(3)? != 0,
            multisampled: word(4)? != 0,
            sampled: Some(word(5)?)
                .filter(|&sampled| sampled != 0)
                .map(|sampled| sampled == 1),
            format: ImageFormat(word(6)?),
        })
    }
}

/// The types that passes need to understand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// No value.
    Void,
    /// A `bool`, an integer or a float.
    Scalar(Scalar),
    /// A vector.
    Vector {
        /// The type of a component.
        element: Type,
        /// How many components it has.
        count: u32,
    },
    /// A matrix.
    Matrix {
        /// The vector type of a column.
        column: Type,
        /// How many columns it has.
        count: u32,
    },
    /// An array of a fixed length.
    Array {
        /// The type of an element.
        element: Type,
        /// A constant or specialization constant.
        length: Value,
    },
    /// An array whose length is that of its buffer or binding.
    RuntimeArray {
        /// The type of an element.
        element: Type,
    },
    /// A struct: see [`Module::members`](crate::Module::members).
    Struct,
    /// A pointer.
    Pointer {
        /// Where the memory is.
        class: StorageClass,
        /// What it points to.
        pointee: Type,
    },
    /// A function, whose parameter types are the operands after the first.
    Function {
        /// The type that it returns.
        result: Type,
    },
    /// An image: see [`Module::image_type`](crate::Module::image_type).
    Image,
    /// A sampler.
    Sampler,
    /// An image with a sampler.
    SampledImage {
        /// The image's type.
        image: Type,
    },
    /// Any other type, carried as its opcode and operands.
    Other,
}

impl TypeKind {
    #[inline]
    pub(super) fn decode(opcode: Opcode, operands: &[Operand]) -> Self {
        use Operand::{Literal, Type, Value};
        let scalar = |kind, width: u32| {
            Self::Scalar(Scalar {
                kind,
                width: width as u8,
            })
        };
        let all_types = || operands.iter().all(|operand| operand.ty().is_some());
        match (opcode, operands) {
            (Opcode::TypeVoid, []) => Self::Void,
            (Opcode::TypeBool, []) => Self::Scalar(Scalar::BOOL),
            (Opcode::TypeInt, &[Literal(width @ (8 | 16 | 32 | 64)), Literal(sign @ (0 | 1))]) => {
                scalar(
                    if sign == 1 {
                        ScalarKind::Sint
                    } else {
                        ScalarKind::Uint
                    },
                    width,
                )
            }
            (Opcode::TypeFloat, &[Literal(width @ (16 | 32 | 64))]) => {
                scalar(ScalarKind::Float, width)
            }
            (Opcode::TypeVector, &[Type(element), Literal(count)]) => {
                Self::Vector { element, count }
            }
            (Opcode::TypeMatrix, &[Type(column), Literal(count)]) => Self::Matrix { column, count },
            (Opcode::TypeArray, &[Type(element), Value(length)]) => Self::Array { element, length },
            (Opcode::TypeRuntimeArray, &[Type(element)]) => Self::RuntimeArray { element },
            (Opcode::TypeStruct, _) if all_types() => Self::Struct,
            (Opcode::TypePointer, &[Literal(class), Type(pointee)]) => Self::Pointer {
                class: StorageClass(class),
                pointee,
            },
            (Opcode::TypeFunction, &[Type(result), ..]) if all_types() => Self::Function { result },
            (Opcode::TypeImage, _) if ImageType::decode(operands).is_some() => Self::Image,
            (Opcode::TypeSampler, []) => Self::Sampler,
            (Opcode::TypeSampledImage, &[Type(image)]) => Self::SampledImage { image },
            _ => Self::Other,
        }
    }
}
