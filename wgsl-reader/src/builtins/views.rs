//! The rules of `bufferView` and `bufferArrayView`, which give some of a buffer's bytes a type.

use wgsl_lang::BuiltinFunction;

use super::{Argument, BuiltinCall};
use crate::constants::Constants;
use crate::diagnostic::Diagnostic;
use crate::types::{Count, Traits, Type, TypeKind, Types};

/// Where the runtime-sized array at the end of a type starts, and its stride.
fn tail(types: &Types<'_>, ty: Type) -> Option<(u64, u64)> {
    let last = types.members(ty).last();
    let (start, ty) = last.map_or((0, ty), |member| (member.offset, member.ty));
    match types.kind(ty) {
        TypeKind::Array(element, Count::Runtime) => Some((start.into(), types.stride(element))),
        _ => None,
    }
}

/// The fewest bytes that hold a type. A runtime-sized array has at least one element.
fn least_size(types: &Types<'_>, ty: Type) -> u64 {
    tail(types, ty).map_or(types[ty].size, |(start, stride)| {
        start.saturating_add(stride)
    })
}

/// Checks what the types alone show.
pub(super) fn check_type(types: &Types<'_>, call: BuiltinCall<'_>) -> Result<(), Diagnostic> {
    let (function, ty) = (call.function, call.template[0]);
    let refuse = |reason: &str| {
        let message = format!("`{function}` cannot give `{}`, {reason}", types.show(ty));
        Diagnostic::error(call.span, message)
    };
    if matches!(types.kind(ty), TypeKind::Buffer(_)) {
        return Err(refuse("which is itself a buffer"));
    }
    if types.has(ty, Traits::HOLDS_ATOMIC) {
        return Err(refuse("which holds an atomic"));
    }
    if !types.has(ty, Traits::HOST_SHAREABLE) {
        return Err(refuse("which has no layout that a host can share"));
    }
    if function == BuiltinFunction::BufferArrayView && tail(types, ty).is_none() {
        let error = refuse("which does not end in a runtime-sized array");
        return Err(error.with_help("for a type of a fixed size, use `bufferView`"));
    }
    check_end(types, call, least_size(types, ty))
}

/// Checks the offset and the size, where they are known.
pub(super) fn check_bytes(
    types: &Types<'_>,
    constants: &Constants,
    call: BuiltinCall<'_>,
) -> Result<(), Diagnostic> {
    let (function, &[ty]) = (call.function, call.template) else {
        return Ok(());
    };
    let refuse = |argument: &Argument, value: i64, name: &str, rule: String| {
        let message = format!("the `{name}` of `{function}` must {rule}");
        Diagnostic::error(argument.span, message).with_label(format!("this is {value}"))
    };
    let known = |index: usize| {
        let argument = call.arguments.get(index)?;
        Some((argument, constants.int(argument.value?)?))
    };
    let (mut start, least) = (0, least_size(types, ty));
    let shown = types.show(ty);
    if let Some((argument, value)) = known(1) {
        let refuse = |rule| refuse(argument, value, "offset", rule);
        start = u64::try_from(value).map_err(|_| refuse("not be negative".into()))?;
        let align = types[ty].align;
        if !start.is_multiple_of(align.into()) {
            let rule = format!("be a multiple of {align}, the alignment of `{shown}`");
            return Err(refuse(rule));
        }
    }
    if let (Some((argument, value)), Some((head, stride))) = (known(2), tail(types, ty)) {
        let refuse = |rule| refuse(argument, value, "size", rule);
        let Some(size) = u64::try_from(value).ok().filter(|&it| it >= least) else {
            let rule = format!("be at least {least}, the bytes of `{shown}` with one element");
            return Err(refuse(rule));
        };
        if !(size - head).is_multiple_of(stride) {
            let error = refuse(format!("end on a whole element of `{shown}`"));
            let note = format!("its elements start at byte {head}, and each takes {stride} bytes");
            return Err(error.with_note(note));
        }
        // Dawn keeps room for the least size twice.
        if start + size + least > u32::MAX.into() {
            let most = u64::from(u32::MAX).saturating_sub(least);
            return Err(refuse(format!("end the view by byte {most}")));
        }
    }
    check_end(types, call, view_end(types, constants, call))
}

/// The fewest bytes that a buffer must have for a view, as far as its arguments are known.
pub(crate) fn view_end(types: &Types<'_>, constants: &Constants, call: BuiltinCall<'_>) -> u64 {
    let [offset, size] = [1, 2].map(|index| {
        let value = constants.int(call.arguments.get(index)?.value?)?;
        u64::try_from(value).ok()
    });
    let size = size.unwrap_or(least_size(types, call.template[0]));
    size.saturating_add(offset.unwrap_or(0))
}

/// Checks that a view that reaches this far fits in its buffer.
fn check_end(types: &Types<'_>, call: BuiltinCall<'_>, end: u64) -> Result<(), Diagnostic> {
    let pointer = call.arguments[0];
    let TypeKind::Pointer(_, buffer) = types.kind(pointer.ty) else {
        return Ok(());
    };
    let (size, most) = match types.kind(buffer) {
        TypeKind::Buffer(Count::Fixed(size)) => (size, ""),
        _ => (u32::MAX, "at most "),
    };
    if end <= size.into() {
        return Ok(());
    }
    let ty = types.show(call.template[0]);
    let message = format!("this view of `{ty}` goes past the end of its buffer");
    Err(Diagnostic::error(call.span, message)
        .with_label(format!("it needs a buffer of at least {end} bytes"))
        .with_related(pointer.span, format!("this has {most}{size} bytes")))
}
