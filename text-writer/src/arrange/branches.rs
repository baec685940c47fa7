//! `if`, `switch`, and the statements that leave them.
//!
//! What follows a construct that nothing leaves is left out. So a compiler's own analysis of which
//! statements go on agrees with the module, and finds no missing `return`.

use ir_core::{
    Block, Construct, ConstructKind, If, Inst, InstKind, Join, Jump, Module, MultiInBlock, Switch,
    Terminator, Value,
};

use super::loops::LoopDraft;
use super::plan::region_of;
use super::{Arranger, Dialect};
use crate::Refusal;
use crate::survey::Behaviour;
use crate::tree::{Body, Case, Cases, Condition, Form, Statement};

/// A construct that is being arranged. Its places are positions in the draft.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) construct: Construct,
    pub(super) kind: FrameKind,
    /// Whether a statement leaves it.
    pub(super) exited: bool,
    /// Where the statements of its current block start.
    pub(super) start: usize,
}

#[derive(Clone, Copy)]
pub(super) enum FrameKind {
    /// The body is that of the true block, once it is closed.
    If(Body),
    /// An `If` that may become `&&` or `||`. Only this block has statements.
    ShortCircuit(Block),
    /// A loop header's `If`. This block's statements are those of the loop's body.
    Flat(Block),
    /// Where its cases start among the draft's.
    Switch(usize),
    Loop(LoopDraft),
}

/// The block of a loop header's `If` that only jumps, and the other one.
#[inline]
pub(super) fn header_arms(module: &Module, branch: If) -> Option<[Block; 2]> {
    if !branch.is_loop_header_branch(module) {
        return None;
    }
    let [a, b] = [branch.true_block(module), branch.false_block(module)];
    let rank = |block| match module.first_inst(block).and_then(|it| module.op(it).jump()) {
        _ if module.first_inst(block) != module.last_inst(block) => 0,
        Some(Jump::ExitLoop(_)) => 2,
        Some(Jump::Continue(_)) => 1,
        _ => 0,
    };
    Some(if rank(a) >= rank(b) { [a, b] } else { [b, a] })
}

/// A branch whose first arm is not empty, if either is not.
pub(super) fn branch(condition: Condition, then: Body, otherwise: Body) -> Statement {
    let (condition, then, otherwise) = match then.is_empty() && !otherwise.is_empty() {
        true => (!condition, otherwise, then),
        false => (condition, then, otherwise),
    };
    Statement::If {
        condition,
        then,
        otherwise,
    }
}

impl<D: Dialect> Arranger<'_, D> {
    pub(super) fn push_frame(&mut self, construct: Construct, kind: FrameKind) {
        if self.draft.frames.len() >= D::MAX_NESTING as usize {
            let inst = construct.inst(self.module);
            self.exceed(inst, "the nesting of control flow", D::MAX_NESTING.into());
        }
        self.draft.frames.push(Frame {
            construct,
            kind,
            exited: matches!(kind, FrameKind::ShortCircuit(_)),
            start: self.draft.nodes.len(),
        });
    }

    #[inline]
    pub(super) fn frame(&mut self) -> &mut Frame {
        self.draft.frames.last_mut().expect("a construct is open")
    }

    pub(super) fn frame_of(&mut self, construct: Construct) -> &mut Frame {
        let mut frames = self.draft.frames.iter_mut();
        let frame = frames.rfind(|it| it.construct == construct);
        frame.expect("a jump is inside what it leaves")
    }

    /// Whether the current block of the innermost construct has no statement yet.
    #[inline]
    pub(super) fn is_block_empty(&mut self) -> bool {
        self.frame().start == self.draft.nodes.len()
    }

    /// Adds an `if` around the statements that `arrange` adds.
    pub(super) fn guard(&mut self, condition: Condition, arrange: impl FnOnce(&mut Self)) {
        let start = self.draft.nodes.len();
        arrange(self);
        let then = self.close(start);
        self.push(branch(condition, then, Body::default()));
    }

    pub(super) fn begin_if(&mut self, branch: If) {
        let module = self.module;
        if let Some(found) = self.tree.short_circuit(module, branch) {
            return self.begin_short_circuit(branch, found);
        }
        let value = module.arg(branch.inst(module), 0);
        self.prepare_branch(value);
        if let Some([guard, rest]) = header_arms(module, branch)
            && let Some(jump) = module.first_inst(guard)
        {
            let when = guard == branch.true_block(module);
            self.jump_if(Condition { value, when }, jump);
            return self.push_frame(branch.into(), FrameKind::Flat(rest));
        }
        self.declare_results(branch.into());
        self.push_frame(branch.into(), FrameKind::If(Body::default()));
    }

    pub(super) fn begin_switch(&mut self, switch: Switch) {
        let module = self.module;
        self.prepare_branch(module.arg(switch.inst(module), 0));
        self.declare_results(switch.into());
        for &param in switch.cases(module).flat_map(|case| case.params(module)) {
            if let Some(initial) = module.initial_value(param) {
                self.tree.slots[param].form = Form::Alias(self.tree.resolve(initial));
            }
        }
        self.push_frame(switch.into(), FrameKind::Switch(self.draft.cases.len()));
    }

    /// Starts a block. It gives the block back if that is to be left out.
    pub(super) fn enter(&mut self, block: Block) -> Option<Block> {
        // The straight run goes on past a header's jump, into a continuing block that is merged.
        if matches!(self.draft.frames.last(), Some(Frame { kind: FrameKind::Flat(rest), .. }) if *rest != block)
        {
            return Some(block);
        }
        let region = Some(region_of(self.module, block));
        if std::mem::replace(&mut self.draft.region, region) != region {
            self.draft.pending.clear();
        }
        let frame = *self.draft.frames.last()?;
        let is_left_out = match (frame.kind, frame.construct.kind(self.module)) {
            (FrameKind::ShortCircuit(only), _) => only != block,
            (_, ConstructKind::If(_)) => false,
            (_, ConstructKind::Loop(looping)) => !self.enter_loop_block(looping, block),
            (_, ConstructKind::Switch(switch)) => self.chosen_case(switch, block).is_none(),
        };
        is_left_out.then_some(block)
    }

    /// The case of a block, unless nothing chooses it.
    fn chosen_case(&self, switch: Switch, block: Block) -> Option<MultiInBlock> {
        let module = self.module;
        let case = switch.case(module, module.block_position(block))?;
        let is_default = switch.default_case(module) == Some(case);
        (is_default || !switch.selectors(module, case).is_empty()).then_some(case)
    }

    pub(super) fn leave(&mut self, block: Block) {
        let module = self.module;
        let Some(&frame) = self.draft.frames.last() else {
            // A function may end with no terminator.
            let last = module.last_inst(block).map(|it| module.op(it));
            if module.terminator(block).is_none() && last != Some(InstKind::Discard.into()) {
                self.ret(None);
            }
            return;
        };
        self.close_exits(frame.start);
        match (frame.kind, frame.construct.kind(module)) {
            (FrameKind::If(_), ConstructKind::If(branch)) if block == branch.true_block(module) => {
                self.frame().kind = FrameKind::If(self.close(frame.start));
            }
            (_, ConstructKind::Switch(switch)) => {
                if let Some(block) = self.chosen_case(switch, block) {
                    let body = self.close(frame.start);
                    self.draft.cases.push(Case { block, body });
                }
            }
            (_, ConstructKind::If(_) | ConstructKind::Loop(_)) => {}
        }
    }

    /// Ends a construct. It gives the block around it if nothing reaches the rest of that.
    pub(super) fn end(&mut self, construct: Construct) -> Option<Block> {
        let module = self.module;
        let inst = construct.inst(module);
        let block = module.block_of(inst)?;
        let mut frame = self.draft.frames.pop()?;
        self.site = inst.into();
        self.draft.region = Some(region_of(module, block));
        match (frame.kind, construct.kind(module)) {
            (FrameKind::If(then), _) => {
                let (value, otherwise) = (module.arg(inst, 0), self.close(frame.start));
                self.push(branch(Condition { value, when: true }, then, otherwise));
            }
            (FrameKind::ShortCircuit(_), _) => self.end_short_circuit(construct, frame.start),
            (FrameKind::Switch(first), ConstructKind::Switch(switch)) => {
                let start = self.tree.cases.len() as u32;
                self.tree.cases.extend(self.draft.cases.drain(first..));
                let end = self.tree.cases.len() as u32;
                self.push(Statement::Switch(switch, Cases { start, end }));
            }
            (FrameKind::Loop(draft), _) => self.end_loop(&mut frame, draft),
            (FrameKind::Flat(_) | FrameKind::Switch(_), _) => {}
        }
        (!frame.exited).then_some(block)
    }

    pub(super) fn branch_if(&mut self, inst: Inst, when: bool, jump: Jump) {
        let value = self.module.arg(inst, 0);
        let condition = Condition { value, when };
        self.prepare_branch(value);
        let Jump::ExitIf(branch) = jump else {
            return self.jump_if(condition, inst);
        };
        // No statement leaves an `if`, so the rest of the block goes in an `else`.
        let moves = self.moves(inst, Join::After(branch.into()));
        self.guard(condition, |this| this.assign(&moves));
        self.draft.exits.push(self.draft.nodes.len() - 1);
        self.frame().exited = true;
    }

    /// Gives each conditional exit of the current block the statements after it as its `else`.
    fn close_exits(&mut self, block_start: usize) {
        while let Some(place) = self.draft.exits.pop_if(|it| *it >= block_start) {
            let rest = self.close(place + 1);
            let exit = &mut self.draft.nodes[place].statement;
            if let Statement::If {
                condition, then, ..
            } = *exit
            {
                *exit = branch(condition, then, rest);
            }
        }
    }

    /// Adds a `break` or `continue` that is taken if the condition holds.
    fn jump_if(&mut self, condition: Condition, inst: Inst) {
        if let Some(jump) = self.module.op(inst).jump()
            && !self.take_loop_condition(condition, inst, jump)
        {
            self.guard(condition, |this| this.jump(inst, jump, false));
        }
    }

    /// Adds a jump. One that `is_last` in its own construct needs no statement.
    fn jump(&mut self, inst: Inst, jump: Jump, is_last: bool) {
        let (construct, breaks) = match jump {
            Jump::ExitIf(branch) => (branch.into(), false),
            Jump::ExitSwitch(switch) => {
                let is_own = self.frame().construct == switch.into();
                (switch.into(), !is_last || !is_own)
            }
            Jump::ExitLoop(looping) => (looping.into(), true),
            Jump::Continue(looping) => return self.jump_to_continuing(inst, looping, is_last),
            Jump::Fallthrough(_) => {
                let refusal = Refusal::unsupported(self.module, inst, "fallthrough");
                self.draft.refusal.get_or_insert(refusal);
                return;
            }
        };
        let is_second_operand = matches!(self.frame_of(construct).kind, FrameKind::ShortCircuit(_))
            && self.is_block_empty();
        if !is_second_operand {
            self.assign(&self.moves(inst, jump.target(self.module)));
        }
        if breaks {
            self.push(Statement::Break);
        }
        self.frame_of(construct).exited = true;
    }

    pub(super) fn terminator(&mut self, inst: Inst, terminator: Terminator) {
        match terminator {
            Terminator::Return => {
                self.prepare(inst, Behaviour::NONE);
                self.ret(self.module.args(inst).next());
            }
            Terminator::Jump(jump) => self.jump(inst, jump, true),
            Terminator::NextIteration(looping) => self.next_iteration(inst, looping),
            Terminator::BreakIf { when, target } => self.break_if(inst, when, target),
            Terminator::TerminateInvocation => {
                self.discard();
                self.ret(None);
            }
            Terminator::Unreachable if self.is_in_continuing() => self.frame().exited = true,
            Terminator::Unreachable => self.ret(None),
            Terminator::EndInvocation(_) => self.push(Statement::Evaluate(inst)),
        }
    }

    pub(super) fn discard(&mut self) {
        self.flush();
        self.push(Statement::Discard);
    }

    pub(super) fn ret(&mut self, value: Option<Value>) {
        self.draft.returns += 1;
        self.push(Statement::Return(value));
    }
}
