//! Promotion of variables to values.
//!
//! ```text
//! %v:ptr<Function, u32> = var
//! store %v, 1u                            %x:u32 = if %c {
//! if %c { store %v, %a }          =>        exit_if %a
//! %x:u32 = load %v                        } else { exit_if 1u }
//! ```
//!
//! One walk keeps each variable's current value. A construct that stores to a variable gets a
//! result or parameter for it at each of its joins.

use ir_core::hash::FastMap;
use ir_core::{
    Block, Construct, Decoration, Inst, InstKind, Join, Module, Op, Opcode, Operand, Step,
    Terminator, Value,
};

use super::plan::{Ends, Part, Plan, Slot};
use super::private;
use crate::edit::{
    Scope, Substitution, editable_bodies, emit_before, has_decoration, inherit, is_loop, joins,
    result, stand_in, start_of,
};
use crate::fold::is_undef;
use crate::memory::Memory;
use crate::{debug, names};

/// Replaces local variables with the values that they hold.
///
/// A variable stays if it is volatile, is indexed by a value that is not constant, holds an image
/// or a logical pointer, or is passed to a call. `Private` variables that only entry points use
/// count as local. A debugger still sees each value, through `DebugValue`.
///
/// A value that is read from a variable takes its name, and so does a phi that stands for one.
pub fn promote_variables(module: &mut Module) -> bool {
    let mut memory = Memory::default();
    let mut changed = private::localize(module, &mut memory);
    let (mut ends, mut substitution) = (Ends::default(), Substitution::default());
    let mut scope = Scope::default();
    for body in editable_bodies(module) {
        if let Some(plan) = Plan::new(module, &mut memory, &mut ends, body) {
            let count = plan.variables.len();
            let promotion = Promotion {
                module,
                plan: &plan,
                substitution: &mut substitution,
                scope: &mut scope,
                current: vec![None; count],
                declares: vec![None; count],
                offered: vec![None; count],
                on_entry: Vec::new(),
                joins: FastMap::default(),
                spent: Vec::new(),
            };
            promotion.run(body);
            changed = true;
        }
    }
    if changed {
        crate::edit::unsign_negative_indices(module);
    }
    changed
}

struct Promotion<'a> {
    module: &'a mut Module,
    plan: &'a Plan,
    substitution: &'a mut Substitution,
    scope: &'a mut Scope,
    /// What each variable holds here. `None` is undefined.
    current: Vec<Option<Value>>,
    /// The latest `DebugDeclare` of each variable.
    declares: Vec<Option<Inst>>,
    /// The latest value that was offered each variable's name.
    offered: Vec<Option<Value>>,
    /// For each open construct, the variables that it changes and what they held before it.
    on_entry: Vec<Vec<(Slot, Option<Value>)>>,
    /// The values that stand for variables at each join.
    joins: FastMap<Join, Vec<(Slot, Value)>>,
    /// Instructions that are read until the walk ends, and then removed.
    spent: Vec<Inst>,
}

impl Promotion<'_> {
    fn run(mut self, body: Block) {
        let mut step = Some(Step::Enter(body));
        while let Some(current) = step {
            step = self.module.next_step(current);
            match current {
                Step::Enter(block) => {
                    self.scope.enter(block);
                    self.arrive(start_of(self.module, block));
                }
                Step::Inst(inst) => self.visit(inst),
                Step::Leave(block) => self.scope.leave(block),
                Step::End(construct) => self.close(construct),
            }
        }
        for inst in self.spent {
            self.module.remove(inst);
        }
    }

    fn value(&mut self, slot: Slot) -> Value {
        self.current[slot].unwrap_or_else(|| self.module.undef(self.plan.variables[slot].ty))
    }

    fn visit(&mut self, inst: Inst) {
        self.substitution.apply(self.module, inst);
        let plan = self.plan;
        let part_at = |module: &Module, index| plan.parts.get(&module.arg(inst, index));
        let op = self.module.op(inst);
        match op {
            Op::Ordinary(InstKind::Load) => {
                if let Some(part) = part_at(self.module, 0) {
                    self.load(inst, part);
                }
            }
            Op::Ordinary(InstKind::Store) => {
                if let Some(part) = part_at(self.module, 0) {
                    self.store(inst, part);
                }
            }
            Op::Ordinary(
                InstKind::Var | InstKind::Access { .. } | InstKind::Spirv(Opcode::CopyObject),
            ) => {
                if let Some(part) = plan.parts.get(&result(self.module, inst)) {
                    if op == InstKind::Var.into() {
                        self.current[part.slot] = self.module.args(inst).next();
                    }
                    self.spent.push(inst);
                }
            }
            Op::Terminator(Terminator::NextIteration(target)) => {
                self.pass_values(inst, Join::Start(target.body(self.module)));
            }
            Op::Terminator(Terminator::BreakIf { target, .. }) => {
                self.pass_values(inst, Join::Start(target.body(self.module)));
                self.pass_values(inst, Join::After(target.into()));
            }
            _ => {
                if let Some(construct) = op.construct() {
                    self.open(construct);
                } else if let Some(jump) = op.jump() {
                    self.pass_values(inst, jump.target(self.module));
                } else if self.module.is_debug_info(inst) {
                    self.describe(inst);
                }
            }
        }
    }

    fn load(&mut self, inst: Inst, part: &Part) {
        let (old, whole) = (result(self.module, inst), self.value(part.slot));
        let variable = self.plan.variables[part.slot].pointer;
        inherit(self.module, variable, old, Decoration::NonUniform);
        // Not at the store: a value that only goes on to a join, as `i + 1` does, needs no name.
        if self.offered[part.slot].replace(whole) != Some(whole) {
            names::pass_on(self.module, variable, whole);
        }
        if part.path.is_empty() {
            let new = stand_in(self.module, old, whole, inst);
            self.substitution.set(old, new);
            self.module.remove(inst);
        } else {
            let operands: Vec<Operand> = [whole.into()].into_iter().chain(part.indices()).collect();
            self.module
                .rewrite(inst, Opcode::CompositeExtract, &operands);
        }
    }

    fn store(&mut self, inst: Inst, part: &Part) {
        let mut value = self.module.arg(inst, 1);
        if !part.path.is_empty() {
            let variable = &self.plan.variables[part.slot];
            let mut operands = vec![value.into(), self.value(part.slot).into()];
            operands.extend(part.indices());
            value = emit_before(
                self.module,
                inst,
                Opcode::CompositeInsert,
                variable.ty,
                &operands,
            );
            inherit(
                self.module,
                variable.pointer,
                value,
                Decoration::RelaxedPrecision,
            );
        }
        self.current[part.slot] = Some(value);
        if let Some(declare) = self.declares[part.slot].filter(|_| !is_undef(self.module, value)) {
            debug::report_value(self.module, declare, value, inst);
        }
        self.module.remove(inst);
    }

    /// Turns debug information about a variable into information about its values.
    fn describe(&mut self, inst: Inst) {
        let Some(part) = self
            .module
            .args(inst)
            .find_map(|it| self.plan.parts.get(&it))
        else {
            return;
        };
        if debug::is_plain_declare(self.module, inst) && part.path.is_empty() {
            self.declares[part.slot] = Some(inst);
            let held = self.current[part.slot].filter(|&it| !is_undef(self.module, it));
            if let Some(value) = held.filter(|&it| self.scope.sees(self.module, it)) {
                debug::report_value(self.module, inst, value, inst);
            }
        }
        self.spent.push(inst);
    }

    fn open(&mut self, construct: Construct) {
        let plan = self.plan;
        let carried = plan.carried.get(&construct).into_iter().flatten();
        let carried: Vec<_> = carried
            .filter(|it| plan.variables[it.slot].is_promoted)
            .collect();
        let entry = carried.iter().map(|it| (it.slot, self.current[it.slot]));
        self.on_entry.push(entry.collect());
        if carried.is_empty() {
            return;
        }
        for join in joins(self.module, construct) {
            let is_start = matches!(join, Join::Start(_));
            // A case that nothing falls into starts with the values from before the switch.
            if is_start
                && !is_loop(self.module, construct)
                && self.module.jumps_to(join).next().is_none()
            {
                continue;
            }
            let needed = carried.iter().filter(|it| is_start || it.is_result);
            let values = needed.map(|it| {
                let ty = plan.variables[it.slot].ty;
                let value = match join {
                    Join::Start(block) => block.add_param(self.module, ty),
                    Join::After(construct) => construct.add_result(self.module, ty),
                };
                (it.slot, value)
            });
            let values = values.collect();
            self.joins.insert(join, values);
            let inst = construct.inst(self.module);
            if self.module.edges(join).next() == Some(inst) {
                self.pass_values(inst, join);
            }
        }
    }

    fn pass_values(&mut self, edge: Inst, join: Join) {
        for &(slot, value) in self.joins.get(&join).into_iter().flatten() {
            let ty = self.plan.variables[slot].ty;
            let arg = self.current[slot].unwrap_or_else(|| self.module.undef(ty));
            self.module.push_arg(edge, value, arg);
        }
    }

    /// Sets the current values for the start of one of the innermost construct's blocks.
    fn arrive(&mut self, join: Option<Join>) {
        for &(slot, value) in self.on_entry.last().into_iter().flatten() {
            self.current[slot] = value;
        }
        for &(slot, value) in join
            .and_then(|it| self.joins.get(&it))
            .into_iter()
            .flatten()
        {
            self.current[slot] = Some(value);
            names::pass_on(self.module, self.plan.variables[slot].pointer, value);
        }
    }

    fn close(&mut self, construct: Construct) {
        let changed = self.on_entry.pop().unwrap_or_default();
        if changed.is_empty() {
            return;
        }
        for (slot, _) in changed {
            self.current[slot] = None;
        }
        for join in joins(self.module, construct) {
            for (slot, value) in self.joins.remove(&join).unwrap_or_default() {
                if join == Join::After(construct) {
                    self.current[slot] = Some(value);
                    names::pass_on(self.module, self.plan.variables[slot].pointer, value);
                }
                self.keep_precision(slot, value);
            }
        }
    }

    /// A decoration costs a phi, so only a value that needs one anyway gets it.
    fn keep_precision(&mut self, slot: Slot, value: Value) {
        let (module, relaxed) = (&*self.module, Decoration::RelaxedPrecision);
        if has_decoration(module, self.plan.variables[slot].pointer, relaxed) {
            let mut args = module
                .incoming(value)
                .map(|it| module.arg(it.inst, it.index));
            let first = args.next();
            let differ = args.any(|arg| Some(arg) != first);
            drop(args);
            if differ {
                self.module.decorate(value, relaxed, &[]);
            }
        }
    }
}
