//! Builtin inputs that a lowering needs, and those that it works out itself.
//!
//! A pass that uses these ends with [`complete_interfaces`].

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
    let is_float = module.numeric(ty).is_some_and(|it| !it.scalar.is_int());
    if !is_float && has_stage(module, ExecutionModel::Fragment) {
        module.decorate(variable, Decoration::Flat, &[]);
    }
    variable
}

fn has_stage(module: &Module, stage: ExecutionModel) -> bool {
    module.entry_points().iter().any(|it| it.stage == stage)
}

/// Lists what each entry point now uses. An integer builtin must be `Flat` in a fragment shader and
/// must not be in a vertex shader, so one that both use becomes two.
pub(super) fn complete_interfaces(module: &mut Module) {
    let stages = [ExecutionModel::Vertex, ExecutionModel::Fragment];
    module.complete_interfaces();
    if module.entry_points().len() < 2 || !has_stage(module, ExecutionModel::Fragment) {
        return;
    }
    let entries = |module: &Module, stage| {
        Vec::from_iter((module.entry_points().iter().filter(|it| it.stage == stage)).cloned())
    };
    let [vertex, fragment] = stages.map(|it| entries(module, it));
    let [of_vertices, of_fragments] = [&vertex, &fragment]
        .map(|all| BTreeSet::from_iter(all.iter().flat_map(|it| &it.interface).copied()));
    for &variable in of_vertices.union(&of_fragments) {
        let ty = pointee_of(module, variable);
        if class_of(module, variable) != Some(StorageClass::Input)
            || module.decoration(variable, Decoration::BuiltIn).is_none()
            || !module.numeric(ty).is_some_and(|it| it.scalar.is_int())
        {
            continue;
        }
        module.retain_annotations(variable, |it| decoration_of(it) != Some(Decoration::Flat));
        if !of_vertices.contains(&variable) {
            module.decorate(variable, Decoration::Flat, &[]);
        } else if of_fragments.contains(&variable)
            && let Some(input) = ReadInput::of(module, variable)
        {
            let [plain, flat] = [(); 2].map(|()| module.add_variable(StorageClass::Input, ty));
            for twin in [plain, flat] {
                module.copy_annotations(variable, twin, |it| decoration_of(it).is_some());
            }
            module.decorate(flat, Decoration::Flat, &[]);
            compute_input(module, &input, |b| {
                let is_fragment = (fragment.iter()).any(|it| it.function == b.current_function());
                b.load(if is_fragment { flat } else { plain })
            });
        }
    }
    module.complete_interfaces();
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
