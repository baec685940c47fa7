//! Moves `Private` variables into the entry points that use them.
//!
//! An entry point that nothing calls runs once for each invocation, so its own variables live as
//! long as private ones do.

use ir_core::conventions::named_functions;
use ir_core::hash::{FastMap, FastSet};
use ir_core::{
    Declaration, Function, IdMap, Inst, InstKind, Module, Op, Place, StorageClass, Value,
};

use crate::accounting::{has_unknown_mode, is_pinned};
use crate::debug;
use crate::edit::{bodies, result};
use crate::memory::Memory;

/// Moves those that only such entry points load, store and index.
pub(super) fn localize(module: &mut Module, memory: &mut Memory) -> bool {
    // For each pointer into a private variable, that variable.
    let mut roots = IdMap::<Value, Option<Value>>::new();
    let mut movable = FastSet::default();
    for variable in module.variables() {
        if module.storage_class(module.type_of(variable)) == Some(StorageClass::Private)
            && memory.plain_variable(module, variable).is_some()
        {
            roots[variable] = Some(variable);
            movable.insert(variable);
        }
    }
    if has_unknown_mode(module) {
        return false;
    }
    if !movable.is_empty() {
        keep_movable(module, &mut roots, &mut movable);
    }
    if movable.is_empty() {
        return false;
    }
    debug::forget_globals(module, |it| {
        it.value().is_some_and(|it| movable.contains(&it))
    });
    for (_, body) in bodies(module) {
        let mut locals = FastMap::default();
        let is_moved = |pointer: Value| roots[pointer].is_some_and(|it| movable.contains(&it));
        let users = module
            .walk(body)
            .filter(|&it| module.args(it).next().is_some_and(is_moved));
        for inst in users.collect::<Vec<_>>() {
            let pointer = module.arg(inst, 0);
            if let Some(global) = module
                .def_inst(pointer)
                .filter(|_| module.is_global(pointer))
            {
                let local = *locals.entry(pointer).or_insert_with(|| {
                    let operands = module.operands(global).to_vec();
                    let ty = module.type_of(pointer);
                    let local = module.create_inst(InstKind::Var, Some(ty), &operands);
                    module.insert(Place::Start(body), local);
                    module.copy_annotations(pointer, result(module, local), |_| true);
                    make_local(module, local)
                });
                module.set_operand(inst, 0, local);
            }
            if matches!(module.op(inst), Op::Ordinary(InstKind::Access { .. })) {
                make_local(module, inst);
            }
        }
    }
    crate::dead::unlist_variables(module, |variable| movable.contains(&variable));
    true
}

fn make_local(module: &mut Module, inst: Inst) -> Value {
    let pointer = result(module, inst);
    let pointee = module
        .pointee(module.type_of(pointer))
        .expect("it is a typed pointer");
    let ty = module.pointer_type(StorageClass::Function, pointee);
    module.set_type(pointer, ty);
    pointer
}

fn keep_movable(
    module: &Module,
    roots: &mut IdMap<Value, Option<Value>>,
    movable: &mut FastSet<Value>,
) {
    let bodies = bodies(module);
    let mut runs_once = IdMap::<Function, bool>::new();
    for entry in module.entry_points() {
        runs_once[entry.function] = true;
    }
    for inst in bodies.iter().flat_map(|&(_, body)| module.walk(body)) {
        named_functions(module, inst).for_each(|callee| runs_once[callee] = false);
    }
    let globals = module.declarations().iter().filter_map(|&it| match it {
        Declaration::Inst(inst) => Some((inst, false)),
        Declaration::Type(_) | Declaration::ForwardPointer(_) => None,
    });
    let code = bodies.iter().flat_map(|&(function, body)| {
        let runs_once = runs_once[function] && !is_pinned(module, function);
        module.walk(body).map(move |inst| (inst, runs_once))
    });
    for (inst, runs_once) in globals.chain(code) {
        for (index, pointer) in module.args(inst).enumerate() {
            let Some(&variable) = roots[pointer].as_ref() else {
                continue;
            };
            match module.op(inst) {
                Op::Ordinary(InstKind::Load | InstKind::Store) if index == 0 && runs_once => {}
                Op::Ordinary(InstKind::Access { .. }) if index == 0 && runs_once => {
                    roots[result(module, inst)] = Some(variable);
                }
                _ if module.is_debug_info(inst) => {}
                _ => drop(movable.remove(&variable)),
            }
        }
    }
}
