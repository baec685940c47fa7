//! Facts about a type that follow from those of its parts.

use ir_core::conventions::array_element;
use ir_core::{IdMap, Module, Type};

/// What an array or struct holds. A pointer holds nothing, so there are no cycles.
pub(crate) fn parts(module: &Module, ty: Type) -> impl Iterator<Item = Type> {
    array_element(module, ty)
        .into_iter()
        .chain(module.members(ty))
}

/// The types within `root`, and itself, that are not `done` yet, each after its parts. All are
/// marked as done.
pub(crate) fn parts_first(module: &Module, root: Type, done: &mut IdMap<Type, bool>) -> Vec<Type> {
    if done[root] {
        return Vec::new();
    }
    let (mut order, mut stack) = (Vec::new(), vec![(root, false)]);
    while let Some((ty, has_parts)) = stack.pop() {
        if has_parts {
            order.push(ty);
        } else if !std::mem::replace(&mut done[ty], true) {
            stack.push((ty, true));
            stack.extend(parts(module, ty).map(|part| (part, false)));
        }
    }
    order
}
