//! Flips the Y of the position that each vertex shader gives.
//!
//! ```text
//! store %position, %p             store %position, %p
//! ret                     =>      %y = access %position, 1u
//!                                 store %y, (spirv.f_negate (load %y))
//!                                 ret
//! ```
//!
//! It is done last, so that code which reads the position back sees what it wrote.

use std::collections::BTreeMap;

use ir_core::conventions::{Attributes, class_of, pointee_of};
use ir_core::{
    AnnotationKind, Builder, BuiltIn, EntryPoint, ExecutionModel, Function, Module, StorageClass,
    Type, TypeKind, Value,
};

/// The variable that holds a position, and which of its members if it is a block.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Position(Value, Option<u32>);

/// Negates the Y of the position wherever a vertex shader ends, and returns whether any has one.
///
/// Other stages stay as they are, also those that share a function with a vertex shader.
pub fn flip_y(module: &mut Module) -> bool {
    let mut by_function = BTreeMap::<Function, Vec<usize>>::new();
    for (index, entry) in module.entry_points().iter().enumerate() {
        by_function.entry(entry.function).or_default().push(index);
    }
    let mut changed = false;
    for (function, entries) in by_function {
        let is_vertex = |&it: &usize| module.entry_points()[it].stage == ExecutionModel::Vertex;
        if !entries.iter().any(is_vertex) {
            continue;
        }
        let used = module.variables_reached_from(function);
        let written = used.into_iter().find_map(|it| position_in(module, it));
        let positions = Vec::from_iter(entries.iter().map(|it| {
            let initialized = || initialized_position(module, &module.entry_points()[*it]);
            written.or_else(initialized).filter(|_| is_vertex(it))
        }));
        changed |= positions.iter().any(Option::is_some);
        if positions.iter().all(|&it| it == positions[0]) {
            flip(module, function, positions[0]);
            continue;
        }
        for (entry, position) in entries.into_iter().zip(positions) {
            let wrapper = wrap(module, function);
            module.entry_points_mut()[entry].function = wrapper;
            flip(module, wrapper, position);
        }
        module.retain_annotations(function, |it| !is_mode(it.kind()));
    }
    changed
}

fn position_in(module: &Module, variable: Value) -> Option<Position> {
    (class_of(module, variable) == Some(StorageClass::Output)).then_some(())?;
    let (ty, own) = (
        pointee_of(module, variable),
        Attributes::of_variable(module, variable),
    );
    let is_position = |it: &Attributes| it.builtin == Some(BuiltIn::Position);
    let member = match module.type_kind(ty) {
        TypeKind::Struct => Some(own.of_members(module, ty).iter().position(is_position)? as u32),
        _ => is_position(&own).then_some(None)?,
    };
    let vector = member.map_or(Some(ty), |it| module.part_type(ty, it))?;
    module.numeric(vector).map(|_| Position(variable, member))
}

/// A position that no code names, and that has a value all the same.
fn initialized_position(module: &Module, entry: &EntryPoint) -> Option<Position> {
    let has_initializer = |&&it: &&Value| module.def_op(it).is_some_and(|it| !it.1.is_empty());
    let mut initialized = entry.interface.iter().filter(has_initializer);
    initialized.find_map(|&it| position_in(module, it))
}

fn flip(module: &mut Module, function: Function, position: Option<Position>) {
    let Some(Position(variable, member)) = position else {
        return;
    };
    for place in function.return_places(module) {
        let mut b = Builder::new(module, place);
        let y = match member {
            Some(member) => b.access(variable, (member, 1u32)),
            None => b.access(variable, 1u32),
        };
        let upright = b.load(y);
        let flipped = b.neg(upright);
        b.store(y, flipped);
    }
}

fn is_mode(kind: AnnotationKind) -> bool {
    matches!(kind, AnnotationKind::ExecutionMode(_))
}

/// A function that only calls `function`, and has its execution modes.
fn wrap(module: &mut Module, function: Function) -> Function {
    let mut b = Builder::function(module, "entry", (), &[] as &[Type]);
    b.call(function, ());
    let wrapper = b.current_function();
    module.copy_annotations(function, wrapper, |it| is_mode(it.kind()));
    wrapper
}
