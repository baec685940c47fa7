//! Which types WGSL has, and what a refusal calls the others.

use ir_core::{Module, Numeric, Opcode, Scalar, ScalarKind, StorageClass, Type};

/// The deepest that types and constants nest. Walks over them recurse.
pub(crate) const MAX_TYPE_DEPTH: u32 = 64;

/// WGSL's name for a scalar, or else the feature that it lacks.
#[inline]
pub(crate) fn scalar_name(scalar: Scalar) -> Result<&'static str, &'static str> {
    match (scalar.kind, scalar.width) {
        (ScalarKind::Float, 32) => Ok("f32"),
        (ScalarKind::Sint, 32) => Ok("i32"),
        (ScalarKind::Uint, 32) => Ok("u32"),
        (ScalarKind::Bool, _) => Ok("bool"),
        (ScalarKind::Float, 16) => Ok("f16"),
        (ScalarKind::Float, _) => Err("64-bit floats"),
        (_, 8) => Err("8-bit integers"),
        (_, 16) => Err("16-bit integers"),
        _ => Err("64-bit integers"),
    }
}

/// The feature that WGSL lacks for a scalar or vector, if any.
#[inline]
pub(crate) fn missing_for(numeric: Numeric) -> Option<&'static str> {
    match numeric.count {
        ..=4 => scalar_name(numeric.scalar).err(),
        _ => Some("vectors of more than four components"),
    }
}

/// The feature behind a type that is neither a number nor a composite.
#[cold]
pub(crate) fn feature_of(module: &Module, ty: Type) -> &'static str {
    if module.storage_class(ty) == Some(StorageClass::PhysicalStorageBuffer) {
        return "buffer addresses";
    }
    match module.type_opcode(ty) {
        Opcode::TypePointer => "variable pointers",
        Opcode::TypeUntypedPointerKHR => "untyped pointers",
        Opcode::TypeImage | Opcode::TypeSampler | Opcode::TypeSampledImage => {
            "a texture or sampler that is chosen while the shader runs"
        }
        Opcode::TypeAccelerationStructureKHR | Opcode::TypeRayQueryKHR => "ray queries",
        Opcode::TypeCooperativeMatrixKHR | Opcode::TypeCooperativeMatrixNV => {
            "cooperative matrices"
        }
        Opcode::TypeVectorIdEXT => "long vectors",
        Opcode::TypeVector => match module.part_type(ty, 0) {
            Some(part) if module.numeric(part).is_none() => feature_of(module, part),
            _ => "long vectors",
        },
        Opcode::TypeFloat => "floats in other encodings than IEEE 754",
        Opcode::TypeInt => "4-bit integers",
        _ => "a type from an extension of SPIR-V",
    }
}
