//! One forward walk that simplifies, folds branches and merges common subexpressions.
//!
//! The three feed each other: a folded condition removes a branch, which makes a result constant,
//! which folds the next condition. In one walk, a chain of any length takes one round.

mod algebra;
mod branches;
mod composites;
mod select;
mod subexpressions;

use ir_core::{Block, Inst, Join, Module, Op, Opcode, Operand, Step, Value};
use smallvec::SmallVec;

pub(crate) use self::branches::fuse_loop_headers;
use self::subexpressions::Available;
use crate::accounting::{Role, is_pinned, roles};
use crate::edit::{
    Scope, Substitution, editable_bodies, is_continuing, loses_non_uniform, operands_of, result,
    start_of, unsign_negative_indices,
};
use crate::fold::{FloatModes, fold_under, is_float, is_undef};
use crate::memory::{Memory, can_compute};
use crate::{names, sample_shading};

/// Folds constants, and applies identities of integers, truths, floats and composites.
///
/// ```text
/// %a:u32 = spirv.add<u32> 2u, 3u
/// %b:u32 = spirv.mul<u32> %x, 1u          =>      store %p, (spirv.add<u32> %x, 5u)
/// store %p, (spirv.add<u32> %a, %b)
/// ```
///
/// Float arithmetic is never reordered, and an identity is used only if it holds for every
/// operand, so `x + 0.0` and `x * 0.0` stay. A result or parameter that is the same on every edge
/// becomes that value.
pub fn simplify(module: &mut Module) -> bool {
    let values = true;
    sweep(
        module,
        Rules {
            values,
            ..Rules::NONE
        },
    )
}

/// Removes branches that cannot be taken and constructs that only run straight through, and turns
/// an `If` that only chooses between cheap values into selects.
///
/// ```text
/// %x = if true { exit_if %a } else { exit_if %b }     =>      %x is %a
/// %y = if %c { exit_if %a } else { exit_if %b }       =>      %y = spirv.select %c, %a, %b
/// ```
pub fn fold_branches(module: &mut Module) -> bool {
    let branches = true;
    sweep(
        module,
        Rules {
            branches,
            ..Rules::NONE
        },
    ) | fuse_loop_headers(module)
}

/// Replaces an instruction with an equal one that has always run before it.
///
/// ```text
/// %a = spirv.f_mul %x, %y
/// %b = spirv.f_mul %y, %x         =>      %b is %a
/// ```
///
/// Loads are merged if the memory is read-only, or if nothing between them may write it.
/// Operations that depend on the set of active invocations are never merged.
pub fn merge_common_subexpressions(module: &mut Module) -> bool {
    let merges = true;
    sweep(
        module,
        Rules {
            merges,
            ..Rules::NONE
        },
    )
}

/// Which of the three passes a walk runs.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    values: bool,
    branches: bool,
    merges: bool,
    /// Whether the rules for values take in arithmetic on floats.
    pub(crate) floats: bool,
    /// Whether a load takes what was stored through an index that may be out of bounds.
    pub(crate) trusts_indexes: bool,
}

impl Rules {
    const NONE: Self = Self {
        values: false,
        branches: false,
        merges: false,
        floats: true,
        trusts_indexes: true,
    };
    pub(crate) const ALL: Self = Self {
        values: true,
        branches: true,
        merges: true,
        floats: true,
        trusts_indexes: true,
    };
}

pub(crate) fn sweep(module: &mut Module, rules: Rules) -> bool {
    sample_shading::keep(module, |module| run(module, rules))
}

fn run(module: &mut Module, rules: Rules) -> bool {
    let mut sweep = Sweep {
        floats: FloatModes::of(module),
        memory: Memory::default(),
        module,
        rules,
        substitution: Substitution::default(),
        scope: Scope::default(),
        available: Available::default(),
        continuing_blocks: 0,
        has_stale_uses: false,
        changed: false,
    };
    for body in editable_bodies(sweep.module) {
        sweep.run(body);
    }
    if sweep.changed {
        unsign_negative_indices(sweep.module);
    }
    sweep.changed
}

/// Whether `ty` is a float, or a vector or matrix of them.
fn has_floats(module: &Module, ty: ir_core::Type) -> bool {
    std::iter::successors(Some(ty), |&it| module.part_type(it, 0))
        .take(2)
        .any(|it| is_float(module, it))
}

type Operands = SmallVec<[Operand; 6]>;

/// What an instruction is the same as.
enum Simpler {
    Value(Value),
    Inst(Op, Operands),
}

impl Simpler {
    fn inst(opcode: Opcode, args: &[Value]) -> Self {
        Self::Inst(opcode.into(), args.iter().map(|&arg| arg.into()).collect())
    }
}

/// How many rules may apply to one instruction, one after another.
const REWRITES: usize = 8;

struct Sweep<'m> {
    module: &'m mut Module,
    rules: Rules,
    memory: Memory,
    substitution: Substitution,
    scope: Scope,
    available: Available,
    floats: FloatModes,
    /// How many continuing blocks the walk is inside.
    continuing_blocks: usize,
    /// A value was replaced after the walk had passed its uses.
    has_stale_uses: bool,
    changed: bool,
}

impl Sweep<'_> {
    fn run(&mut self, body: Block) {
        let mut step = Some(Step::Enter(body));
        while let Some(current) = step {
            step = match current {
                Step::Enter(block) => {
                    self.enter(block);
                    self.module.next_step(current)
                }
                Step::Inst(inst) => self.visit(inst),
                Step::Leave(block) => {
                    self.scope.leave(block);
                    self.continuing_blocks -= usize::from(is_continuing(self.module, block));
                    self.module.next_step(current)
                }
                Step::End(construct) => {
                    self.available.cross_control_flow();
                    if let ir_core::ConstructKind::Loop(it) = construct.kind(self.module) {
                        self.has_stale_uses |=
                            self.simplify_join(Join::Start(it.body(self.module)));
                    }
                    self.simplify_join(Join::After(construct));
                    let folded = self.rules.branches.then(|| self.fold_after(construct));
                    folded.flatten().or_else(|| self.module.next_step(current))
                }
            };
        }
        if std::mem::take(&mut self.has_stale_uses) {
            self.substitution.apply_within(self.module, body);
        }
    }

    fn enter(&mut self, block: Block) {
        self.scope.enter(block);
        self.available.cross_control_flow();
        let is_continuing = is_continuing(self.module, block);
        self.continuing_blocks += usize::from(is_continuing);
        match (
            start_of(self.module, block),
            self.module.parent_construct(block),
        ) {
            (Some(_), Some(parent))
                if !is_continuing && crate::edit::is_loop(self.module, parent) =>
            {
                self.available.forget_memory();
            }
            (Some(join), _) => {
                if is_continuing && self.rules.branches {
                    self.clear_if_unreached(block, join);
                }
                self.simplify_join(join);
            }
            (None, None) => self.available.forget_memory(),
            (None, Some(_)) => {}
        }
    }

    /// Returns the next step.
    fn visit(&mut self, inst: Inst) -> Option<Step> {
        self.substitution.apply(self.module, inst);
        if self.module.op(inst).opcode().is_none() {
            self.available.cross_control_flow();
            let folded = self.rules.branches.then(|| self.fold_before(inst));
            return folded
                .flatten()
                .or_else(|| self.module.next_step(Step::Inst(inst)));
        }
        let next = self.module.step_over(inst);
        if !self.memory.mentions.has(self.module, inst) {
            self.improve(inst);
        }
        next
    }

    /// Simplifies, and then merges, an instruction that is not control flow.
    fn improve(&mut self, inst: Inst) {
        for _ in 0..if self.rules.values { REWRITES } else { 0 } {
            match self.simpler(inst) {
                Some(Simpler::Value(value)) => {
                    if self.replace(inst, value) {
                        return;
                    }
                    break;
                }
                Some(Simpler::Inst(op, operands)) => {
                    if !self.rewrite(inst, op, &operands) {
                        break;
                    }
                }
                None => break,
            }
        }
        if self.rules.merges {
            self.merge(inst);
        }
    }

    /// Returns whether that changed anything.
    fn rewrite(&mut self, inst: Inst, op: Op, operands: &[Operand]) -> bool {
        let differs = self.module.op(inst) != op || self.module.operands(inst) != operands;
        if differs {
            self.module.rewrite(inst, op, operands);
            self.changed = true;
        }
        differs
    }

    /// Uses `new` for the result of `inst`, and returns whether `inst` is gone.
    fn replace(&mut self, inst: Inst, new: Value) -> bool {
        let old = result(self.module, inst);
        let is_confined = operands_of(self.module, new, Opcode::SampledImage).is_some()
            && self.module.op(inst) != Opcode::SampledImage.into();
        if self.module.type_of(old) != self.module.type_of(new) {
            // Integer operands may have the other sign than their result.
            if self.module.numeric(self.module.type_of(new)).is_some() {
                self.rewrite(inst, Opcode::Bitcast.into(), &[new.into()]);
            }
            false
        } else if loses_non_uniform(self.module, old, new) {
            self.rewrite(inst, Opcode::CopyObject.into(), &[new.into()]);
            false
        } else if is_confined {
            false
        } else {
            names::pass_on(self.module, old, new);
            self.substitution.set(old, new);
            self.module.remove(inst);
            self.changed = true;
            true
        }
    }

    fn simpler(&mut self, inst: Inst) -> Option<Simpler> {
        let value = self.module.result(inst)?;
        if !self.module.effects(inst).is_pure() {
            return None;
        }
        let mut is_precise = false;
        for role in roles(self.module, value) {
            role.survives_rewriting().then_some(())?;
            is_precise |= role == Role::Precise;
        }
        if self.module.args(inst).any(|it| is_pinned(self.module, it)) {
            return None;
        }
        let (op, ty) = (self.module.op(inst), self.module.type_of(value));
        let operands = Operands::from_slice(self.module.operands(inst));
        if op == Opcode::Undef.into() {
            let can_move = self.memory.is_data(self.module, value) && can_compute(self.module, ty);
            return can_move.then(|| Simpler::Value(self.module.undef(ty)));
        }
        if !can_compute(self.module, ty) {
            return None;
        }
        let module = &*self.module;
        let types = || module.args(inst).map(|it| module.type_of(it)).chain([ty]);
        let is_arithmetic = !composites::only_moves(op) && op != Opcode::Select.into();
        if !self.rules.floats && is_arithmetic && types().any(|it| has_floats(module, it)) {
            return None;
        }
        let has_odd_floats = !types().all(|it| self.floats.are_default_for(module, it));
        let is_exact = is_precise && types().any(|it| is_float(module, it));
        // `Mix` and `Dot` are several operations, whose order a driver keeps for precise results.
        let is_compound = op == Opcode::Dot.into() || op == ir_core::BuiltinFn::Mix.into();
        let may_fold = !(is_compound && (is_precise || self.floats.may_be_precise));
        if may_fold && let Some(constant) = fold_under(self.module, self.floats, op, ty, &operands)
        {
            return Some(Simpler::Value(constant));
        }
        if composites::only_moves(op) {
            composites::simplify(self.module, op, ty, &operands)
        } else if has_odd_floats || is_exact {
            None
        } else {
            algebra::simplify(self.module, op, ty, &operands)
        }
    }

    /// Replaces the join's values that are the same on every edge, and returns whether any was.
    fn simplify_join(&mut self, join: Join) -> bool {
        if !self.rules.values && !self.rules.branches {
            return false;
        }
        let mut replaced = false;
        for index in 0..self.module.join_values(join).len() {
            let value = self.module.join_values(join)[index];
            let Some(only) = self.only_argument(value) else {
                continue;
            };
            if self.scope.sees(self.module, only)
                && !loses_non_uniform(self.module, value, only)
                && !is_pinned(self.module, value)
            {
                names::pass_on(self.module, value, only);
                self.substitution.set(value, only);
                replaced = true;
            } else {
                names::spare_phi(self.module, value);
            }
        }
        if replaced {
            let substitution = &mut self.substitution;
            self.module
                .retain_join_values(join, |it| substitution.resolve(it) == it);
            self.changed = true;
        }
        replaced
    }

    /// The one value, other than itself and `undef`, that flows into a result or parameter.
    fn only_argument(&mut self, value: Value) -> Option<Value> {
        let (mut only, mut undef) = (None, None);
        for it in self.module.incoming(value) {
            let arg = self
                .substitution
                .resolve(self.module.arg(it.inst, it.index));
            if is_undef(self.module, arg) {
                undef = Some(arg);
            } else if arg != value && only.replace(arg).is_some_and(|other| other != arg) {
                return None;
            }
        }
        only.or(undef)
    }
}
