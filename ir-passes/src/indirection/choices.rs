//! Pointers, images and samplers that are chosen while the shader runs, by a join or a `select`.
//! Such a join comes to carry what the reference is made from, and then each use of a `select`
//! makes the choice itself.
//!
//! ```text
//! %p = loop { … exit_loop (access %a, %i) }    =>    %j = loop { … exit_loop %i }
//!                                                    %p = access %a, %j
//! ```

use ir_core::conventions::{is_handle, is_reference};
use ir_core::hash::FastSet;
use ir_core::{
    Block, Builder, Constant, Decoration, Join, Module, Op, Opcode, Operand, Place, Step as Walk,
    StorageClass, Type, Value, ValueDef,
};

use super::branch::{Uses, derives};
use crate::accounting::{Role, is_pinned, roles};
use crate::edit::{bodies, has_decoration};
use crate::lower::renew_sampled_images;

/// Each round frees the joins whose edges come from those of the last.
const ROUNDS: usize = 32;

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
    /// An instruction on the last so many values, and whether it is marked `NonUniform`.
    Apply(Op, Type, usize, bool),
}

/// How a reference is made, and the values for its holes.
#[derive(Default)]
struct Traced {
    recipe: Vec<Step>,
    holes: Vec<Value>,
}

/// Which references [`lower_choices`] leaves no choice of. By default it leaves all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChoiceOptions {
    pointers: bool,
    handles: bool,
}

impl ChoiceOptions {
    /// Lowers choices of pointers. Buffer addresses are data, and stay.
    #[must_use]
    pub fn with_pointers(mut self) -> Self {
        self.pointers = true;
        self
    }

    /// Lowers choices of images and samplers.
    #[must_use]
    pub fn with_handles(mut self) -> Self {
        self.handles = true;
        self
    }

    fn wants(self, module: &Module, value: Value) -> bool {
        let ty = module.type_of(value);
        let is_wanted = match module.storage_class(ty) {
            Some(StorageClass::PhysicalStorageBuffer) => false,
            Some(StorageClass::UniformConstant) => self.handles,
            Some(_) => self.pointers,
            None => self.handles && is_handle(module, ty),
        };
        is_wanted && !is_pinned(module, value)
    }
}

/// Takes pointers, images and samplers out of joins and `select`s. A join carries indices in their
/// place, and an instruction that uses one of several is repeated under an `If` for each.
///
/// A choice stays if it is passed to a function or returned, so inline first. It also stays if it
/// is offset or comes from memory.
pub fn lower_choices(module: &mut Module, options: &ChoiceOptions) -> bool {
    let mut changed = false;
    for (_, body) in bodies(module) {
        let rounds = (0..ROUNDS).take_while(|_| rebuild_after_joins(module, body, *options));
        if (rounds.count() > 0) | branch_at_uses(module, body, *options) {
            renew_sampled_images(module, body);
            changed = true;
        }
    }
    module.forget_uses();
    changed
}

fn rebuild_after_joins(module: &mut Module, body: Block, options: ChoiceOptions) -> bool {
    let joined = module.steps(body).flat_map(|step| match step {
        Walk::Enter(block) => module.block_params(block),
        Walk::End(construct) => construct.results(module),
        Walk::Inst(_) | Walk::Leave(_) => &[],
    });
    let carried = Vec::from_iter(joined.copied().filter(|&it| options.wants(module, it)));
    let rebuilt = carried.into_iter().filter_map(|it| localize(module, it));
    rebuilt.count() > 0
}

fn branch_at_uses(module: &mut Module, body: Block, options: ChoiceOptions) -> bool {
    let is_select = |&it: &_| module.op(it) == Opcode::Select.into();
    let mut changed = false;
    // The last first, so that no `select` is copied as a part of an earlier one's use.
    for inst in Vec::from_iter(module.walk(body).filter(is_select))
        .into_iter()
        .rev()
    {
        if module.block_of(inst).is_some()
            && let Some(result) = module.result(inst).filter(|&it| options.wants(module, it))
            && let Some(uses) = Uses::of(module, result)
        {
            let [condition, yes, no] = [0, 1, 2].map(|index| module.arg(inst, index));
            changed |= uses.branch(module, condition, &[yes, no]);
        }
    }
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
    let is_lost = |role| matches!(role, Role::Purpose | Role::Volatile | Role::Unknown);
    let step = match module.def(value) {
        _ if depth + into.recipe.len() > STEPS => return None,
        ValueDef::Global(_) | ValueDef::FunctionParam(_) => Step::Known(value),
        ValueDef::Inst(inst) if module.is_variable(inst) => Step::Known(value),
        _ if !is_reference(module, ty) => {
            into.holes.push(value);
            Step::Hole(ty)
        }
        ValueDef::Inst(inst) if derives(module, inst) && !roles(module, value).any(is_lost) => {
            // A load's memory operands say nothing of a handle.
            let operands = module.operands(inst).iter().map_while(|it| it.value());
            for operand in operands.clone() {
                trace(module, operand, into, depth + 1)?;
            }
            let is_non_uniform = has_decoration(module, value, Decoration::NonUniform);
            Step::Apply(module.op(inst), ty, operands.count(), is_non_uniform)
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
            Step::Apply(op, ty, count, is_non_uniform) => {
                let operands = stack.split_off(stack.len() - count);
                let made = b.emit(op, ty, &operands);
                if is_non_uniform {
                    b.decorate(made, Decoration::NonUniform, &[]);
                }
                made
            }
        };
        stack.push(value.into());
    }
    stack[0].value().expect("a recipe makes a value")
}
