//! The capabilities that a module needs.
//!
//! Each is declared where its need arises. The SPIR-V writer could infer most, but that would take
//! it as long as writing. A debug build checks that it would find no more.

use ir_core::{Capability, ImageFormat, Module};
use wgsl_lang::{
    AddressSpace, BuiltinFunction, BuiltinValue, Dimension, Sampling, Texture, Uniformity,
};

use crate::program::Port;

fn require(module: &mut Module, capability: impl Into<Option<Capability>>) {
    if let Some(capability) = capability.into() {
        module.require_capability(capability);
    }
}

pub(super) fn of_discard(module: &mut Module) {
    require(module, Capability::DemoteToHelperInvocation);
    module.require_extension("SPV_EXT_demote_to_helper_invocation");
}

/// The capabilities for storage would do for a copy of an `f16`, but not for one with a name.
pub(super) fn of_types(module: &mut Module) {
    let is_half = |it| module.numeric(it).is_some_and(|it| it.scalar.width == 16);
    let has_halves = module.all_types().any(is_half);
    require(module, has_halves.then_some(Capability::Float16));
}

/// A variable that holds an `f16`.
pub(super) fn of_halves(module: &mut Module, space: AddressSpace) {
    let capability = match space {
        AddressSpace::Storage => Capability::StorageBuffer16BitAccess,
        AddressSpace::Uniform => Capability::UniformAndStorageBuffer16BitAccess,
        AddressSpace::Immediate => Capability::StoragePushConstant16,
        _ => return,
    };
    require(module, capability);
}

pub(super) fn of_port(module: &mut Module, port: Port, has_halves: bool) {
    use BuiltinValue as B;
    require(
        module,
        has_halves.then_some(Capability::StorageInputOutput16),
    );
    let capability = match (port.builtin, port.interpolation) {
        (Some(B::ClipDistances), _) => Capability::ClipDistance,
        (Some(B::PrimitiveIndex), _) => Capability::Geometry,
        (Some(B::SampleIndex), _) | (_, Some((_, Some(Sampling::Sample)))) => {
            Capability::SampleRateShading
        }
        (Some(B::SubgroupInvocationId | B::SubgroupSize | B::SubgroupId | B::NumSubgroups), _) => {
            Capability::GroupNonUniform
        }
        _ => return,
    };
    require(module, capability);
}

pub(super) fn of_texture(module: &mut Module, texture: Texture) {
    use ImageFormat as F;
    let shape = match (texture, texture.dimension()) {
        (Texture::Storage(..), Dimension::D1) => Some(Capability::Image1D),
        (_, Dimension::D1) => Some(Capability::Sampled1D),
        (_, Dimension::CubeArray) => Some(Capability::SampledCubeArray),
        _ => None,
    };
    require(module, shape);
    if let Texture::Storage(_, format, _) = texture
        && let Some(format) = format.spirv()
    {
        #[rustfmt::skip]
        let is_basic = matches!(
            format,
            F::Rgba32f | F::Rgba16f | F::R32f | F::Rgba8 | F::Rgba8Snorm | F::Rgba32i | F::Rgba16i
                | F::Rgba8i | F::R32i | F::Rgba32ui | F::Rgba16ui | F::Rgba8ui | F::R32ui
        );
        require(
            module,
            (!is_basic).then_some(Capability::StorageImageExtendedFormats),
        );
    }
}

/// A load from a texture, or a store to one. Its bounds ask for the texture's size.
pub(super) fn of_texel(module: &mut Module, texture: Texture, is_store: bool, is_bounded: bool) {
    require(module, is_bounded.then_some(Capability::ImageQuery));
    if matches!(texture, Texture::Storage(_, format, _) if format.spirv().is_none()) {
        let capability = match is_store {
            true => Capability::StorageImageWriteWithoutFormat,
            false => Capability::StorageImageReadWithoutFormat,
        };
        require(module, capability);
    }
}

pub(super) fn of_builtin(module: &mut Module, function: BuiltinFunction) {
    use {BuiltinFunction as F, Capability as C};
    let capability = match function {
        F::DpdxCoarse | F::DpdxFine | F::DpdyCoarse | F::DpdyFine => C::DerivativeControl,
        F::FwidthCoarse | F::FwidthFine => C::DerivativeControl,
        F::TextureDimensions | F::TextureSampleBaseClampToEdge => C::ImageQuery,
        F::TextureNumLayers | F::TextureNumLevels | F::TextureNumSamples => C::ImageQuery,
        F::AtomicStoreMin | F::AtomicStoreMax => C::Int64Atomics,
        F::SubgroupElect => C::GroupNonUniform,
        F::SubgroupAll | F::SubgroupAny => C::GroupNonUniformVote,
        F::SubgroupBallot | F::SubgroupBroadcast | F::SubgroupBroadcastFirst => {
            C::GroupNonUniformBallot
        }
        F::SubgroupShuffle | F::SubgroupShuffleXor => C::GroupNonUniformShuffle,
        F::SubgroupShuffleUp | F::SubgroupShuffleDown => C::GroupNonUniformShuffleRelative,
        F::QuadBroadcast | F::QuadSwapX | F::QuadSwapY | F::QuadSwapDiagonal => {
            C::GroupNonUniformQuad
        }
        _ if function.uniformity() == Some(Uniformity::Subgroup) => C::GroupNonUniformArithmetic,
        _ => return,
    };
    require(module, capability);
}
