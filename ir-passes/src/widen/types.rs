//! Which types hold narrow integers, and their twins of 32 bits.

use ir_core::{
    AnnotationKind, Decoration, IdMap, Module, Opcode, Operand, Scalar, StorageClass, Type,
    TypeKind,
};

/// How a type holds narrow integers. A composite has the greatest of its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Holding {
    None,
    /// Behind a pointer to memory whose layout someone sees.
    Behind,
    /// As values, or in memory that can grow.
    Plain,
    /// In an image or a type of an extension.
    Opaque,
}

pub(crate) struct NarrowTypes {
    /// The most bits of a narrow integer.
    width: u8,
    holdings: IdMap<Type, Option<Holding>>,
    twins: IdMap<Type, Option<Type>>,
}

/// The types that `ty` is made of. An address can point to its own struct, so it is not followed.
fn parts(module: &Module, ty: Type) -> impl Iterator<Item = Type> + Clone {
    let is_address = module.storage_class(ty) == Some(StorageClass::PhysicalStorageBuffer);
    let operands = if is_address {
        &[]
    } else {
        module.type_operands(ty)
    };
    operands.iter().filter_map(|it| it.ty())
}

/// `ty` and the parts of it, to any depth, that `is_new`. Each comes after its own parts.
fn parts_first(module: &Module, ty: Type, is_new: impl Fn(Type) -> bool) -> Vec<Type> {
    let (mut order, mut seen) = (Vec::new(), ir_core::hash::FastSet::default());
    let mut pending = vec![(ty, false)];
    while let Some((ty, has_parts)) = pending.pop() {
        if has_parts {
            order.push(ty);
        } else if is_new(ty) && seen.insert(ty) {
            pending.push((ty, true));
            pending.extend(parts(module, ty).map(|it| (it, false)));
        }
    }
    order
}

/// Whether no one outside the shader sees where the bytes of this memory are.
pub(super) fn can_grow(class: StorageClass) -> bool {
    use StorageClass as Class;
    matches!(
        class,
        Class::Function | Class::Private | Class::Workgroup | Class::Input | Class::Output
    )
}

impl NarrowTypes {
    pub(crate) fn new(width: u8) -> Self {
        Self {
            width,
            holdings: IdMap::new(),
            twins: IdMap::new(),
        }
    }

    /// The scalar of a narrow integer, or of a vector of them.
    pub(super) fn narrow(&self, module: &Module, ty: Type) -> Option<Scalar> {
        let scalar = module.numeric(ty)?.scalar;
        (scalar.is_int() && scalar.width <= self.width).then_some(scalar)
    }

    pub(super) fn are_declared(&self, module: &Module) -> bool {
        module
            .all_types()
            .any(|it| self.narrow(module, it).is_some())
    }

    pub(crate) fn holds_any(&mut self, module: &Module, ty: Type) -> bool {
        self.holding(module, ty) != Holding::None
    }

    pub(super) fn holding(&mut self, module: &Module, ty: Type) -> Holding {
        if let Some(known) = self.holdings[ty] {
            return known;
        }
        for ty in parts_first(module, ty, |it| self.holdings[it].is_none()) {
            let inner = parts(module, ty).filter_map(|it| self.holdings[it]).max();
            self.holdings[ty] = Some(match (module.type_kind(ty), inner) {
                _ if self.narrow(module, ty).is_some() => Holding::Plain,
                (_, None | Some(Holding::None)) => Holding::None,
                (TypeKind::Image | TypeKind::Other, _) => Holding::Opaque,
                (TypeKind::Pointer { class, pointee }, _)
                    if !can_grow(class)
                        || class == StorageClass::Workgroup
                            && module.decoration(pointee, Decoration::Block).is_some() =>
                {
                    Holding::Behind
                }
                (_, Some(inner)) => inner,
            });
        }
        self.holdings[ty].expect("it was just found")
    }

    /// The type like `ty` that has integers of 32 bits, if it holds plain narrow ones.
    pub(super) fn widened(&mut self, module: &mut Module, ty: Type) -> Type {
        if self.holding(module, ty) != Holding::Plain {
            return ty;
        }
        let is_new = |it| self.holdings[it] == Some(Holding::Plain) && self.twins[it].is_none();
        for ty in parts_first(module, ty, is_new) {
            self.twins[ty] = Some(self.twin(module, ty));
        }
        self.twins[ty].expect("it was just made")
    }

    fn twin(&self, module: &mut Module, ty: Type) -> Type {
        if let TypeKind::Scalar(scalar) = module.type_kind(ty) {
            return module.scalar_type(Scalar {
                width: 32,
                ..scalar
            });
        }
        let operands = Vec::from_iter(module.type_operands(ty).iter().map(|&it| {
            it.ty()
                .and_then(|it| self.twins[it])
                .map_or(it, Operand::Type)
        }));
        let opcode = module.type_opcode(ty);
        let twin = module.intern_type(opcode, &operands);
        if opcode == Opcode::TypeStruct {
            // The old offsets would make the members overlap.
            let offset = AnnotationKind::Decoration(Decoration::Offset);
            let was_laid_out = module.annotations(ty).iter().any(|it| it.kind() == offset);
            module.copy_annotations(ty, twin, |it| {
                !was_laid_out || matches!(it.kind(), AnnotationKind::Name(_))
            });
        }
        twin
    }
}
