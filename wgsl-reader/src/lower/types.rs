//! The IR's type for each of WGSL's.
//!
//! A type that any buffer holds has offsets and strides wherever it is used. Workgroup memory and
//! outputs may have none, so there such a type has a *plain twin*.

use ir_core::{self as ir, Capability, Decoration, Opcode, Operand, ScalarKind, StorageClass};
use wgsl_lang::{AddressSpace, Scalar};

use super::Lowerer;
use crate::arena::{Id, Table};
use crate::program::Program;
use crate::types::{Count, Type, TypeKind, Types};

#[derive(Clone, Copy, Default)]
struct Entry {
    ty: Option<ir::Type>,
    plain: Option<ir::Type>,
    /// A pointer to it, for each address space.
    pointers: [Option<ir::Type>; AddressSpace::ALL.len()],
    has_layout: bool,
    /// Whether it is an array or a struct that has a layout, or holds one.
    has_twin: bool,
    is_nested: bool,
    is_block: bool,
}

pub(super) struct TypeMap(Table<Type, Entry>);

fn parts<'a>(types: &'a Types<'_>, ty: Type) -> impl Iterator<Item = Type> + 'a {
    let element = match types.kind(ty) {
        TypeKind::Array(element, _) => Some(element),
        _ => None,
    };
    (types.members(ty).iter().map(|it| it.ty)).chain(element)
}

impl TypeMap {
    pub(super) fn new(program: &Program<'_>) -> Self {
        let types = &program.types;
        let mut map = Table::beside(types.table(), Entry::default());
        for (_, variable) in program.variables.iter() {
            map[variable.ty].has_layout |= variable.memory.is_some_and(|it| is_laid_out(it.space));
        }
        let composites = (0..map.len()).map(Type::new);
        let composites = composites.filter(|it| it.numeric().is_none());
        for ty in composites.clone().rev() {
            for part in parts(types, ty) {
                map[part].has_layout |= map[ty].has_layout;
                map[part].is_nested = true;
            }
        }
        for ty in composites {
            let is_atomic = matches!(types.kind(ty), TypeKind::Atomic(_));
            map[ty].has_twin =
                (map[ty].has_layout && !is_atomic) || parts(types, ty).any(|it| map[it].has_twin);
        }
        Self(map)
    }

    pub(super) fn has_twin(&self, ty: Type) -> bool {
        self.0[ty].has_twin
    }

    /// Notes that a struct is a buffer's block, and says whether that is new.
    pub(super) fn becomes_block(&mut self, ty: Type) -> bool {
        !std::mem::replace(&mut self.0[ty].is_block, true)
    }

    /// Whether an array or a struct holds it.
    pub(super) fn is_nested(&self, ty: Type) -> bool {
        self.0[ty].is_nested
    }
}

/// Whether the host sees the bytes of this memory.
pub(super) fn is_laid_out(space: AddressSpace) -> bool {
    use AddressSpace::{Immediate, Storage, Uniform};
    matches!(space, Uniform | Storage | Immediate)
}

pub(super) fn storage_class(space: AddressSpace) -> StorageClass {
    match space {
        AddressSpace::Function => StorageClass::Function,
        AddressSpace::Private => StorageClass::Private,
        AddressSpace::Workgroup => StorageClass::Workgroup,
        AddressSpace::Uniform => StorageClass::Uniform,
        AddressSpace::Storage => StorageClass::StorageBuffer,
        AddressSpace::Immediate => StorageClass::PushConstant,
        AddressSpace::Handle => StorageClass::UniformConstant,
    }
}

pub(super) fn ir_scalar(scalar: Scalar) -> ir::Scalar {
    match scalar {
        Scalar::Bool => ir::Scalar::BOOL,
        Scalar::AbstractInt | Scalar::I32 => ir::Scalar::I32,
        Scalar::U32 => ir::Scalar::U32,
        Scalar::AbstractFloat | Scalar::F32 => ir::Scalar::F32,
        Scalar::F16 => ir::Scalar {
            kind: ScalarKind::Float,
            width: 16,
        },
    }
}

impl Lowerer<'_, '_> {
    /// The type of a value.
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> ir::Type {
        match self.types.0[ty].ty {
            Some(known) => known,
            None => {
                let made = self.make_type(ty, false);
                *self.types.0[ty].ty.insert(made)
            }
        }
    }

    /// The type with no layout in it.
    pub(super) fn plain(&mut self, ty: Type) -> ir::Type {
        match self.types.0[ty] {
            Entry {
                has_twin: false, ..
            } => self.ty(ty),
            Entry {
                plain: Some(known), ..
            } => known,
            _ => {
                let made = self.make_type(ty, true);
                *self.types.0[ty].plain.insert(made)
            }
        }
    }

    pub(super) fn twin(&mut self, ty: Type, is_plain: bool) -> ir::Type {
        if is_plain {
            self.plain(ty)
        } else {
            self.ty(ty)
        }
    }

    /// The type that memory of an address space holds.
    #[inline]
    pub(super) fn stored(&mut self, space: AddressSpace, ty: Type) -> ir::Type {
        self.twin(ty, space == AddressSpace::Workgroup)
    }

    #[inline]
    pub(super) fn pointer_type(&mut self, space: AddressSpace, ty: Type) -> ir::Type {
        if let Some(known) = self.types.0[ty].pointers[space as usize] {
            return known;
        }
        let stored = self.stored(space, ty);
        let made = self.code.pointer_type(storage_class(space), stored);
        *self.types.0[ty].pointers[space as usize].insert(made)
    }

    #[inline(never)]
    fn make_type(&mut self, ty: Type, is_plain: bool) -> ir::Type {
        let types = &self.program.types;
        let has_layout = self.types.0[ty].has_layout && !is_plain;
        match types.kind(ty) {
            TypeKind::Array(element, count) => {
                let stride = has_layout.then(|| types.stride(element) as u32);
                let element = self.twin(element, is_plain);
                self.array_type(element, count, 1, stride)
            }
            TypeKind::Struct(_) => self.struct_type(ty, is_plain, has_layout),
            TypeKind::Buffer(bytes) => {
                let word = self.ty(Type::U32);
                self.array_type(word, bytes, 4, has_layout.then_some(4))
            }
            kind => self.leaf_type(kind),
        }
    }

    fn leaf_type(&mut self, kind: TypeKind) -> ir::Type {
        match kind {
            TypeKind::Scalar(scalar) => self.code.scalar_type(ir_scalar(scalar)),
            TypeKind::Vector(scalar, size) => {
                let element = self.ty(Type::scalar(scalar));
                self.code.vector_type(element, size.into())
            }
            TypeKind::Matrix {
                scalar,
                columns,
                rows,
            } => {
                let column = self.ty(Type::vector(scalar, rows));
                self.code.matrix_type(column, columns.into())
            }
            TypeKind::Atomic(value @ (Type::I32 | Type::U32)) => self.ty(value),
            TypeKind::Atomic(_) => {
                self.code.require_capability(Capability::Int64);
                self.code.scalar_type(ir::Scalar {
                    kind: ScalarKind::Uint,
                    width: 64,
                })
            }
            TypeKind::Sampler | TypeKind::ComparisonSampler => {
                self.code.intern_type(Opcode::TypeSampler, &[])
            }
            TypeKind::Texture(texture) => self.image_type(texture),
            _ => self.code.void_type(),
        }
    }

    /// An array with an element for each `unit` that `count` counts.
    fn array_type(
        &mut self,
        element: ir::Type,
        count: Count,
        unit: u32,
        stride: Option<u32>,
    ) -> ir::Type {
        let Some(mut length) = self.count(count) else {
            return self.code.runtime_array_type(element, stride);
        };
        if unit > 1 {
            length = self.divide_size(length, unit);
        }
        self.code.array_type(element, length, stride)
    }

    fn struct_type(&mut self, ty: Type, is_plain: bool, has_layout: bool) -> ir::Type {
        let types = &self.program.types;
        let TypeKind::Struct(record) = types.kind(ty) else {
            unreachable!("the caller has seen a struct");
        };
        let record = &types[record];
        let mut operands = Vec::with_capacity(record.members.len());
        for member in &record.members {
            operands.push(Operand::from(self.twin(member.ty, is_plain)));
        }
        let made = self.code.declare_type(Opcode::TypeStruct, &operands);
        self.code.add_name(made, None, record.name);
        for (index, member) in (0..).zip(&record.members) {
            self.code.add_name(made, Some(index), member.name);
            if has_layout {
                self.place_member(made, index, member.ty, member.offset);
            }
        }
        made
    }

    pub(super) fn place_member(&mut self, of: ir::Type, index: u32, mut ty: Type, offset: u32) {
        let (types, index) = (&self.program.types, Some(index));
        (self.code).add_decoration(of, index, Decoration::Offset, Some(offset));
        while let TypeKind::Array(element, _) = types.kind(ty) {
            ty = element;
        }
        if let TypeKind::Matrix { .. } = types.kind(ty) {
            (self.code).add_decoration(of, index, Decoration::ColMajor, None);
            (self.code).add_decoration(of, index, Decoration::MatrixStride, Some(types[ty].align));
        }
    }
}
