//! Pointers and handles, and the calls that pass them.

use crate::{Function, Inst, Module, StorageClass, Type, TypeKind, Value};

/// Whether a type is that of a pointer or a handle, which no text language keeps in a variable.
#[inline(always)]
pub fn is_reference(module: &Module, ty: Type) -> bool {
    matches!(module.type_kind(ty), TypeKind::Pointer { .. }) || is_handle(module, ty)
}

/// Whether a type is that of an image, a sampler or both.
#[inline]
pub fn is_handle(module: &Module, ty: Type) -> bool {
    matches!(
        module.type_kind(ty),
        TypeKind::Image | TypeKind::Sampler | TypeKind::SampledImage { .. }
    )
}

/// The storage class of a pointer value.
#[inline(always)]
pub fn class_of(module: &Module, pointer: Value) -> Option<StorageClass> {
    match module.type_kind(module.type_of(pointer)) {
        TypeKind::Pointer { class, .. } => Some(class),
        _ => None,
    }
}

/// The type that a pointer value points to. Any other value gives its own type.
#[inline(always)]
pub fn pointee_of(module: &Module, pointer: Value) -> Type {
    let ty = module.type_of(pointer);
    module.pointee(ty).unwrap_or(ty)
}

/// The function that a call runs.
#[inline]
pub fn callee_of(module: &Module, call: Inst) -> Function {
    let callee = module.operands(call)[0].function();
    callee.expect("a call starts with its function")
}

/// Each argument of a call, after the parameter that takes it.
#[inline]
pub fn arguments(module: &Module, call: Inst) -> impl Iterator<Item = (Value, Value)> + '_ {
    let params = callee_of(module, call).params(module);
    params.iter().copied().zip(module.args(call))
}
