//! Builtin inputs that a lowering needs, and those that it works out itself.
//!
//! The module's interfaces must be completed after each of these.

use std::collections::BTreeSet;

use ir_core::conventions::{Attributes, class_of, pointee_of};
use ir_core::{
    Builder, BuiltIn, Decoration, ExecutionModel, InstKind, IntoType, Module, Numeric, Op, Opcode,
    Place, StorageClass, Value, Version,
};

use crate::edit::decoration_of;

/// The input variables that are a builtin.
pub(super) fn declared(module: &Module, builtin: BuiltIn) -> Vec<Value> {
    Vec::from_iter(module.variables().filter(|&it| {
        class_of(module, it) == Some(StorageClass::Input)
            && Attributes::of_variable(module, it).builtin == Some(builtin)
    }))
}

/// A builtin input for any function to use. If the module has none, it is declared as a `ty`.
pub(super) fn builtin_variable(module: &mut Module, builtin: BuiltIn, ty: impl IntoType) -> Value {
    if let Some((&first, twins)) = declared(module, builtin).split_first() {
        // Entry points may each have their own, and none may end up with two.
        twins
            .iter()
            .for_each(|&twin| merge_input(module, twin, first));
        return first;
    }
    let ty = ty.into_type(module);
    let variable = module.add_variable(StorageClass::Input, ty);
    module.decorate(variable, Decoration::BuiltIn, &[builtin.0]);
    match builtin {
        BuiltIn::SubgroupLocalInvocationId => module.set_name(variable, "subgroup_invocation_id"),
        BuiltIn::SubgroupSize => module.set_name(variable, "subgroup_size"),
        BuiltIn::SampleMask => module.set_name(variable, "coverage"),
        _ => {}
    }
    let has = |stage| module.entry_points().iter().any(|it| it.stage == stage);
    let is_float = module.numeric(ty).is_some_and(|it| !it.scalar.is_int());
    if !is_float && has(ExecutionModel::Fragment) && !has(ExecutionModel::Vertex) {
        module.decorate(variable, Decoration::Flat, &[]);
    }
    variable
}

pub(super) fn load_builtin(b: &mut Builder<'_>, builtin: BuiltIn, ty: Numeric) -> Value {
    let variable = builtin_variable(b, builtin, ty);
    let value = b.load(variable);
    b.bitcast(ty, value)
}

fn merge_input(module: &mut Module, twin: Value, kept: Value) {
    if module.type_of(twin) != module.type_of(kept) {
        return;
    }
    module.replace_all_uses(twin, kept);
    for entry in module.entry_points_mut() {
        entry.interface.retain(|&it| it != twin);
    }
}

/// An input that can become private, since only loads and copies take its pointers.
pub(super) struct ReadInput(pub(super) Value);

impl ReadInput {
    /// `None` if a call, a choice or anything else depends on the storage class.
    pub(super) fn of(module: &mut Module, variable: Value) -> Option<Self> {
        pointers_into(module, variable).map(|_| Self(variable))
    }
}

fn pointers_into(module: &mut Module, variable: Value) -> Option<Vec<Value>> {
    let (mut pointers, mut next) = (vec![variable], 0);
    while let Some(&pointer) = pointers.get(next) {
        next += 1;
        for user in module.uses(pointer).into_iter().map(|it| it.inst) {
            match module.op(user) {
                Op::Ordinary(InstKind::Load | InstKind::Spirv(Opcode::CopyMemory)) => {}
                Op::Ordinary(InstKind::Access { .. } | InstKind::Spirv(Opcode::CopyObject)) => {
                    pointers.extend(module.result(user));
                }
                _ if module.is_debug_info(user) => {}
                _ => return None,
            }
        }
    }
    Some(pointers)
}

/// Makes an input private, and has each entry point that uses it store what `compute` gives.
pub(super) fn compute_input(
    module: &mut Module,
    &ReadInput(variable): &ReadInput,
    compute: impl Fn(&mut Builder<'_>) -> Value,
) {
    for pointer in pointers_into(module, variable).expect("the input is only read") {
        let private = module.pointer_type(StorageClass::Private, pointee_of(module, pointer));
        module.set_type(pointer, private);
    }
    module.retain_annotations(variable, |it| decoration_of(it).is_none());
    if module.version() < Version::V1_4 {
        for entry in module.entry_points_mut() {
            entry.interface.retain(|&it| it != variable);
        }
    }
    initialize(module, variable, compute);
}

/// Has each entry point that uses a private variable start by storing what `compute` gives.
pub(super) fn initialize(
    module: &mut Module,
    variable: Value,
    compute: impl Fn(&mut Builder<'_>) -> Value,
) {
    for function in BTreeSet::from_iter(module.entry_points().iter().map(|it| it.function)) {
        if module.variables_reached_from(function).contains(&variable) {
            let start = Place::Start(function.define(module));
            let b = &mut Builder::new(module, start);
            let value = compute(b);
            b.store(variable, value);
        }
    }
}
