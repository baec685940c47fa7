//! What numbers of 8 and 16 bits need. One capability lets a shader compute with such a type.
//! Others let it only load, store and convert the type, each for one kind of memory.

use super::choice::{Needs, declares_extension};
use crate::conventions::MemoryKind;
use crate::{Capability as C, Module, ScalarKind, Type, TypeKind};

/// The types that have such rules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Narrow {
    Int8,
    Int16,
    Float16,
}

impl Narrow {
    /// That of a scalar, or of a vector's components.
    pub(super) fn of(module: &Module, ty: Type) -> Option<Self> {
        let scalar = match module.type_kind(ty) {
            TypeKind::Scalar(scalar) => scalar,
            _ => module.numeric(ty)?.scalar,
        };
        match (scalar.kind, scalar.width) {
            (ScalarKind::Float, 16) => Some(Self::Float16),
            (_, 16) => Some(Self::Int16),
            (_, 8) => Some(Self::Int8),
            _ => None,
        }
    }

    fn arithmetic(self) -> C {
        match self {
            Self::Int8 => C::Int8,
            Self::Int16 => C::Int16,
            Self::Float16 => C::Float16,
        }
    }

    /// Whether the module says that it computes with the type, perhaps by an older extension, or by a
    /// capability that implies the type's.
    fn is_declared(self, module: &Module) -> bool {
        module.capabilities().contains(&self.arithmetic())
            || self == Self::Int8 && module.capabilities().contains(&C::DotProductInput4x8Bit)
            || match self {
                Self::Int8 => false,
                Self::Int16 => declares_extension(module, "SPV_AMD_gpu_shader_int16"),
                Self::Float16 => declares_extension(module, "SPV_AMD_gpu_shader_half_float"),
            }
    }

    fn storage(self, memory: MemoryKind) -> Option<C> {
        let (byte, half) = match memory {
            MemoryKind::StorageBuffer => (C::StorageBuffer8BitAccess, C::StorageBuffer16BitAccess),
            MemoryKind::UniformBuffer => (
                C::UniformAndStorageBuffer8BitAccess,
                C::UniformAndStorageBuffer16BitAccess,
            ),
            MemoryKind::PushConstants => (C::StoragePushConstant8, C::StoragePushConstant16),
            MemoryKind::WorkgroupBlock => (
                C::WorkgroupMemoryExplicitLayout8BitAccessKHR,
                C::WorkgroupMemoryExplicitLayout16BitAccessKHR,
            ),
            MemoryKind::Input | MemoryKind::Output => (C::Int8, C::StorageInputOutput16),
            MemoryKind::Private | MemoryKind::Workgroup => return Some(self.arithmetic()),
            MemoryKind::Handle | MemoryKind::Other => return None,
        };
        Some(if self == Self::Int8 { byte } else { half })
    }

    /// The type is declared, which any of its capabilities allows.
    pub(super) fn need_to_declare(self, module: &Module, needs: &mut Needs) {
        use MemoryKind as M;
        let kinds = [
            M::Private,
            M::StorageBuffer,
            M::UniformBuffer,
            M::PushConstants,
            M::WorkgroupBlock,
            M::Input,
        ];
        if !self.is_declared(module) {
            needs.capability(&Vec::from_iter(
                kinds.iter().flat_map(|&it| self.storage(it)),
            ));
        }
    }

    /// SPIR-V asks for the capability of the memory only of a module that cannot compute with the
    /// type. Vulkan's features are apart all the same, so one that declares neither gets both.
    pub(super) fn need_to_store(self, memory: MemoryKind, module: &Module, needs: &mut Needs) {
        if !self.is_declared(module) {
            needs.capability(self.storage(memory).as_slice());
        }
    }
}
