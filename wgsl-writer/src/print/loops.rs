//! `loop`, and the `while` and `for` that most loops can be written as.

use ir_core::{Block, Inst, Join, Jump, Loop, Module, Op, Terminator, Value};

use super::lines::{Line, Mark, Statement};
use super::names::Span;
use super::plan::region_of;
use super::presets::WIDE;
use super::value::{Level, Traits};
use super::{Printer, put};

/// What is known of a loop's text so far.
#[derive(Clone, Copy, Default)]
pub(super) struct LoopText {
    /// What must hold for the body to run, if testing that is the first thing that it does.
    condition: Span,
    /// Whether something that is written goes on to the continuing block.
    continued: bool,
    /// Where `continuing {` starts, once that is written.
    continuing: Option<Mark>,
    /// How many `return`s came before the loop.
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

impl Printer<'_> {
    pub(super) fn begin_loop(&mut self, looping: Loop) {
        let module = self.module;
        let inst = looping.inst(module);
        self.prepare(inst, crate::survey::Behaviour::WRITES);
        for (&param, first) in looping
            .body(module)
            .params(module)
            .iter()
            .zip(module.args(inst))
        {
            self.declare_local(param, Some(first));
        }
        self.declare_results(looping.into());
        if !merges_continuing(module, looping) {
            for &param in looping.continuing(module).params(module) {
                if self.is_carried(param) {
                    self.declare_local(param, None);
                }
            }
            let params = looping.continuing(module).params(module);
            if params.len() > WIDE {
                self.plan_presets(params);
            }
        }
        let returns = self.body.returns;
        self.push_frame(looping.into(), self.mark()).looping.returns = returns;
        self.line();
        put!(self, "loop");
        self.open(2);
    }

    pub(super) fn enter_loop_block(&mut self, looping: Loop, block: Block) -> Option<Block> {
        if block == looping.body(self.module).block() {
            self.frame().block_start = self.mark();
        } else if !self.frame().looping.continued {
            return Some(block);
        } else if !merges_continuing(self.module, looping) {
            self.frame().looping.continuing = Some(self.mark());
            self.line();
            put!(self, "continuing");
            self.open(1);
        }
        None
    }

    pub(super) fn is_in_continuing(&self) -> bool {
        self.body
            .frames
            .iter()
            .any(|it| it.looping.continuing.is_some())
    }

    /// Keeps a conditional `break` for the head of its loop, if nothing comes before it.
    pub(super) fn take_loop_condition(
        &mut self,
        condition: Value,
        when: bool,
        inst: Inst,
        jump: Jump,
    ) -> bool {
        let (Jump::ExitLoop(looping), frame) = (jump, *self.frame()) else {
            return false;
        };
        let is_first = frame.construct == looping.into()
            && self.is_block_empty()
            && frame.looping.condition.is_empty();
        if !is_first || !self.moves(inst, Join::After(looping.into())).is_empty() {
            return false;
        }
        let condition = self.capture(|p| p.condition(condition, !when, Level::Any));
        let frame = self.frame();
        (frame.looping.condition, frame.exited) = (condition, true);
        true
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
            if !is_last || self.body.region != Some(looping.body(module).block()) {
                self.line();
                put!(self, "continue;\n");
            }
        }
        self.frame_of(looping.into()).looping.continued = true;
    }

    pub(super) fn next_iteration(&mut self, inst: Inst, looping: Loop) {
        let moves = self.moves(inst, Join::Start(looping.body(self.module)));
        self.assign_in_parallel(moves);
    }

    pub(super) fn break_if(&mut self, inst: Inst, when: bool, looping: Loop) {
        let module = self.module;
        let condition = module.arg(inst, 0);
        self.prepare_branch(condition);
        self.frame().exited = true;
        let results = self.moves(inst, Join::After(looping.into()));
        if self.frame().looping.continuing.is_none() {
            self.open_if(condition, when);
            self.assign(&results);
            self.line();
            put!(self, "break;\n");
            self.close(2);
            return self.next_iteration(inst, looping);
        }
        // `break if` comes last, but must see the values of this iteration.
        let body = looping.body(module);
        let mut saved = None;
        if self.mentions(condition, &|it| {
            module.join_of(it) == Some(Join::Start(body))
        }) {
            let name = self.names.temporary();
            self.bind(name, condition);
            saved = Some(name);
        }
        self.assign(&results);
        self.next_iteration(inst, looping);
        self.line();
        put!(self, "break if ");
        match saved {
            Some(name) => put!(self, if when { "" } else { "!" }, name),
            None => self.condition(condition, when, Level::Any),
        }
        put!(self, ";\n");
    }

    /// Closes the continuing block, and gives the loop the plainest head that fits it.
    pub(super) fn finish_loop(&mut self) {
        let frame = *self.frame();
        let LoopText {
            condition,
            continuing,
            returns,
            ..
        } = frame.looping;
        let (mut update, mut updated) = (Span::default(), Statement::Other);
        let mut has_continuing = false;
        if let Some(start) = continuing {
            // The first line is `continuing {`.
            let (statements, last) = (self.lines_since(start) - 1, self.body.line);
            let is_update = !condition.is_empty()
                && statements == 1
                && matches!(
                    last.statement,
                    Statement::Assignment(_) | Statement::Evaluation
                );
            if statements == 0 || is_update {
                if is_update {
                    (update, updated) = (self.clause(last, self.out.len()), last.statement);
                }
                self.out.truncate(start.offset);
                self.body.indent -= 1;
            } else {
                self.close(1);
                has_continuing = true;
            }
        }
        let is_endless = !frame.exited && self.body.returns == returns;
        if condition.is_empty() && !is_endless {
            return;
        }
        let (end, mut start) = (self.out.len(), frame.start.offset);
        self.body.indent -= 1;
        if is_endless || has_continuing {
            self.line();
            put!(self, "loop {\n");
            self.body.indent += 1;
            self.line();
            if is_endless {
                // WGSL rejects a loop with no way out.
                put!(self, "if false { break; }\n");
                self.frame().exited = true;
            } else {
                put!(self, "if !(", condition, ") { break; }\n");
            }
        } else if update.is_empty() {
            self.line();
            put!(self, "while ", condition, " {\n");
        } else {
            let first = match updated {
                Statement::Assignment(variable) if self.is_declared_for_loop(variable) => {
                    start = frame.start.before.start;
                    self.clause(frame.start.before, frame.start.offset)
                }
                _ => Span::default(),
            };
            self.line();
            put!(self, "for (", first, "; ", condition, "; ", update, ") {\n");
        }
        let head = self.out.split_off(end);
        self.out.splice(start..frame.block_start.offset, head);
    }

    /// The statement on a line that stops at `end`, as a clause of `for`.
    fn clause(&mut self, line: Line, end: usize) -> Span {
        self.names.keep(&self.out[line.text..end - ";\n".len()])
    }

    /// Whether the line before the innermost loop declares `variable`, and only the loop uses it.
    fn is_declared_for_loop(&mut self, variable: Value) -> bool {
        let (module, frame, slot) = (self.module, *self.frame(), self.slots[variable]);
        let last_block = frame.construct.blocks(module)[1];
        frame.start.before.statement == Statement::Declaration(variable)
            && slot.traits.has(Traits::DECLARED_BY_STORE)
            && slot.first_use == module.prev_inst(frame.construct.inst(module))
            && slot.last_use <= self.block_ends[last_block]
    }
}
