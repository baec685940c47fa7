//! Branches whose way is known, and constructs that only run straight through.
//!
//! A rule returns the step at which the walk goes on, or `None` if it did not apply. The walk never
//! sees an instruction twice.

use ir_core::conventions::is_reference;
use ir_core::{
    Block, Construct, ConstructKind, Inst, InstKind, Join, Jump, Loop, Module, Op, Opcode, Operand,
    Place, Step, Switch, Terminator, Value, limits,
};

use super::Sweep;
use crate::edit::{
    editable_bodies, is_continuing, look_through, pinned_values, remove_after, replace_inst,
    stand_in,
};

impl Sweep<'_> {
    /// The rules for control flow that the walk has just come to.
    pub(super) fn fold_before(&mut self, inst: Inst) -> Option<Step> {
        let op = self.module.op(inst);
        let first = self.module.args(inst).next();
        let known = first.and_then(|it| self.module.constant_bits(it));
        let is_taken = |when| known.map(|bits| (bits != 0) == when);
        match op {
            Op::Ordinary(InstKind::BranchIf { when, jump }) => {
                let Some(is_taken) = is_taken(when) else {
                    return self
                        .drop_negation(inst, InstKind::BranchIf { when: !when, jump }.into());
                };
                self.changed = true;
                if !is_taken {
                    let next = self.module.step_over(inst);
                    self.module.remove(inst);
                    return next;
                }
                let args = self.module.operands(inst)[1..].to_vec();
                remove_after(self.module, inst);
                Some(Step::Inst(replace_inst(self.module, inst, jump, &args)))
            }
            Op::Terminator(Terminator::BreakIf { when, target }) => match is_taken(when) {
                Some(false) => {
                    let body = Join::Start(target.body(self.module));
                    let args = self.module.edge_args(inst, body).to_vec();
                    self.changed = true;
                    let again = Terminator::NextIteration(target);
                    Some(Step::Inst(replace_inst(self.module, inst, again, &args)))
                }
                Some(true) => None,
                None => self.drop_negation(
                    inst,
                    Terminator::BreakIf {
                        when: !when,
                        target,
                    }
                    .into(),
                ),
            },
            _ => {
                let construct = op.construct().filter(|&it| self.may_fold(it))?;
                let taken = match construct.kind(self.module) {
                    ConstructKind::If(_) => construct.blocks(self.module)[usize::from(known? == 0)],
                    ConstructKind::Switch(switch) => self.only_case(switch, known)?,
                    ConstructKind::Loop(it) => self.only_trip(it)?,
                };
                let (block, before) = (self.module.block_of(inst)?, self.module.prev_inst(inst));
                if !self.dissolve(construct, taken) {
                    self.clear_untaken_arm(construct, taken);
                    return None;
                }
                self.module
                    .next_step(before.map_or(Step::Enter(block), |before| {
                        self.module
                            .op(before)
                            .construct()
                            .map_or(Step::Inst(before), Step::End)
                    }))
            }
        }
    }

    /// The rules for a construct whose blocks the walk has been through.
    pub(super) fn fold_after(&mut self, construct: Construct) -> Option<Step> {
        self.may_fold(construct).then_some(())?;
        let inst = construct.inst(self.module);
        let (block, next) = (self.module.block_of(inst)?, self.module.next_inst(inst));
        let only = match construct.kind(self.module) {
            ConstructKind::If(_) => None,
            ConstructKind::Switch(switch) => self.only_case(switch, None),
            ConstructKind::Loop(it) => {
                self.end_single_trip(it);
                self.only_trip(it)
            }
        };
        if only.is_some_and(|only| self.dissolve(construct, only)) {
            self.has_stale_uses = true;
        } else if !self.replace_with_selects(construct) {
            self.drop_unreached_rest(construct);
            return None;
        }
        let next = next.filter(|&next| self.module.block_of(next).is_some());
        Some(next.map_or(Step::Leave(block), Step::Inst))
    }

    fn may_fold(&self, construct: Construct) -> bool {
        pinned_values(self.module, construct).next().is_none()
    }

    /// A branch on `not c` becomes `flipped` on `c`.
    fn drop_negation(&mut self, inst: Inst, flipped: Op) -> Option<Step> {
        let inner = look_through(self.module, self.module.arg(inst, 0), Opcode::LogicalNot)?[0];
        let mut operands = self.module.operands(inst).to_vec();
        operands[0] = inner;
        let weights = self.module.branch_weights(inst);
        let new = replace_inst(self.module, inst, flipped, &operands);
        self.module
            .set_branch_weights(new, weights.map(|[yes, no]| [no, yes]));
        self.changed = true;
        Some(Step::Inst(new))
    }

    /// Drops the cases that a known selector cannot reach. Returns the case, if one is left.
    fn only_case(&mut self, switch: Switch, selector: Option<u64>) -> Option<Block> {
        let module = &mut *self.module;
        let count = switch.cases(module).len();
        if let Some(selector) = selector.filter(|_| count > 1) {
            let default = switch.default_case(module)?;
            let chooses = |&case: &_| switch.selectors(module, case).contains(&selector);
            let chosen = switch.cases(module).find(chooses).unwrap_or(default);
            let first = module.block_position(chosen.block());
            let later = switch.cases(module).skip(first + 1);
            let fallen_into =
                later.take_while(|&it| module.jumps_to(Join::Start(it)).next().is_some());
            let reached = first..first + 1 + fallen_into.count();
            if reached.len() < count {
                if !reached.contains(&module.block_position(default.block())) {
                    switch.set_default_case(module, chosen);
                }
                let mut positions = 0..;
                switch.retain_cases(module, |_| {
                    positions.next().is_some_and(|it| reached.contains(&it))
                });
                self.changed = true;
            }
        }
        match *switch.construct().blocks(module) {
            [only] => Some(only),
            _ => None,
        }
    }

    /// The body of a loop that never goes on to its continuing block.
    fn only_trip(&self, it: Loop) -> Option<Block> {
        let mut continues = self
            .module
            .jumps_to(Join::Start(it.continuing(self.module)));
        continues
            .next()
            .is_none()
            .then(|| it.body(self.module).block())
    }

    /// In `do { … } while (false)`, makes the continuing block the end of the body.
    fn end_single_trip(&mut self, it: Loop) -> Option<()> {
        let (body, continuing) = (it.body(self.module).block(), it.continuing(self.module));
        let (last, Terminator::BreakIf { when, .. }) =
            self.module.terminator(continuing.block())?
        else {
            return None;
        };
        let (jump, _) = self.module.terminator(body)?;
        let always_leaves = self.module.constant_bits(self.module.arg(last, 0))? == u64::from(when);
        let join = Join::Start(continuing);
        (always_leaves && self.module.jumps_to(join).eq([jump])).then_some(())?;
        for (index, param) in continuing
            .params(self.module)
            .to_vec()
            .into_iter()
            .enumerate()
        {
            let arg = stand_in(self.module, param, self.module.arg(jump, index), jump);
            self.substitution.set(param, arg);
        }
        while let Some(inst) = self
            .module
            .first_inst(continuing.block())
            .filter(|&it| it != last)
        {
            self.module.insert(Place::Before(jump), inst);
        }
        let results = self.module.edge_args(last, Join::After(it.into())).to_vec();
        replace_inst(self.module, jump, Jump::ExitLoop(it), &results);
        self.clear_if_unreached(continuing.block(), join);
        self.has_stale_uses = true;
        Some(())
    }

    /// Leaves only the back edge in a continuing block that nothing reaches.
    pub(super) fn clear_if_unreached(&mut self, block: Block, join: Join) {
        let module = &mut *self.module;
        let parent = module.parent_construct(block).map(|it| it.kind(module));
        let (Some(ConstructKind::Loop(it)), Some(first)) = (parent, module.first_inst(block))
        else {
            return;
        };
        let again: Op = Terminator::NextIteration(it).into();
        let params = it.body(module).params(module);
        let unchanged: Vec<Operand> = params.iter().map(|&param| param.into()).collect();
        let is_clear = module.op(first) == again
            && module.operands(first) == unchanged
            && module.block_params(block).is_empty();
        if !is_clear && module.jumps_to(join).next().is_none() {
            remove_after(module, first);
            replace_inst(module, first, again, &unchanged);
            module.retain_join_values(join, |_| false);
            self.changed = true;
        }
    }

    /// Puts the one block that runs in the place of its construct, unless it leaves it early.
    fn dissolve(&mut self, construct: Construct, block: Block) -> bool {
        let module = &mut *self.module;
        let inst = construct.inst(module);
        let Some((last, terminator)) = module.terminator(block) else {
            return false;
        };
        let exits = terminator == Terminator::Jump(construct.exit(module));
        let is_if = matches!(construct.kind(module), ConstructKind::If(_));
        let leaves_early = module.jumps_to(Join::After(construct)).any(|edge| {
            let is_break_if = matches!(module.op(edge), Op::Terminator(Terminator::BreakIf { .. }));
            edge != last && !is_break_if && (!is_if || module.block_of(edge) == Some(block))
        });
        // A continuing block must keep its own last instruction.
        if leaves_early || !exits && self.continuing_blocks > 0 {
            return false;
        }
        let params = module.block_params(block).to_vec();
        for param in params {
            let initial = module
                .initial_value(param)
                .expect("the construct enters this block");
            self.substitution
                .set(param, stand_in(module, param, initial, inst));
        }
        while let Some(inner) = module.first_inst(block).filter(|&it| it != last) {
            module.insert(Place::Before(inst), inner);
        }
        if exits {
            let args: Vec<Value> = module.args(last).collect();
            for (result, arg) in construct.results(module).to_vec().into_iter().zip(args) {
                self.substitution
                    .set(result, stand_in(module, result, arg, inst));
            }
        } else {
            remove_after(module, inst);
            module.insert(Place::Before(inst), last);
        }
        module.remove(inst);
        self.changed = true;
        true
    }

    /// In an `If` that has to stay, empties the arm that cannot run.
    fn clear_untaken_arm(&mut self, construct: Construct, taken: Block) {
        let module = &mut *self.module;
        if matches!(construct.kind(module), ConstructKind::If(_))
            && self.continuing_blocks == 0
            && let other = construct.blocks(module)[1 - module.block_position(taken)]
            && let Some(first) = module.first_inst(other)
            && module.op(first).opcode().is_some() | module.next_inst(first).is_some()
        {
            remove_after(module, first);
            replace_inst(module, first, Terminator::Unreachable, &[]);
            self.changed = true;
        }
    }

    /// Removes what follows a construct that nothing exits.
    fn drop_unreached_rest(&mut self, construct: Construct) {
        let module = &mut *self.module;
        // In a continuing block that is done only for a pointer, which SPIR-V cannot leave undefined.
        let gives_pointer = || {
            let is_nested = module
                .block_of(construct.inst(module))
                .is_some_and(|it| !is_continuing(module, it));
            is_nested
                && construct
                    .results(module)
                    .iter()
                    .any(|&it| is_reference(module, module.type_of(it)))
        };
        if (self.continuing_blocks == 0 || gives_pointer())
            && module.jumps_to(Join::After(construct)).next().is_none()
            && let Some(next) = module.next_inst(construct.inst(module))
            && module.op(next) != Terminator::Unreachable.into()
        {
            remove_after(module, next);
            replace_inst(module, next, Terminator::Unreachable, &[]);
            self.changed = true;
        }
    }
}

/// Makes the test at the top of a loop its header's own branch, which saves a block.
///
/// ```text
/// loop {                                loop {
///   branch_if %c exit_loop        =>      if %c { exit_loop } else { …; continue }
///   …; continue                           unreachable
/// }                                     }
/// ```
pub(crate) fn fuse_loop_headers(module: &mut Module) -> bool {
    let mut changed = false;
    for body in editable_bodies(module) {
        let (mut loops, mut depth, mut deepest) = (Vec::new(), 0, 0);
        for step in module.steps(body) {
            match step {
                Step::Inst(inst) if module.op(inst).construct().is_some() => depth += 1,
                Step::End(construct) => {
                    deepest = deepest.max(depth);
                    depth -= 1;
                    if let ConstructKind::Loop(it) = construct.kind(module) {
                        loops.push(it);
                    }
                }
                _ => {}
            }
        }
        if 2 * deepest <= limits::NESTING {
            for it in loops {
                changed |= fuse_header(module, it).is_some();
            }
        }
    }
    changed
}

fn fuse_header(module: &mut Module, it: Loop) -> Option<()> {
    let body = it.body(module).block();
    let test = module
        .insts(body)
        .find(|&inst| module.op(inst).opcode().is_none())?;
    let Op::Ordinary(InstKind::BranchIf { when, jump }) = module.op(test) else {
        return None;
    };
    // With a jump straight after it, it is one instruction already.
    let next = module.next_inst(test)?;
    (!matches!(module.op(next), Op::Terminator(Terminator::Jump(_)))).then_some(())?;
    let branch = module.create_if(module.arg(test, 0));
    let (inst, arms) = (branch.inst(module), branch.construct().blocks(module));
    let (leave, stay) = (arms[usize::from(!when)], arms[usize::from(when)]);
    module.set_location(inst, module.location(test));
    module.set_branch_weights(inst, module.branch_weights(test));
    while let Some(rest) = module.next_inst(test) {
        module.insert(Place::End(stay), rest);
    }
    let args = module.operands(test)[1..].to_vec();
    let exit = replace_inst(module, test, jump, &args);
    let end = module.create_inst(Terminator::Unreachable, None, &[]);
    module.insert(Place::End(leave), exit);
    module.insert(Place::End(body), inst);
    module.insert(Place::End(body), end);
    Some(())
}
