//! The refusals that come before any work: before the optimiser, so that it neither hides what the
//! executor does not know, nor spends time on a shader that is too large to run.

mod accounting;

use ir_core::conventions::{CallGraph, Family};
use ir_core::{ExecutionModel, Function, Inst, InstKind, Module, Op, TypeKind};

use crate::error::{Result, unsupported, within};
use crate::limits;

/// Checks the module's one entry point.
pub(crate) fn admit(module: &Module) -> Result<()> {
    use ExecutionModel as M;
    let entry = &module.entry_points()[0];
    if !matches!(entry.stage, M::GLCompute | M::Fragment | M::Vertex) {
        return unsupported(format_args!("the {} stage", entry.stage));
    }
    let calls = CallGraph::of(module, [entry.function]);
    let size = |function| {
        code_of(module, function)
            .map(|it| operations(module, it))
            .sum()
    };
    within_operations(calls.expanded_sizes(size, |_| true)[entry.function])?;
    accounting::check(module, calls.callees_first())
}

pub(crate) fn within_operations(count: u64) -> Result<()> {
    within(count, limits::OPERATIONS, "operations, with calls inlined")
}

pub(crate) fn code_of(module: &Module, function: Function) -> impl Iterator<Item = Inst> {
    function
        .body(module)
        .into_iter()
        .flat_map(|it| module.walk(it))
}

/// What an instruction counts for: one, or for arithmetic, one for each component of its result.
fn operations(module: &Module, inst: Inst) -> u64 {
    let computes = match module.op(inst) {
        Op::Ordinary(InstKind::Builtin(_)) => true,
        op => op
            .opcode()
            .is_some_and(|it| Family::of(it).is_computation()),
    };
    let Some(ty) = module
        .result(inst)
        .filter(|_| computes)
        .map(|it| module.type_of(it))
    else {
        return 1;
    };
    let components = |ty| module.numeric(ty).map_or(1, |it| u64::from(it.count));
    match module.type_kind(ty) {
        TypeKind::Matrix { column, count } => components(column) * u64::from(count),
        _ => components(ty),
    }
}
