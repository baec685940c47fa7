//! Keeping the names of locals while passes replace the variables and values that had them.

use ir_core::conventions::is_reference;
use ir_core::hash::FastMap;
use ir_core::{AnnotationKind, InstKind, Module, Opcode, Symbol, Type, Value, ValueDef};

use crate::edit::{is_loop, operands_of};

/// A part's name holds its whole's, so a longer one would let names grow with the nesting.
const LONGEST_WHOLE: usize = 64;

fn own_name(module: &Module, value: Value) -> Option<Symbol> {
    let mut annotations = module.annotations(value).iter();
    annotations.find_map(|it| match it.kind() {
        AnnotationKind::Name(name) => Some(name),
        _ => None,
    })
}

/// The name of `value`, unless it is empty, or is what glslang or DXC calls its own temporaries.
#[inline]
pub(crate) fn source_name(module: &Module, value: Value) -> Option<Symbol> {
    own_name(module, value).filter(|&name| {
        let name = module.bytes(name);
        !matches!(name, b"" | b"param" | b"indexable" | b"flattenTemp")
            && !name.starts_with(b"param.")
            && !name.starts_with(b"temp.var.")
    })
}

fn give(module: &mut Module, name: Symbol, value: Value) {
    module.annotate(value, None, AnnotationKind::Name(name), &[]);
}

fn remove(module: &mut Module, value: Value) {
    module.retain_annotations(value, |it| !matches!(it.kind(), AnnotationKind::Name(_)));
}

/// Whether a join's value is a phi even with no name. A name would make any other one a phi.
fn is_phi(module: &Module, value: Value) -> bool {
    let is_loop_variable = matches!(module.def(value), ValueDef::BlockParam(block)
        if module.block_position(block.block()) == 0 && is_loop(module, block.construct(module)));
    is_loop_variable || {
        // A sweep replaces values lazily, so an edge may be removed already, and have no operands.
        let edges = module.incoming(value);
        let mut args = edges.filter_map(|it| module.operands(it.inst).get(it.index));
        let first = args.next();
        args.any(|arg| Some(arg) != first)
    }
}

/// Whether `value` is taken from a composite whose name already says as much as `name`.
fn is_part_of_namesake(module: &Module, name: Symbol, value: Value) -> bool {
    // A sweep replaces values lazily, so one may be removed already, and have no operands.
    let whole_of = |&it: &Value| {
        operands_of(module, it, Opcode::CompositeExtract)?
            .first()?
            .value()
    };
    let mut wholes = std::iter::successors(whole_of(&value), whole_of).take(4);
    wholes.any(|whole| {
        let rest = own_name(module, whole)
            .and_then(|it| module.bytes(name).strip_prefix(module.bytes(it)));
        rest.is_some_and(|rest| rest.starts_with(b"_"))
    })
}

/// Names `value`, if it is data that a function computes and has no name yet.
#[inline]
pub(crate) fn offer(module: &mut Module, name: Symbol, value: Value) {
    if own_name(module, value).is_some() {
        return;
    }
    let takes_it = match module.def(value) {
        ValueDef::Global(_) | ValueDef::FunctionParam(_) => false,
        ValueDef::Inst(_) => !is_part_of_namesake(module, name, value),
        ValueDef::Result(_) | ValueDef::BlockParam(_) => is_phi(module, value),
    };
    if takes_it && !is_reference(module, module.type_of(value)) {
        give(module, name, value);
    }
}

/// Offers the name of `old` to `new`, which now stands for it.
#[inline]
pub(crate) fn pass_on(module: &mut Module, old: Value, new: Value) {
    if let Some(name) = source_name(module, old) {
        offer(module, name, new);
    }
}

/// Takes the name from a join's value that only the name would make a phi.
pub(crate) fn spare_phi(module: &mut Module, value: Value) {
    let has_only_a_name = module.annotations(value).len() == 1 && own_name(module, value).is_some();
    if has_only_a_name && !is_phi(module, value) {
        remove(module, value);
    }
}

/// Names the copy that a caller made of an argument after the parameter that takes it.
pub(crate) fn name_argument(module: &mut Module, param: Value, arg: Value) {
    let is_local = matches!(module.def(arg), ValueDef::Inst(inst)
        if module.op(inst) == InstKind::Var.into());
    if is_local
        && own_name(module, arg).is_some()
        && source_name(module, arg).is_none()
        && let Some(name) = source_name(module, param)
    {
        remove(module, arg);
        give(module, name, arg);
    }
}

/// Names the variable for each part of `whole`, which holds a `ty`, as in `light_color` or `taps_2`.
pub(crate) fn name_parts(
    module: &mut Module,
    whole: Value,
    ty: Type,
    parts: impl Iterator<Item = (u32, Value)>,
) {
    let name = source_name(module, whole).filter(|&it| module.bytes(it).len() <= LONGEST_WHOLE);
    let Some(name) = name else {
        return;
    };
    let members = module.annotations(ty).iter();
    let members = FastMap::from_iter(members.filter_map(|it| match it.kind() {
        AnnotationKind::Name(name) => Some((it.member()?, name)),
        _ => None,
    }));
    for (index, part) in parts {
        let number = index.to_string();
        let member = members.get(&index).map(|&it| module.bytes(it));
        let member = member.filter(|it| (1..=LONGEST_WHOLE).contains(&it.len()));
        let text = [module.bytes(name), member.unwrap_or(number.as_bytes())].join(&b'_');
        let text = module.add_symbol(text);
        remove(module, part);
        give(module, text, part);
    }
}
