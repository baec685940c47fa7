//! Pointers, images and samplers where WGSL cannot hold them: in results, in block parameters, in
//! variables and in `select`.
//!
//! ```text
//! %p = loop { … exit_loop (access %a, %i) }    =>    %j = loop { … exit_loop %i }
//!                                                    %p = access %a, %j
//! ```

use ir_core::hash::FastSet;
use ir_core::{
    Builder, Constant, Inst, Join, Module, Op, Opcode, Operand, Place, Type, TypeKind, Value,
    ValueDef,
};

use super::choices::{choose_at_uses, derives};
use super::{Lowered, inlining};
use crate::error::Result;
use crate::survey::{Survey, callee_of, is_handle, is_reference};

/// The most steps that a reference is traced back through.
const STEPS: usize = 64;

/// The most ways in which the edges of one join may make a reference.
const RECIPES: usize = 16;

/// One step of making a reference, in an order that has operands first.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    /// A value that the whole function sees.
    Known(Value),
    /// An index or condition, which each edge supplies.
    Hole(Type),
    /// An instruction on the last so many values.
    Apply(Op, Type, usize),
}

/// How a reference is made, and the values for its holes.
#[derive(Default)]
struct Traced {
    recipe: Vec<Step>,
    holes: Vec<Value>,
}

/// Rebuilds references after their joins, and moves each `select` of references to its uses.
pub(super) fn localize_references(module: &mut Module, survey: &Survey) -> bool {
    let mut changed = false;
    for &value in &survey.work.carried {
        changed |= localize(module, value).is_some();
    }
    if !changed {
        for inst in survey.insts() {
            if module.op(inst) == Opcode::Select.into()
                && module.block_of(inst).is_some()
                && derives(module, inst)
                && let Some(result) = module.result(inst)
            {
                let [condition, yes, no] = [0, 1, 2].map(|index| module.arg(inst, index));
                changed |= choose_at_uses(module, result, condition, &[yes, no]);
            }
        }
    }
    module.forget_uses();
    changed
}

fn localize(module: &mut Module, value: Value) -> Option<()> {
    let join = module.join_of(value)?;
    let mut recipes = Vec::<Vec<Step>>::new();
    // For each edge, its recipe and that one's holes. `None` passes `value` itself on.
    let mut edges = Vec::new();
    for edge in module.incoming(value) {
        let argument = module.arg(edge.inst, edge.index);
        if module.constant(argument) == Some(Constant::Undef) {
            edges.push(Some((0, Vec::new())));
        } else if is_only(module, argument, value) {
            edges.push(None);
        } else {
            let mut traced = Traced::default();
            trace(module, argument, &mut traced, 0)?;
            let known = recipes.iter().position(|it| *it == traced.recipe);
            edges.push(Some((known.unwrap_or(recipes.len()), traced.holes)));
            recipes.extend(known.is_none().then_some(traced.recipe));
        }
    }
    if !(1..=RECIPES).contains(&recipes.len()) || edges.len() != module.edges(join).count() {
        return None;
    }

    let mut b = Builder::new(
        module,
        match join {
            Join::After(construct) => Place::After(construct.inst(module)),
            Join::Start(block) => Place::Start(block.block()),
        },
    );
    let mut rebuilt = None;
    for (number, recipe) in recipes.iter().enumerate() {
        let mut hole = 0;
        let reference = cook(&mut b, recipe, |module, ty| {
            hole += 1;
            carry(module, join, ty, &edges, |module, (chosen, holes)| {
                let own = holes.get(hole - 1).filter(|_| *chosen == number);
                own.copied().unwrap_or_else(|| module.undef(ty))
            })
        });
        rebuilt = Some(match rebuilt {
            Some(other) => {
                let ty = b.scalar_type(ir_core::Scalar::BOOL);
                let is_this = carry(&mut b, join, ty, &edges, |module, edge| {
                    module.value(edge.0 == number)
                });
                b.select(is_this, reference, other)
            }
            None => reference,
        });
    }
    module.replace_all_uses(value, rebuilt?);
    module.retain_join_values(join, |it| it != value);
    Some(())
}

/// Adds a value to a join. An edge that is `None` leaves it as it is.
fn carry<T>(
    module: &mut Module,
    join: Join,
    ty: Type,
    edges: &[Option<T>],
    argument: impl Fn(&mut Module, &T) -> Value,
) -> Value {
    let mut edges = edges.iter();
    module.add_join_value(join, ty, |module, _, itself| match edges.next() {
        Some(Some(edge)) => argument(module, edge),
        _ => itself,
    })
}

/// Whether `argument` can only be `param`, through any joins.
fn is_only(module: &Module, argument: Value, param: Value) -> bool {
    let (mut pending, mut seen) = (vec![argument], FastSet::from_iter([param]));
    while let Some(value) = pending.pop() {
        if seen.insert(value) {
            if module.join_of(value).is_none() {
                return false;
            }
            pending.extend(
                module
                    .incoming(value)
                    .map(|it| module.arg(it.inst, it.index)),
            );
        }
    }
    true
}

fn trace(module: &Module, value: Value, into: &mut Traced, depth: usize) -> Option<()> {
    let ty = module.type_of(value);
    let step = match module.def(value) {
        _ if depth + into.recipe.len() > STEPS => return None,
        ValueDef::Global(_) | ValueDef::FunctionParam(_) => Step::Known(value),
        ValueDef::Inst(inst) if module.is_variable(inst) => Step::Known(value),
        _ if !is_reference(module, ty) => {
            into.holes.push(value);
            Step::Hole(ty)
        }
        ValueDef::Inst(inst) if derives(module, inst) => {
            // A load's memory operands say nothing of a handle.
            let operands = module.operands(inst).iter().map_while(|it| it.value());
            for operand in operands.clone() {
                trace(module, operand, into, depth + 1)?;
            }
            Step::Apply(module.op(inst), ty, operands.count())
        }
        ValueDef::Inst(_) | ValueDef::Result(_) | ValueDef::BlockParam(_) => return None,
    };
    into.recipe.push(step);
    Some(())
}

fn cook(
    b: &mut Builder<'_>,
    recipe: &[Step],
    mut hole: impl FnMut(&mut Module, Type) -> Value,
) -> Value {
    let mut stack = Vec::<Operand>::new();
    for &step in recipe {
        let value = match step {
            Step::Known(value) => value,
            Step::Hole(ty) => hole(b, ty),
            Step::Apply(op, ty, count) => {
                let operands = stack.split_off(stack.len() - count);
                b.emit(op, ty, &operands)
            }
        };
        stack.push(value.into());
    }
    stack[0].value().expect("a recipe makes a value")
}

/// Turns variables that hold references into values, as a producer's own legalization would.
pub(super) fn forward_opaque_locals(lowered: &mut Lowered<'_>) -> Result<bool> {
    let passes_one = |module: &Module, call: Inst| {
        let result = callee_of(module, call).return_type(module);
        let mut types = module.args(call).map(|it| module.type_of(it));
        holds_reference(module, result)
            || types.any(|ty| holds_reference(module, module.pointee(ty).unwrap_or(ty)))
    };
    inlining::check(lowered, |call| passes_one(&lowered.module, call.inst))?;
    lowered.edit(|module, _| {
        ir_passes::inline_calls(module, passes_one)
            | ir_passes::split_aggregates(module)
            | ir_passes::promote_variables(module)
            | ir_passes::simplify(module)
            | ir_passes::remove_dead_code(module)
    })
}

fn holds_reference(module: &Module, ty: Type) -> bool {
    let (mut pending, mut seen) = (vec![ty], FastSet::default());
    while let Some(ty) = pending.pop() {
        match module.type_kind(ty) {
            TypeKind::Pointer { .. } => return true,
            TypeKind::Array { element, .. } => pending.push(element),
            _ if is_handle(module, ty) => return true,
            _ if seen.insert(ty) => pending.extend(module.members(ty)),
            _ => {}
        }
    }
    false
}
