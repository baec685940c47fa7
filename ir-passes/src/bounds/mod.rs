//! Keeps every index in bounds.
//!
//! One walk finds the instructions with work, and any obstacle. Only then is anything changed.

mod chains;
mod clamp;
mod images;

use ir_core::conventions::{Family, ImageOp, class_of};
use ir_core::{
    AddressingModel, Builder, Inst, InstKind, Module, Op, Opcode, StorageClass, TypeKind,
};

use self::chains::RuntimeArrays;
use self::clamp::{Length, is_known_within};
use crate::Obstacle;

/// What the pass cannot bound.
type Feature = &'static str;

/// Keeps every index in bounds, and returns whether that changed anything.
///
/// ```text
/// %p = access %array, %i      =>      %p = access %array, (min (bitcast<u32> %i), 7u)
/// ```
///
/// An index that is too large or negative becomes the last one, in arrays, matrices and vectors,
/// and in the coordinates, layers, levels and samples of images. A write outside an image is
/// skipped. An empty runtime array has no index in bounds, and gets 0.
///
/// Running it again adds nothing. [`optimize`](crate::optimize) removes the bounds that it can prove
/// needless.
///
/// # Errors
///
/// If the module reaches memory whose extent it cannot ask for, as through a buffer address, pointer
/// arithmetic or an array of resources with no length.
pub fn bound_indexes(module: &mut Module) -> Result<bool, Obstacle> {
    let has_addresses = module.memory_model().0 != AddressingModel::Logical;
    let is_tile = |it| class_of(module, it) == Some(StorageClass::TileAttachmentQCOM);
    let has_tiles = module.variables().any(is_tile);
    let mut arrays = RuntimeArrays::default();
    let (mut work, mut samples) = (Vec::new(), false);
    for inst in module.walk_functions() {
        samples |= module.op(inst) == Opcode::SampledImage.into();
        let found = match has_addresses && uses_address(module, inst) {
            true => Err("buffer addresses"),
            false => has_work(module, inst, &mut arrays),
        };
        if found.map_err(|feature| Obstacle::new(inst, feature))? {
            // Their size may not be asked for, and an image's variable is not always known.
            if has_tiles && module.op(inst).opcode().and_then(ImageOp::of).is_some() {
                return Err(Obstacle::new(
                    inst,
                    "a texel in a module with tile attachments",
                ));
            }
            work.push(inst);
        }
    }
    let (mut changed, mut has_branched) = (false, false);
    for inst in work {
        let b = &mut Builder::before(module, inst);
        changed |= match b.op(inst).opcode() {
            Some(Opcode::AccessChain | Opcode::InBoundsAccessChain) => arrays.bound(b, inst),
            Some(Opcode::VectorExtractDynamic | Opcode::VectorInsertDynamic) => {
                let (position, length) = component_index(b, inst);
                clamp::operand(b, inst, position, |_| length)
            }
            Some(Opcode::ImageWrite) => {
                let is_guarded = images::guard_write(b, inst);
                has_branched |= is_guarded;
                is_guarded
            }
            _ => images::bound(b, inst),
        };
    }
    if has_branched && samples {
        for (_, body) in crate::edit::bodies(module) {
            crate::lower::renew_sampled_images(module, body);
        }
    }
    Ok(changed)
}

#[inline]
fn has_work(module: &Module, inst: Inst, arrays: &mut RuntimeArrays) -> Result<bool, Feature> {
    let opcode = match module.op(inst) {
        Op::Ordinary(InstKind::Access { .. }) => return arrays.has_work(module, inst),
        Op::Ordinary(InstKind::Spirv(opcode)) => opcode,
        _ => return Ok(false),
    };
    match opcode {
        Opcode::CopyObject => {
            arrays.note(module, inst);
            Ok(false)
        }
        Opcode::VectorExtractDynamic | Opcode::VectorInsertDynamic => {
            let kind = module.type_kind(module.type_of(module.arg(inst, 0)));
            if !matches!(kind, TypeKind::Vector { .. }) {
                return Err(chains::UNKNOWN_TYPE);
            }
            let (position, length) = component_index(module, inst);
            Ok(!is_known_within(module, module.arg(inst, position), length))
        }
        Opcode::UntypedAccessChainKHR | Opcode::UntypedInBoundsAccessChainKHR => {
            Err("untyped pointers")
        }
        _ if Family::of(opcode) == Family::AccessChain => Err("pointer arithmetic"),
        Opcode::CopyMemorySized => Err("a copy of a number of bytes"),
        Opcode::CooperativeMatrixLoadKHR
        | Opcode::CooperativeMatrixStoreKHR
        | Opcode::CooperativeMatrixLoadNV
        | Opcode::CooperativeMatrixStoreNV
        | Opcode::CooperativeMatrixLoadTensorNV
        | Opcode::CooperativeMatrixStoreTensorNV
        | Opcode::CooperativeVectorLoadNV
        | Opcode::CooperativeVectorStoreNV
        | Opcode::CooperativeVectorMatrixMulNV
        | Opcode::CooperativeVectorMatrixMulAddNV
        | Opcode::CooperativeVectorOuterProductAccumulateNV
        | Opcode::CooperativeVectorReduceSumAccumulateNV => {
            Err("cooperative matrices or vectors in memory")
        }
        Opcode::TensorReadARM | Opcode::TensorWriteARM => Err("tensors"),
        Opcode::FragmentFetchAMD | Opcode::FragmentMaskFetchAMD => Err("fragment masks"),
        _ => ImageOp::of(opcode).map_or(Ok(false), |op| images::has_work(module, inst, op)),
    }
}

fn uses_address(module: &Module, inst: Inst) -> bool {
    let mut types = module.args(inst).filter_map(|it| module.try_type_of(it));
    types.any(|ty| module.storage_class(ty) == Some(StorageClass::PhysicalStorageBuffer))
}

/// Which operand of a dynamic extract or insert is the index, and the length of its vector.
fn component_index(module: &Module, inst: Inst) -> (usize, Length) {
    let count = module.part_count(module.type_of(module.arg(inst, 0)));
    let length = Length::Fixed(count.unwrap_or(1));
    (module.operands(inst).len() - 1, length)
}
