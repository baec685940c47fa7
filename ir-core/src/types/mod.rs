//! Types. Each is its SPIR-V opcode and operands, with what they mean decoded once.

mod kind;
mod make;

use spirv_syntax::{Opcode, StorageClass};

pub use self::kind::{ImageType, Numeric, Scalar, ScalarKind, TypeKind};
use crate::annotation::Annotation;
use crate::ids::id_at;
use crate::pool::List;
use crate::{Declaration, Location, Module, Operand, Type};

#[derive(Clone)]
pub(crate) struct TypeData {
    opcode: Opcode,
    kind: TypeKind,
    numeric: Option<Numeric>,
    pub(crate) operands: List<Operand>,
    pub(crate) annotations: List<Annotation>,
    pub(crate) location: Option<Location>,
}

impl Module {
    #[inline]
    fn decode_type(&self, opcode: Opcode, operands: &[Operand]) -> (TypeKind, Option<Numeric>) {
        let kind = TypeKind::decode(opcode, operands);
        let numeric = match kind {
            TypeKind::Scalar(scalar) => Some(Numeric { scalar, count: 1 }),
            TypeKind::Vector {
                element,
                count: count @ 2..=0xFFFF,
            } => match self.type_kind(element) {
                TypeKind::Scalar(scalar) => Some(Numeric {
                    scalar,
                    count: count as u16,
                }),
                _ => None,
            },
            _ => None,
        };
        (kind, numeric)
    }

    /// Decodes the types from `first` on again, after their operands have changed in place.
    pub(crate) fn decode_types(&mut self, first: usize) {
        for ty in (first..self.types.len()).map(id_at::<Type>) {
            let (kind, numeric) = self.decode_type(self.type_opcode(ty), self.type_operands(ty));
            (self.types[ty].kind, self.types[ty].numeric) = (kind, numeric);
        }
    }

    #[inline]
    fn type_data(&mut self, opcode: Opcode, operands: &[Operand]) -> TypeData {
        let (kind, numeric) = self.decode_type(opcode, operands);
        let operands = self.operand_pool.add_slice(operands);
        TypeData {
            opcode,
            kind,
            numeric,
            operands,
            annotations: List::default(),
            location: None,
        }
    }

    #[inline]
    pub(crate) fn new_type(&mut self, opcode: Opcode, operands: &[Operand]) -> Type {
        let data = self.type_data(opcode, operands);
        self.types.alloc(data)
    }

    /// Makes and lists a type, even if there is one like it. SPIR-V allows such twins only of
    /// structs, arrays and pointers.
    #[inline]
    pub fn declare_type(&mut self, opcode: Opcode, operands: &[Operand]) -> Type {
        let ty = self.new_type(opcode, operands);
        self.list(Declaration::Type(ty));
        ty
    }

    /// Announces a pointer type, so that a struct can hold it before its pointee exists.
    /// Complete it with [`Module::redefine_type`], and [`Module::list`] it.
    pub fn declare_forward_pointer(&mut self, class: StorageClass) -> Type {
        let ty = self.new_type(Opcode::TypeForwardPointer, &[Operand::Literal(class.0)]);
        self.list(Declaration::ForwardPointer(ty));
        ty
    }

    /// Changes a type in place, for all its users. Its annotations stay.
    pub fn redefine_type(&mut self, ty: Type, opcode: Opcode, operands: &[Operand]) {
        let TypeData {
            annotations,
            location,
            ..
        } = self.types[ty];
        self.types[ty] = TypeData {
            annotations,
            location,
            ..self.type_data(opcode, operands)
        };
        self.reindex_type(ty);
    }

    /// What a type is.
    #[inline]
    pub fn type_kind(&self, ty: Type) -> TypeKind {
        self.types[ty].kind
    }

    /// The opcode that declares a type.
    #[inline]
    pub fn type_opcode(&self, ty: Type) -> Opcode {
        self.types[ty].opcode
    }

    /// The operands of a type's declaration, after its result.
    #[inline]
    pub fn type_operands(&self, ty: Type) -> &[Operand] {
        self.operand_pool.get(self.types[ty].operands)
    }

    /// The scalar and the count, if `ty` is a scalar or a vector of scalars.
    #[inline]
    pub fn numeric(&self, ty: Type) -> Option<Numeric> {
        self.types[ty].numeric
    }

    /// The details of an image type.
    pub fn image_type(&self, ty: Type) -> Option<ImageType> {
        ImageType::decode(self.type_operands(ty)).filter(|_| self.type_kind(ty) == TypeKind::Image)
    }

    /// The storage class of a pointer type, typed or untyped.
    #[inline]
    pub fn storage_class(&self, ty: Type) -> Option<StorageClass> {
        match self.type_opcode(ty) {
            Opcode::TypePointer | Opcode::TypeUntypedPointerKHR => {
                self.type_operands(ty).first()?.literal().map(StorageClass)
            }
            _ => None,
        }
    }

    /// What a pointer type points to.
    #[inline]
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        if let TypeKind::Pointer { pointee, .. } = self.type_kind(ty) {
            Some(pointee)
        } else {
            None
        }
    }

    /// The types of a struct's members. Any other type has none.
    pub fn members(&self, ty: Type) -> impl Iterator<Item = Type> + Clone + '_ {
        let is_struct = self.type_kind(ty) == TypeKind::Struct;
        let operands = if is_struct {
            self.type_operands(ty)
        } else {
            &[]
        };
        operands.iter().filter_map(|operand| operand.ty())
    }

    /// The type of a composite's part at `index`. Only a struct looks at the index.
    #[inline]
    pub fn part_type(&self, ty: Type, index: u32) -> Option<Type> {
        match self.type_kind(ty) {
            TypeKind::Vector { element, .. }
            | TypeKind::Array { element, .. }
            | TypeKind::RuntimeArray { element }
            | TypeKind::Matrix {
                column: element, ..
            } => Some(element),
            TypeKind::Struct => self.type_operands(ty).get(index as usize)?.ty(),
            _ => None,
        }
    }

    /// How many parts a composite has, if that is known before specialization.
    #[inline]
    pub fn part_count(&self, ty: Type) -> Option<u64> {
        match self.type_kind(ty) {
            TypeKind::Vector { count, .. } | TypeKind::Matrix { count, .. } => Some(count.into()),
            TypeKind::Array { length, .. } => self.constant_bits(length),
            TypeKind::Struct => Some(self.type_operands(ty).len() as u64),
            _ => None,
        }
    }
}
