//! Where the parts of a type lie in memory whose layout is given by decorations.

use smallvec::SmallVec;

use super::without_arrays;
use crate::{AnnotationKind, Decoration, Module, Opcode, Type, TypeKind};

/// How a matrix lies. That is not in its type, but on the member that holds it, perhaps in arrays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MatrixLayout {
    /// The bytes from one column to the next, or from one row if it is row-major.
    pub stride: Option<u32>,
    /// Whether a row's components lie side by side.
    pub is_row_major: bool,
}

/// Where a member of a struct lies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemberLayout {
    /// The bytes from the struct's start. Members need not lie in the order of their declaration.
    pub offset: Option<u32>,
    /// The default, unless the member is a matrix or an array of them.
    pub matrix: MatrixLayout,
}

/// The layout of each member of the struct `ty`, in the order of their declaration.
pub fn member_layouts(module: &Module, ty: Type) -> SmallVec<[MemberLayout; 8]> {
    let types = module.type_operands(ty);
    let mut members = SmallVec::from_elem(MemberLayout::default(), types.len());
    for annotation in module.annotations(ty) {
        let (AnnotationKind::Decoration(decoration), Some(index)) =
            (annotation.kind(), annotation.member())
        else {
            continue;
        };
        let Some(member): Option<&mut MemberLayout> = members.get_mut(index as usize) else {
            continue;
        };
        let number = || annotation.operands(module).first()?.literal();
        // Producers also put these decorations on members that they mean nothing for.
        let holds_matrix = || {
            let inner = types[index as usize].ty();
            let inner = inner.map(|it| module.type_kind(without_arrays(module, it)));
            matches!(inner, Some(TypeKind::Matrix { .. }))
        };
        match decoration {
            Decoration::Offset => member.offset = number(),
            Decoration::MatrixStride if holds_matrix() => member.matrix.stride = number(),
            Decoration::RowMajor if holds_matrix() => member.matrix.is_row_major = true,
            _ => {}
        }
    }
    members
}

/// The bytes that an integer or a float takes, of any encoding. A `bool` has no size.
pub fn scalar_bytes(module: &Module, ty: Type) -> Option<u32> {
    let is_number = matches!(module.type_opcode(ty), Opcode::TypeInt | Opcode::TypeFloat);
    let width = module.type_operands(ty).first()?.literal()?;
    (is_number && width.is_multiple_of(8)).then_some(width / 8)
}

/// The bytes from one part of a vector, matrix or array to the next, if decorations give that.
///
/// `matrix` is that of the member which holds `ty`. It matters to a vector too, since the
/// components of a row-major matrix's column lie a whole row apart.
pub fn part_stride(module: &Module, ty: Type, matrix: MatrixLayout) -> Option<u32> {
    match module.type_kind(ty) {
        TypeKind::Vector { .. } if matrix.is_row_major => matrix.stride,
        TypeKind::Vector { element, .. } => scalar_bytes(module, element),
        TypeKind::Matrix { column, .. } if matrix.is_row_major => {
            scalar_bytes(module, module.part_type(column, 0)?)
        }
        TypeKind::Matrix { .. } => matrix.stride,
        _ => module.decoration_literal(ty, Decoration::ArrayStride),
    }
}
