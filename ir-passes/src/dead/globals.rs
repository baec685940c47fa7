//! Removal of functions and declarations that nothing uses.

use ir_core::conventions::{CallGraph, root_functions};
use ir_core::{
    Declaration, Decoration, Function, IdMap, Inst, Module, Opcode, StorageClass, Value,
};

use crate::accounting::{is_pinned, is_transparent};
use crate::debug;
use crate::edit::bodies;

/// Removes the functions that no entry point or export reaches. A module with no entry point keeps
/// all of them.
///
/// ```text
/// %unused = func():void { ret }
/// %main = @fragment func():void { ret }       =>      %main = @fragment func():void { ret }
/// ```
pub fn remove_dead_functions(module: &mut Module) -> bool {
    let graph = CallGraph::of(module, needed_functions(module));
    if module.functions().iter().all(|&it| graph.reaches(it)) {
        return false;
    }
    module.retain_functions(|_, function| graph.reaches(function));
    debug::forget_globals(module, |it| {
        it.function().is_some_and(|it| !graph.reaches(it))
    });
    true
}

/// The functions that stay even if no code names them.
pub(crate) fn needed_functions(module: &Module) -> Vec<Function> {
    let mut needed = root_functions(module);
    needed.extend(
        module
            .functions()
            .iter()
            .filter(|&&it| is_pinned(module, it)),
    );
    needed
}

/// Removes the types, constants, and `Private` and `Workgroup` variables that nothing uses.
///
/// ```text
/// %scratch:ptr<Private, f32> = var
/// %colour:ptr<Output, f32> = var              =>      %colour:ptr<Output, f32> = var
/// ```
///
/// The interface stays, used or not: inputs, outputs, descriptors, push constants and
/// specialization constants.
pub fn remove_dead_globals(module: &mut Module) -> bool {
    let before = module.declarations().len();
    let mut used = IdMap::<Value, bool>::new();
    let code = bodies(module)
        .into_iter()
        .flat_map(|(_, body)| module.walk(body));
    let listed = module.declarations().iter().filter_map(|&it| match it {
        Declaration::Inst(inst) => Some(inst),
        Declaration::Type(_) | Declaration::ForwardPointer(_) => None,
    });
    for inst in code.chain(listed).filter(|&it| !module.is_debug_info(it)) {
        module.args(inst).for_each(|arg| used[arg] = true);
    }
    let mut dead = IdMap::<Value, bool>::new();
    for variable in module.variables() {
        let class = module.storage_class(module.type_of(variable));
        dead[variable] = !used[variable]
            && !is_pinned(module, variable)
            && matches!(class, Some(StorageClass::Private | StorageClass::Workgroup))
            && module
                .decoration(variable, Decoration::LinkageAttributes)
                .is_none();
    }
    debug::forget_globals(module, |it| it.value().is_some_and(|it| dead[it]));
    unlist_variables(module, |variable| dead[variable]);

    // What is not listed is still written if it is used. Only recursive types need their order.
    let is_forward = |it: &Declaration| matches!(it, Declaration::ForwardPointer(_));
    let keep_types = module.declarations().iter().any(is_forward);
    module.retain_declarations(|module, declaration| match declaration {
        Declaration::Type(ty) | Declaration::ForwardPointer(ty) => {
            keep_types || is_pinned(module, ty)
        }
        Declaration::Inst(inst) => !is_plain_constant(module, inst),
    });
    module.declarations().len() != before
}

/// A constant that no pipeline can set or see.
fn is_plain_constant(module: &Module, inst: Inst) -> bool {
    let is_derived = matches!(
        module.op(inst).opcode(),
        Some(Opcode::SpecConstantOp | Opcode::SpecConstantComposite)
    );
    module.result(inst).is_some_and(|value| {
        (is_derived || module.constant(value).is_some()) && is_transparent(module, value)
    })
}

/// Takes variables that nothing uses any more off the module's list, and out of its entry points.
pub(crate) fn unlist_variables(module: &mut Module, is_gone: impl Fn(Value) -> bool) {
    module.retain_declarations(|module, declaration| match declaration {
        Declaration::Inst(inst) => !module.result(inst).is_some_and(&is_gone),
        Declaration::Type(_) | Declaration::ForwardPointer(_) => true,
    });
    for entry in module.entry_points_mut() {
        entry.interface.retain(|&variable| !is_gone(variable));
    }
}
