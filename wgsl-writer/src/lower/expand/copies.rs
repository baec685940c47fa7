//! Composites that are made part by part.

use ir_core::{Builder, Inst, Module, Opcode, Type, TypeKind, Value};

use super::{replace, result_type};

/// A longer array is filled by a loop, and so is one of composites.
const SHORT_ARRAY: u64 = 8;

/// The most parts that are written out for one instruction.
pub(crate) const MAX_COPIED_PARTS: usize = 1 << 14;

/// A few nested structs can stand for more parts than there is memory for.
pub(super) fn is_bounded(module: &Module, inst: Inst) -> bool {
    let mut pending = vec![result_type(module, inst)];
    for _ in 0..MAX_COPIED_PARTS {
        match pending.pop().map(|ty| (ty, module.type_kind(ty))) {
            Some((_, TypeKind::Array { element, .. })) => pending.push(element),
            Some((ty, _)) if pending.len() < MAX_COPIED_PARTS => pending.extend(module.members(ty)),
            Some(_) => return false,
            None => return true,
        }
    }
    false
}

pub(super) fn replicate(b: &mut Builder<'_>, inst: Inst) -> Value {
    let (ty, part) = (result_type(b, inst), b.arg(inst, 0));
    match looped_length(b, ty) {
        Some(length) => fill(b, ty, length, |_, _| part),
        None => {
            let parts = vec![part; b.part_count(ty).unwrap_or(0) as usize];
            b.construct(ty, parts.as_slice())
        }
    }
}

pub(super) fn copy_logical(b: &mut Builder<'_>, inst: Inst) -> Value {
    let mut pending = Vec::new();
    let whole = copy_parts(b, inst, &mut pending);
    while let Some(inner) = pending.pop() {
        let part = copy_parts(&mut Builder::before(b, inner), inner, &mut pending);
        replace(b, inner, part);
    }
    whole
}

/// Copies one level. The copies that its parts need are added to `pending`.
fn copy_parts(b: &mut Builder<'_>, inst: Inst, pending: &mut Vec<Inst>) -> Value {
    let (ty, source) = (result_type(b, inst), b.arg(inst, 0));
    let mut convert = |b: &mut Builder<'_>, part: Value, index| match b.part_type(ty, index) {
        Some(wanted) if wanted != b.type_of(part) => {
            let copy = b.apply(Opcode::CopyLogical, wanted, part);
            pending.extend(b.def_inst(copy));
            copy
        }
        _ => part,
    };
    if let Some(length) = looped_length(b, ty) {
        let from = b.type_of(source);
        let from = b.var(from);
        b.store(from, source);
        return fill(b, ty, length, |b, index| {
            let element = b.access(from, index);
            let element = b.load(element);
            convert(b, element, 0)
        });
    }
    let Some(count) = b.part_count(ty) else {
        return source;
    };
    let parts = Vec::from_iter((0..count as u32).map(|index| {
        let part = b.extract(source, &[index]);
        convert(b, part, index)
    }));
    b.construct(ty, parts.as_slice())
}

fn looped_length(module: &Module, ty: Type) -> Option<Value> {
    let TypeKind::Array { element, length } = module.type_kind(ty) else {
        return None;
    };
    let is_flat = !matches!(
        module.type_kind(element),
        TypeKind::Array { .. } | TypeKind::Struct
    );
    let is_short = module
        .part_count(ty)
        .is_some_and(|count| count <= SHORT_ARRAY);
    (!is_flat || !is_short).then_some(length)
}

fn fill(
    b: &mut Builder<'_>,
    ty: Type,
    length: Value,
    element: impl FnOnce(&mut Builder<'_>, Value) -> Value,
) -> Value {
    let (array, index_type) = (b.var(ty), b.type_of(length));
    let zero = b.zero(index_type);
    b.for_range(zero, length, |b, index| {
        let (value, pointer) = (element(b, index), b.access(array, index));
        b.store(pointer, value);
    });
    b.load(array)
}
