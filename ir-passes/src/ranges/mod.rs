//! Removes the guards that the ranges of integers prove needless.
//!
//! ```text
//! if (%i < 8u) { %p = access %array, (min %i, 7u) }     =>      if (%i < 8u) { %p = access %array, %i }
//! ```
//!
//! One forward walk gives each integer of 32 bits a range, and narrows it wherever a condition is
//! known. Nothing is walked twice: a loop's counters get their ranges from their shape. A result
//! that may be undefined can be anything.

mod counters;
mod facts;
mod range;
mod values;

use ir_core::conventions::WorkgroupSizes;
use ir_core::{
    Block, BlockOwner, BuiltinFn, Construct, ConstructKind, Function, IdMap, Inst, InstKind, Join,
    Module, Op, Opcode, Step, Value,
};

use self::facts::{Facts, Mark, is_tracked};
use self::range::Range;
use self::values::{Workgroup, sign_of};
use crate::edit::{Substitution, editable_bodies, stand_in};
use crate::fold::lanes;

/// Replaces each `min`, `max`, `clamp`, mask and divisor's `select` that always gives one of its
/// operands. What only they used is left for the removal of dead code.
pub(crate) fn remove_needless_guards(module: &mut Module) -> bool {
    let mut bodies = editable_bodies(module);
    bodies.retain(|&body| module.walk(body).any(|it| may_be_guard(module, it)));
    if bodies.is_empty() {
        return false;
    }
    let sizes = WorkgroupSizes::new(module);
    let mut workgroups = IdMap::<Function, Workgroup>::new();
    for entry in module.entry_points() {
        workgroups[entry.function] = Workgroup::new(sizes.of(module, entry.function));
    }
    let mut walk = Walk {
        module,
        facts: Facts::default(),
        marks: Vec::new(),
        substitution: Substitution::default(),
        changed: false,
    };
    for body in bodies {
        if let BlockOwner::Function(function) = walk.module.owner(body) {
            walk.run(body, workgroups[function]);
        }
    }
    walk.changed
}

#[inline]
fn may_be_guard(module: &Module, inst: Inst) -> bool {
    use BuiltinFn::{Clamp, Max, Min};
    let is_guard = match module.op(inst) {
        Op::Ordinary(InstKind::Builtin(Min | Max | Clamp)) => true,
        Op::Ordinary(InstKind::Spirv(Opcode::BitwiseAnd)) => {
            module.args(inst).any(|it| low_mask(module, it).is_some())
        }
        Op::Ordinary(InstKind::Spirv(Opcode::Select)) => {
            lanes(module, module.arg(inst, 1)).is_some_and(|it| it.iter().all(|&it| it == 1))
        }
        _ => false,
    };
    is_guard && module.result(inst).is_some_and(|it| is_tracked(module, it))
}

/// The least component of a constant, if each is all ones up to some bit.
fn low_mask(module: &Module, value: Value) -> Option<u64> {
    let masks = lanes(module, value)?;
    let are_masks = masks.iter().all(|it| it & it.wrapping_add(1) == 0);
    masks.into_iter().min().filter(|_| are_masks)
}

struct Walk<'m> {
    module: &'m mut Module,
    facts: Facts,
    /// What was known as each open block began.
    marks: Vec<Mark>,
    substitution: Substitution,
    changed: bool,
}

impl Walk<'_> {
    fn run(&mut self, body: Block, workgroup: Workgroup) {
        let mut next = Some(Step::Enter(body));
        while let Some(step) = next {
            next = self.module.next_step(step);
            match step {
                Step::Enter(block) => self.enter(block),
                Step::Inst(inst) => self.visit(inst, workgroup),
                Step::Leave(_) => {
                    let mark = self.marks.pop().expect("the block was entered");
                    self.facts.forget_since(mark);
                }
                Step::End(construct) => self.end(construct),
            }
        }
    }

    fn enter(&mut self, block: Block) {
        let module = &*self.module;
        self.marks.push(self.facts.mark());
        let Some(parent) = module.parent_construct(block) else {
            return;
        };
        let is_first = module.block_position(block) == 0;
        match parent.kind(module) {
            ConstructKind::If(it) => {
                let condition = module.arg(it.inst(module), 0);
                self.facts.assume(module, condition, is_first);
            }
            ConstructKind::Loop(it) if is_first => counters::define(module, &mut self.facts, it),
            _ => join(module, &mut self.facts, module.block_params(block)),
        }
    }

    fn end(&mut self, construct: Construct) {
        let module = &*self.module;
        join(module, &mut self.facts, construct.results(module));
        // Where only one block of an `If` comes out again, its condition goes on holding.
        if let ConstructKind::If(it) = construct.kind(module) {
            let exits = module.jumps_to(Join::After(construct));
            let mut truths = exits.map(|exit| module.block_of(exit) == Some(it.true_block(module)));
            if let Some(truth) = truths.next()
                && truths.all(|it| it == truth)
            {
                let condition = module.arg(it.inst(module), 0);
                self.facts.assume(module, condition, truth);
            }
        }
    }

    fn visit(&mut self, inst: Inst, workgroup: Workgroup) {
        self.substitution.apply(self.module, inst);
        let module = &*self.module;
        if let Op::Ordinary(InstKind::BranchIf { when, .. }) = module.op(inst) {
            return self.facts.assume(module, module.arg(inst, 0), !when);
        }
        let Some(value) = module.result(inst).filter(|&it| is_tracked(module, it)) else {
            return;
        };
        if may_be_guard(module, inst)
            && let Some(same) = self.unguarded(inst, value)
            && module.type_of(same) == module.type_of(value)
            && is_tracked(module, same)
        {
            let same = stand_in(self.module, value, same, inst);
            self.substitution.set(value, same);
            self.module.remove(inst);
            self.changed = true;
        } else if let Some(range) = values::range(module, &mut self.facts, workgroup, inst, value) {
            self.facts.define(value, range);
        }
    }

    /// The operand that a guard always gives.
    fn unguarded(&self, inst: Inst, value: Value) -> Option<Value> {
        let (module, facts) = (&*self.module, &self.facts);
        let (a, b) = (module.arg(inst, 0), module.arg(inst, 1));
        let is_at_most = |a, b| facts.is_at_most(module, a, b, sign_of(module, value));
        let either = |is_given: &dyn Fn(Value, Value) -> bool| {
            let found = [(a, b), (b, a)].into_iter().find(|it| is_given(it.0, it.1));
            found.map(|it| it.0)
        };
        match module.op(inst) {
            Op::Ordinary(InstKind::Builtin(BuiltinFn::Min)) => either(&is_at_most),
            Op::Ordinary(InstKind::Builtin(BuiltinFn::Max)) => either(&|a, b| is_at_most(b, a)),
            Op::Ordinary(InstKind::Builtin(_)) => {
                (is_at_most(b, a) && is_at_most(a, module.arg(inst, 2))).then_some(a)
            }
            Op::Ordinary(InstKind::Spirv(Opcode::BitwiseAnd)) => either(&|a, mask| {
                let highest = facts.range(module, a).unsigned().high;
                low_mask(module, mask).is_some_and(|mask| highest as u64 <= mask)
            }),
            _ => Some(module.arg(inst, if facts.truth(module, a)? { 1 } else { 2 })),
        }
    }
}

/// Gives the values of a join their ranges. The walk has passed all of its edges.
fn join(module: &Module, facts: &mut Facts, values: &[Value]) {
    for &value in values.iter().filter(|&&it| is_tracked(module, it)) {
        let args = module
            .incoming(value)
            .map(|it| module.arg(it.inst, it.index));
        let range = args.map(|it| facts.range(module, it)).reduce(Range::union);
        facts.define(value, range.unwrap_or_default());
    }
}
