//! Which calls WGSL can make as they stand.

use ir_core::conventions::{
    arguments, array_element, callee_of, class_of, is_handle, is_reference, pointee_of,
};
use ir_core::{Function, Inst, InstKind, Module, Op, StorageClass, TypeKind, Value};
use ir_passes::references::may_diverge;
use smallvec::SmallVec;
use text_writer::survey::{Survey, Usage};

/// The functions whose parameters or result WGSL cannot pass, once for each such call.
pub(super) fn unpassable<'a>(
    module: &'a Module,
    survey: &'a Survey,
) -> impl Iterator<Item = Function> + 'a {
    let calls = survey.graph.calls().iter();
    calls
        .filter(|call| !can_call(module, survey, call.inst))
        .map(|call| call.callee)
}

/// Whether WGSL can pass a call's arguments and result, without optional language features
/// and within its rules on aliasing.
fn can_call(module: &Module, survey: &Survey, call: Inst) -> bool {
    let mut written = SmallVec::<[(Value, bool); 8]>::new();
    let is_in_array = |root| array_element(module, pointee_of(module, root)).is_some();
    let passable = |(param, arg): (Value, Value)| {
        let Some(root) = survey.root(arg) else {
            return !is_reference(module, module.type_of(arg));
        };
        let usage = survey.usage(param);
        let class = class_of(module, arg);
        if matches!(class, None | Some(StorageClass::UniformConstant)) {
            // These decide a texture's type, which must be the same on both sides.
            let kind = Usage::DEPTH | Usage::EXTERNAL | Usage::BGRA | Usage::READ | Usage::WRITE;
            // naga stores only to a texture that is named as a global.
            return is_handle(module, pointee_of(module, arg))
                && !usage.has(Usage::WRITE)
// A `switch` around the call would part the invocations.
&& !(is_in_array(root) && may_diverge(module, arg))
                && (!usage.has(Usage::TEXTURE) || usage & kind == survey.usage(root) & kind);
        }
        written.push((root, usage.has(Usage::WRITE)));
        match class {
            _ if is_reference(module, pointee_of(module, arg)) => false,
            Some(StorageClass::Function) if survey.is_by_value(module, param) => true,
            Some(StorageClass::Function) => !is_component(module, arg),
            Some(StorageClass::Private) => {
                !is_component(module, arg) && !survey.usage(root).has(Usage::SHARED)
            }
            _ => false,
        }
    };
    if !arguments(module, call).all(passable) {
        return false;
    }
    written.sort_unstable();
    !written
        .windows(2)
        .any(|pair| pair[0].0 == pair[1].0 && pair[1].1)
        && !is_reference(module, callee_of(module, call).return_type(module))
}

/// Whether a pointer is to a component of a vector, whose address WGSL cannot take.
pub(super) fn is_component(module: &Module, mut pointer: Value) -> bool {
    while let Some(inst) = module.def_inst(pointer) {
        match (module.op(inst), module.operands(inst)) {
            (Op::Ordinary(InstKind::Access { .. }), [_, path @ .., _]) => {
                let base = pointee_of(module, module.arg(inst, 0));
                let parent = path.iter().try_fold(base, |ty, index| {
                    let known = index.value().and_then(|it| module.constant_bits(it));
                    module.part_type(ty, known.unwrap_or(0) as u32)
                });
                return matches!(
                    parent.map(|it| module.type_kind(it)),
                    Some(TypeKind::Vector { .. })
                );
            }
            (Op::Ordinary(InstKind::Access { .. } | InstKind::Spirv(_)), [_]) => {
                pointer = module.arg(inst, 0);
            }
            _ => break,
        }
    }
    false
}
