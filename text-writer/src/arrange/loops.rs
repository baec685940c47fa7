//! Loops, most of which are a `while` or a `for`.

use std::iter::successors;

use ir_core::{Block, Inst, InstKind, Join, Jump, Loop, Module, Op, Terminator, Value};

use super::branches::{Frame, FrameKind};
use super::plan::region_of;
use super::presets::WIDE;
use super::{Arranger, Dialect};
use crate::survey::Behaviour;
use crate::tree::{Body, Condition, Head, Node, Source, Statement, Traits};

/// What is known of a loop so far.
#[derive(Clone, Copy, Default)]
pub(super) struct LoopDraft {
    /// What must hold for the body to run, if testing that is the first thing that it does.
    condition: Option<Condition>,
    /// Whether a statement goes on to the continuing block.
    continued: bool,
    /// Where the statements of the continuing block start, once it is entered as one of its own.
    continuing: Option<usize>,
    /// How many returns came before the loop.
    returns: u32,
}

/// Whether a loop's continuing block is written as the end of its body. That needs the body's end
/// to be the only way there, and spares the variables that would carry values across.
pub(super) fn merges_continuing(module: &Module, looping: Loop) -> bool {
    let (body, continuing) = (looping.body(module), looping.continuing(module));
    let is_plain = body.params(module).is_empty()
        && continuing.params(module).is_empty()
        && matches!(
            module.terminator(continuing.block()),
            Some((_, Terminator::NextIteration(_)))
        );
    let mut edges = module.jumps_to(Join::Start(continuing));
    !is_plain
        && edges.next().is_some_and(|edge| {
            let block = module.block_of(edge);
            matches!(module.op(edge), Op::Terminator(_))
                && block.map(|it| region_of(module, it)) == Some(body.block())
        })
        && edges.next().is_none()
}

impl<D: Dialect> Arranger<'_, D> {
    fn loop_draft(&mut self, looping: Loop) -> &mut LoopDraft {
        match &mut self.frame_of(looping.into()).kind {
            FrameKind::Loop(draft) => draft,
            _ => unreachable!("a loop has a loop's frame"),
        }
    }

    pub(super) fn begin_loop(&mut self, looping: Loop) {
        let module = self.module;
        let inst = looping.inst(module);
        self.prepare(inst, Behaviour::WRITES);
        let params = looping.body(module).params(module);
        for (&param, first) in params.iter().zip(module.args(inst)) {
            self.declare(param, Some(first));
        }
        self.declare_results(looping.into());
        if !merges_continuing(module, looping) {
            let params = looping.continuing(module).params(module);
            for &param in params {
                if self.is_carried(param) {
                    self.declare(param, None);
                }
            }
            if params.len() > WIDE {
                self.plan_presets(params);
            }
        }
        let draft = LoopDraft {
            returns: self.draft.returns,
            ..LoopDraft::default()
        };
        self.push_frame(looping.into(), FrameKind::Loop(draft));
    }

    /// Says whether any statement reaches the block.
    pub(super) fn enter_loop_block(&mut self, looping: Loop, block: Block) -> bool {
        let (module, start) = (self.module, self.draft.nodes.len());
        if block == looping.body(module).block() {
            return true;
        }
        let draft = self.loop_draft(looping);
        if draft.continued && !merges_continuing(module, looping) {
            draft.continuing = Some(start);
        }
        draft.continued
    }

    pub(super) fn is_in_continuing(&self) -> bool {
        let mut frames = self.draft.frames.iter();
        frames.any(|it| matches!(it.kind, FrameKind::Loop(draft) if draft.continuing.is_some()))
    }

    /// Keeps a conditional `break` for the head of its loop, if nothing comes before it.
    pub(super) fn take_loop_condition(
        &mut self,
        breaks: Condition,
        inst: Inst,
        jump: Jump,
    ) -> bool {
        let Jump::ExitLoop(looping) = jump else {
            return false;
        };
        let is_head = self.frame().construct == looping.into()
            && self.is_block_empty()
            && self.loop_draft(looping).condition.is_none()
            && self.moves(inst, Join::After(looping.into())).is_empty();
        if is_head {
            self.loop_draft(looping).condition = Some(!breaks);
            self.frame().exited = true;
        }
        is_head
    }

    pub(super) fn jump_to_continuing(&mut self, inst: Inst, looping: Loop, is_last: bool) {
        let module = self.module;
        let continuing = looping.continuing(module);
        if merges_continuing(module, looping) {
            for (&param, arg) in continuing.params(module).iter().zip(module.args(inst)) {
                if self.is_carried(param) {
                    self.alias(param, arg);
                }
            }
        } else {
            self.assign(&self.moves(inst, Join::Start(continuing)));
            if !is_last || self.draft.region != Some(looping.body(module).block()) {
                self.push(Statement::Continue);
            }
        }
        self.loop_draft(looping).continued = true;
    }

    pub(super) fn next_iteration(&mut self, inst: Inst, looping: Loop) {
        let moves = self.moves(inst, Join::Start(looping.body(self.module)));
        self.assign_in_parallel(moves);
    }

    pub(super) fn break_if(&mut self, inst: Inst, when: bool, looping: Loop) {
        let module = self.module;
        let value = module.arg(inst, 0);
        self.prepare_branch(value);
        self.frame().exited = true;
        let results = self.moves(inst, Join::After(looping.into()));
        if self.loop_draft(looping).continuing.is_none() {
            self.guard(Condition { value, when }, |this| {
                this.assign(&results);
                this.push(Statement::Break);
            });
            return self.next_iteration(inst, looping);
        }
        // The test comes last, but must see the values of this turn.
        let start = Some(Join::Start(looping.body(module)));
        let source = match self.mentions(value, &|it| module.join_of(it) == start) {
            true => self.save(value),
            false => Source::Value(value),
        };
        self.assign(&results);
        self.next_iteration(inst, looping);
        self.push(Statement::BreakIf(source, when));
    }

    /// Adds the plainest statement that fits a loop whose frame is closed.
    pub(super) fn end_loop(&mut self, frame: &mut Frame, draft: LoopDraft) {
        let continuing = draft
            .continuing
            .map_or(Body::default(), |it| self.close(it));
        let body = self.close(frame.start);
        let update = continuing.only().map(|it| (it, self.tree[it].statement));
        let is_endless = !frame.exited && self.draft.returns == draft.returns;
        let statement = match (draft.condition, update) {
            (Some(condition), _) if continuing.is_empty() => Statement::While(condition, body),
            (
                Some(condition),
                Some((update, step @ (Statement::Assign(..) | Statement::Evaluate(_)))),
            ) => {
                let has_counter = matches!(step, Statement::Assign(target, _)
                    if self.survey.root(target).is_some_and(|it| self.is_counter(it, frame)));
                Statement::For {
                    first: has_counter.then(|| self.close_last()),
                    condition,
                    update,
                    body,
                }
            }
            (condition, _) => Statement::Loop {
                head: match condition {
                    Some(condition) => Head::Test(condition),
                    None if is_endless => Head::Endless,
                    None => Head::Plain,
                },
                body,
                continuing,
            },
        };
        self.push(statement);
        // Compilers want a way out of an endless loop, and then look for a return after it.
        frame.exited |= is_endless;
        // Some do not see that nothing follows a loop which only returns.
        if !frame.exited && !self.is_in_continuing() {
            self.ret(None);
        }
    }

    /// Whether the statement before a loop declares `variable`, and only the loop uses it.
    fn is_counter(&self, variable: Value, looping: &Frame) -> bool {
        let (module, slot) = (self.module, self.tree.slots[variable]);
        let declares = |node: &Node| matches!(node.statement, Statement::Var { variable: declared, .. } if declared == variable);
        let mut before = successors(Some(looping.construct.inst(module)), |&it| {
            module.prev_inst(it)
        })
        .skip(1);
        self.draft.nodes.last().is_some_and(declares)
            && match slot.traits.has(Traits::DECLARED_BY_STORE) {
                true => slot.first_use == before.next(),
                false => before
                    .take_while(|&it| module.op(it) == InstKind::Var.into())
                    .any(|it| module.result(it) == Some(variable)),
            }
            && slot.last_use <= self.block_ends[looping.construct.blocks(module)[1]]
    }
}
