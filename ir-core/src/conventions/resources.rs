//! What a global variable is to the pipeline, and what kind of memory it has.

use crate::{Decoration, Module, StorageClass, Type, TypeKind, Value};

/// Where a resource is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Descriptor {
    /// The descriptor set.
    pub set: u32,
    /// The binding in that set.
    pub binding: u32,
}

/// The set of a variable. One that names none is in set 0, as in GLSL.
#[inline]
pub fn descriptor_set_of(module: &Module, variable: Value) -> u32 {
    let set = module.decoration_literal(variable, Decoration::DescriptorSet);
    set.unwrap_or(0)
}

/// Where a variable is bound, if it has a binding. Push constants have none, whatever they say.
#[inline]
pub fn descriptor_of(module: &Module, variable: Value) -> Option<Descriptor> {
    let binding = module.decoration_literal(variable, Decoration::Binding)?;
    let class = module.storage_class(module.try_type_of(variable)?);
    (class != Some(StorageClass::PushConstant)).then(|| Descriptor {
        set: descriptor_set_of(module, variable),
        binding,
    })
}

/// The type of an array's elements, whether or not it has a length.
#[inline]
pub fn array_element(module: &Module, ty: Type) -> Option<Type> {
    match module.type_kind(ty) {
        TypeKind::Array { element, .. } | TypeKind::RuntimeArray { element } => Some(element),
        _ => None,
    }
}

/// What is left of a type without the arrays around it.
#[inline]
pub fn without_arrays(module: &Module, mut ty: Type) -> Type {
    while let Some(element) = array_element(module, ty) {
        ty = element;
    }
    ty
}

/// What a variable holds. An untyped one need not say, and then this is its pointer's type.
#[inline]
pub fn contents_of(module: &Module, variable: Value) -> Type {
    let pointer = module.type_of(variable);
    let stated = || module.def_op(variable)?.1.iter().find_map(|it| it.ty());
    module.pointee(pointer).or_else(stated).unwrap_or(pointer)
}

/// The kind of memory that a variable has. It is the storage class, but for the two cases where a
/// decoration changes what the class means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryKind {
    /// A uniform buffer.
    UniformBuffer,
    /// A storage buffer: of that class, or a `BufferBlock` of the class `Uniform`.
    StorageBuffer,
    /// The push constants.
    PushConstants,
    /// An image, a sampler or another handle.
    Handle,
    /// A stage's input.
    Input,
    /// A stage's output.
    Output,
    /// An invocation's own: `Function` or `Private`.
    Private,
    /// A workgroup's, apart from every other variable.
    Workgroup,
    /// A workgroup's, as a `Block`. All of these start at the same address.
    WorkgroupBlock,
    /// Any other class, or a value that is no pointer.
    Other,
}

impl MemoryKind {
    /// `variable` is the root of a pointer. A pointer to a member does not show its block, so the
    /// answer for one of the class `Uniform` or `Workgroup` would be a guess.
    #[inline]
    pub fn of(module: &Module, variable: Value) -> Self {
        let is_a = |which| {
            let block = without_arrays(module, contents_of(module, variable));
            module.decoration(block, which).is_some()
        };
        match module.storage_class(module.type_of(variable)) {
            Some(StorageClass::Uniform) if is_a(Decoration::BufferBlock) => Self::StorageBuffer,
            Some(StorageClass::Uniform) => Self::UniformBuffer,
            Some(StorageClass::StorageBuffer) => Self::StorageBuffer,
            Some(StorageClass::PushConstant) => Self::PushConstants,
            Some(StorageClass::UniformConstant) => Self::Handle,
            Some(StorageClass::Input) => Self::Input,
            Some(StorageClass::Output) => Self::Output,
            Some(StorageClass::Function | StorageClass::Private) => Self::Private,
            Some(StorageClass::Workgroup) if is_a(Decoration::Block) => Self::WorkgroupBlock,
            Some(StorageClass::Workgroup) => Self::Workgroup,
            _ => Self::Other,
        }
    }

    /// Whether no instruction may store there. A handle's texels are not its variable's memory.
    #[inline]
    pub fn is_read_only(self) -> bool {
        matches!(
            self,
            Self::UniformBuffer | Self::PushConstants | Self::Handle | Self::Input
        )
    }
}
