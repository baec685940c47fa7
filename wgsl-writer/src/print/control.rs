//! `if`, `switch`, and the statements that leave them.
//!
//! What follows a construct that nothing leaves is not written. So WGSL's own analysis of which
//! statements go on agrees with the module, and finds no missing `return`.

use ir_core::{
    Block, Construct, ConstructKind, ExecutionModel, If, Inst, Join, Jump, Module, Opcode, Scalar,
    Switch, Terminator, Value,
};

use super::lines::Mark;
use super::loops::LoopText;
use super::plan::region_of;
use super::schedule::Operands;
use super::value::{Form, Level};
use super::{Printer, put};
use crate::survey::Behaviour;

/// Tint allows statements 127 deep, counting a block as one. A few are kept for the innermost.
const MAX_NESTING: u32 = 123;

/// A construct that is being written.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) construct: Construct,
    style: Style,
    /// Whether something that is written leaves it.
    pub(super) exited: bool,
    /// Where its text starts, and where that of its current block does.
    pub(super) start: Mark,
    pub(super) block_start: Mark,
    /// How many braces conditional exits have opened in its current block.
    opened: u32,
    /// Whether its current block ends with the brace of an `else if`.
    chained: bool,
    indent: usize,
    nesting: u32,
    pub(super) looping: LoopText,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Plain,
    /// An `If` with only this block to write.
    OneArm(Block),
    /// A loop header's `If`: this block is written with no braces around it.
    Flat(Block),
}

/// An `If` that works out `first && …` or `first || …`.
#[derive(Clone, Copy)]
pub(super) struct ShortCircuit {
    pub(super) first: Value,
    is_and: bool,
    /// The block that works out the second operand.
    arm: Block,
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

/// The only instruction of a block, if that leaves its `If`.
fn bare_exit(module: &Module, block: Block) -> Option<Inst> {
    let (last, terminator) = module.terminator(block)?;
    let exits = matches!(terminator, Terminator::Jump(Jump::ExitIf(_)));
    (exits && module.first_inst(block) == Some(last)).then_some(last)
}

impl Printer<'_> {
    pub(super) fn as_short_circuit(&self, branch: If) -> Option<ShortCircuit> {
        let module = self.module;
        let &[result] = branch.construct().results(module) else {
            return None;
        };
        let after = Join::After(branch.into());
        if self.numeric(result) != Some(Scalar::BOOL.vec(1))
            || !self.is_carried(result)
            || module.jumps_to(after).count() != 2
        {
            return None;
        }
        let condition = module.arg(branch.inst(module), 0);
        let negated = match module.def_op(condition) {
            Some((op, [operand])) if op == Opcode::LogicalNot.into() => operand.value(),
            _ => None,
        };
        let [a, b] = [branch.true_block(module), branch.false_block(module)];
        [(b, a, true), (a, b, false)]
            .into_iter()
            .find_map(|(skip, arm, runs_when)| {
                let passed = module.arg(bare_exit(module, skip)?, 0);
                module
                    .terminator(arm)
                    .filter(|it| it.1 == Terminator::Jump(Jump::ExitIf(branch)))?;
                if passed == condition || module.constant_bits(passed) == Some((!runs_when).into())
                {
                    Some(ShortCircuit {
                        first: condition,
                        is_and: runs_when,
                        arm,
                    })
                } else {
                    (negated == Some(passed)).then_some(ShortCircuit {
                        first: passed,
                        is_and: !runs_when,
                        arm,
                    })
                }
            })
    }

    /// Whether `inst` is the exit that skips the second operand of a short circuit.
    pub(super) fn is_short_circuit_skip(&self, inst: Inst, jump: Jump) -> bool {
        matches!(jump, Jump::ExitIf(branch) if self.as_short_circuit(branch)
            .is_some_and(|it| self.module.block_of(inst) != Some(it.arm)))
    }

    fn short_circuit_operands(&self, construct: Construct) -> Option<(ShortCircuit, Value)> {
        let ConstructKind::If(branch) = construct.kind(self.module) else {
            return None;
        };
        let found = self.as_short_circuit(branch)?;
        Some((found, self.module.arg(self.module.last_inst(found.arm)?, 0)))
    }

    /// The two operands of a result that is written as `&&` or `||`.
    pub(super) fn short_circuit_parts(&self, result: Value) -> Option<[Value; 2]> {
        let Join::After(construct) = self.module.join_of(result)? else {
            return None;
        };
        let (found, second) = self.short_circuit_operands(construct)?;
        Some([found.first, second])
    }

    pub(super) fn short_circuit(&mut self, construct: Construct, place: Level) {
        if let Some((found, second)) = self.short_circuit_operands(construct) {
            let (level, operator) = if found.is_and {
                (Level::And, " && ")
            } else {
                (Level::Or, " || ")
            };
            self.bracketed(level, place, |p| {
                put!(p, (found.first, level), operator, (second, level))
            });
        }
    }

    pub(super) fn push_frame(&mut self, construct: Construct, start: Mark) -> &mut Frame {
        let body = &mut self.body;
        body.frames.push(Frame {
            construct,
            style: Style::Plain,
            exited: false,
            start,
            block_start: start,
            opened: 0,
            chained: false,
            indent: body.indent,
            nesting: body.nesting,
            looping: LoopText::default(),
        });
        self.frame()
    }

    #[inline]
    pub(super) fn frame(&mut self) -> &mut Frame {
        self.body.frames.last_mut().expect("a construct is open")
    }

    /// Whether the current block of the innermost construct has no line yet.
    pub(super) fn is_block_empty(&self) -> bool {
        self.body
            .frames
            .last()
            .is_some_and(|it| self.lines_since(it.block_start) == 0)
    }

    /// Ends a line with a brace that takes a compiler `cost` levels deeper.
    pub(super) fn open(&mut self, cost: u32) {
        put!(self, " {\n");
        self.body.indent += 1;
        self.body.nesting += cost;
        if self.body.nesting > MAX_NESTING {
            self.exceed("the nesting of control flow", MAX_NESTING.into());
        }
    }

    pub(super) fn close(&mut self, cost: u32) {
        self.body.indent -= 1;
        self.body.nesting -= cost;
        self.line();
        put!(self, "}\n");
    }

    /// Writes `if`, to run when `condition` equals `when`.
    pub(super) fn open_if(&mut self, condition: Value, when: bool) {
        self.line();
        put!(self, "if ");
        self.condition(condition, when, Level::Any);
        self.open(2);
    }

    fn is_idle(&self, block: Block, branch: If) -> bool {
        bare_exit(self.module, block).is_some()
            && !branch
                .construct()
                .results(self.module)
                .iter()
                .any(|&it| self.is_carried(it))
    }

    pub(super) fn begin_if(&mut self, branch: If) {
        let module = self.module;
        let inst = branch.inst(module);
        let [yes, no] = [branch.true_block(module), branch.false_block(module)];
        if let Some(found) = self.as_short_circuit(branch) {
            self.prepare_branch(found.first);
            let (start, result) = (self.mark(), branch.construct().results(module)[0]);
            self.declare_local(result, Some(found.first));
            let frame = self.push_frame(branch.into(), start);
            (frame.style, frame.exited) = (Style::OneArm(found.arm), true);
            return self.open_if(result, found.is_and);
        }
        let condition = module.arg(inst, 0);
        self.prepare_branch(condition);
        if let Some([guard, rest]) = header_arms(module, branch)
            && let Some(jump) = module.first_inst(guard)
        {
            self.jump_if(condition, guard == yes, jump);
            self.push_frame(branch.into(), self.mark()).style = Style::Flat(rest);
            return;
        }
        self.declare_results(branch.into());
        let style = match (self.is_idle(yes, branch), self.is_idle(no, branch)) {
            (_, true) => Style::OneArm(yes),
            (true, false) => Style::OneArm(no),
            (false, false) => Style::Plain,
        };
        let is_chained = self.continues_else(branch);
        if is_chained {
            self.out.truncate(self.out.len() - "{\n".len());
            self.frame().chained = true;
            self.body.indent -= 1;
            self.body.nesting -= 1;
        }
        let frame = self.push_frame(branch.into(), self.mark());
        (frame.style, frame.exited) = (style, style != Style::Plain);
        if !is_chained {
            self.line();
        }
        put!(self, "if ");
        self.condition(condition, style != Style::OneArm(no), Level::Any);
        self.open(2);
    }

    /// Whether an `If` is all that an `else` has to write.
    fn continues_else(&self, branch: If) -> bool {
        let module = self.module;
        let inst = branch.inst(module);
        let (Some(frame), Some(next)) = (self.body.frames.last(), module.next_inst(inst)) else {
            return false;
        };
        let ConstructKind::If(outer) = frame.construct.kind(module) else {
            return false;
        };
        frame.style == Style::Plain
            && self.lines_since(frame.block_start) == 0
            && module.block_of(inst) == Some(outer.false_block(module))
            && module.op(next) == Jump::ExitIf(outer).into()
            && self.moves(next, Join::After(outer.into())).is_empty()
    }

    pub(super) fn begin_switch(&mut self, switch: Switch) {
        let module = self.module;
        let selector = module.arg(switch.inst(module), 0);
        self.prepare_branch(selector);
        self.declare_results(switch.into());
        for &param in switch.cases(module).flat_map(|case| case.params(module)) {
            if let Some(initial) = module.initial_value(param) {
                self.slots[param].form = Form::Alias(self.resolve(initial));
            }
        }
        self.push_frame(switch.into(), self.mark());
        self.line();
        put!(self, "switch ", selector);
        self.open(1);
    }

    /// Starts a block. It gives the block back if that is not to be written.
    pub(super) fn enter(&mut self, block: Block) -> Option<Block> {
        let module = self.module;
        let region = Some(region_of(module, block));
        if std::mem::replace(&mut self.body.region, region) != region {
            self.body.pending.clear();
        }
        let frame = *self.body.frames.last()?;
        match (frame.construct.kind(module), frame.style) {
            (_, Style::OneArm(only) | Style::Flat(only)) if only != block => return Some(block),
            (ConstructKind::If(branch), Style::Plain) if block == branch.false_block(module) => {
                self.body.indent -= 1;
                self.line();
                put!(self, "} else {\n");
                self.body.indent += 1;
            }
            (ConstructKind::If(_), _) => {}
            (ConstructKind::Loop(looping), _) => return self.enter_loop_block(looping, block),
            (ConstructKind::Switch(switch), _) => {
                if !self.case_label(switch, block) {
                    return Some(block);
                }
            }
        }
        self.frame().block_start = self.mark();
        None
    }

    /// Opens a case, unless nothing chooses it.
    fn case_label(&mut self, switch: Switch, block: Block) -> bool {
        let module = self.module;
        let Some(case) = switch.case(module, module.block_position(block)) else {
            return false;
        };
        let selectors = switch.selectors(module, case);
        let is_default = switch.default_case(module) == Some(case);
        if selectors.is_empty() && !is_default {
            return false;
        }
        let selector = self.numeric(module.arg(switch.inst(module), 0));
        self.line();
        put!(self, if selectors.is_empty() { "" } else { "case " });
        self.list(selectors, |p, &bits, _| {
            p.literal(selector.map_or(Scalar::U32, |it| it.scalar), bits)
        });
        if is_default {
            put!(
                self,
                if selectors.is_empty() {
                    "default"
                } else {
                    ", default"
                }
            );
        }
        put!(self, ":");
        self.open(2);
        true
    }

    pub(super) fn leave(&mut self, block: Block) {
        let Some(frame) = self.body.frames.last_mut() else {
            // A function may end with no terminator.
            let last = self.module.last_inst(block).map(|it| self.module.op(it));
            if self.module.terminator(block).is_none()
                && last != Some(ir_core::InstKind::Discard.into())
            {
                self.stop();
            }
            return;
        };
        let (opened, construct, indent) = (
            std::mem::take(&mut frame.opened),
            frame.construct,
            frame.indent,
        );
        for _ in 0..opened {
            self.close(2);
        }
        if matches!(construct.kind(self.module), ConstructKind::Switch(_))
            && self.body.indent > indent + 1
        {
            if self.is_block_empty() {
                self.out.pop();
                put!(self, "}\n");
                self.body.indent -= 1;
                self.body.nesting -= 2;
            } else {
                self.close(2);
            }
        }
    }

    /// Ends a construct. It gives the block around it if nothing reaches the rest of that.
    pub(super) fn end(&mut self, construct: Construct) -> Option<Block> {
        let module = self.module;
        let inst = construct.inst(module);
        let block = module.block_of(inst)?;
        self.site = inst.into();
        if let ConstructKind::Loop(_) = construct.kind(module) {
            self.finish_loop();
        }
        let frame = self.body.frames.pop()?;
        (self.body.indent, self.body.nesting) = (frame.indent, frame.nesting);
        self.body.region = Some(region_of(module, block));
        let is_empty = self.lines_since(frame.block_start) == 0;
        let short_circuit = self.short_circuit_operands(construct).filter(|_| is_empty);
        match (construct.kind(module), short_circuit) {
            _ if frame.chained || matches!(frame.style, Style::Flat(_)) => {}
            (_, Some((found, second))) => {
                self.rewind(frame.start);
                let mut sum = Operands::NONE;
                self.absorb(found.first, &mut sum);
                self.absorb(second, &mut sum);
                let result = construct.results(module)[0];
                self.slots[result].traits = Self::traits_of_total(sum);
                self.schedule(result, sum);
            }
            (ConstructKind::If(_), _) if is_empty && frame.style == Style::Plain => {
                self.out.truncate(self.out.len() - " else {\n".len());
                put!(self, "\n");
            }
            _ => {
                self.line();
                put!(self, "}\n");
            }
        }
        if self.body.frames.last().is_some_and(|outer| outer.chained) {
            self.body.indent += 1;
        }
        // naga does not see that nothing follows such a loop.
        let is_loop = matches!(construct.kind(module), ConstructKind::Loop(_));
        if is_loop && !frame.exited && !self.is_in_continuing() {
            self.stop();
        }
        (!frame.exited).then_some(block)
    }

    pub(super) fn branch_if(&mut self, inst: Inst, when: bool, jump: Jump) {
        let condition = self.module.arg(inst, 0);
        self.prepare_branch(condition);
        let Jump::ExitIf(branch) = jump else {
            return self.jump_if(condition, when, inst);
        };
        // WGSL cannot leave an `if`, so the rest of the block goes in an `else`.
        let moves = self.moves(inst, Join::After(branch.into()));
        self.open_if(condition, when != moves.is_empty());
        if !moves.is_empty() {
            self.assign(&moves);
            self.body.indent -= 1;
            self.line();
            put!(self, "} else {\n");
            self.body.indent += 1;
        }
        let frame = self.frame();
        frame.exited = true;
        frame.opened += 1;
    }

    /// Writes a `break` or `continue` that is taken when `condition` equals `when`.
    fn jump_if(&mut self, condition: Value, when: bool, inst: Inst) {
        let Some(jump) = self.module.op(inst).jump() else {
            return;
        };
        if !self.take_loop_condition(condition, when, inst, jump) {
            self.open_if(condition, when);
            self.jump(inst, jump, false);
            self.close(2);
        }
    }

    /// Writes a jump. One that `is_last` in its own construct's text needs no statement.
    fn jump(&mut self, inst: Inst, jump: Jump, is_last: bool) {
        let module = self.module;
        let (construct, statement) = match jump {
            Jump::ExitIf(branch) => (branch.into(), None),
            Jump::ExitSwitch(switch) => {
                let is_own = self.frame().construct == switch.into();
                (switch.into(), (!is_last || !is_own).then_some("break;\n"))
            }
            Jump::ExitLoop(looping) => (looping.into(), Some("break;\n")),
            Jump::Continue(looping) => return self.jump_to_continuing(inst, looping, is_last),
            Jump::Fallthrough(_) => return self.refuse("fallthrough"),
        };
        let is_bare_operand =
            self.short_circuit_operands(construct).is_some() && self.is_block_empty();
        if !is_bare_operand {
            self.assign(&self.moves(inst, jump.target(module)));
        }
        if let Some(statement) = statement {
            self.line();
            put!(self, statement);
        }
        self.frame_of(construct).exited = true;
    }

    pub(super) fn frame_of(&mut self, construct: Construct) -> &mut Frame {
        let frame = self
            .body
            .frames
            .iter_mut()
            .rfind(|it| it.construct == construct);
        frame.expect("a jump is inside what it leaves")
    }

    pub(super) fn terminator(&mut self, inst: Inst, terminator: Terminator) {
        match terminator {
            Terminator::Return => match self.module.args(inst).next() {
                Some(value) => {
                    self.prepare(inst, Behaviour::NONE);
                    self.body.returns += 1;
                    self.line();
                    put!(self, "return ", value, ";\n");
                }
                None => self.stop(),
            },
            Terminator::Jump(jump) => self.jump(inst, jump, true),
            Terminator::NextIteration(looping) => self.next_iteration(inst, looping),
            Terminator::BreakIf { when, target } => self.break_if(inst, when, target),
            Terminator::TerminateInvocation => {
                self.discard();
                self.stop();
            }
            Terminator::Unreachable if self.is_in_continuing() => self.frame().exited = true,
            Terminator::Unreachable => self.stop(),
            Terminator::EndInvocation(opcode) => self.refuse_opcode(opcode, inst),
        }
    }

    pub(super) fn discard(&mut self) {
        self.only_in(
            &[ExecutionModel::Fragment],
            "discard outside a fragment shader",
        );
        self.flush();
        self.line();
        put!(self, "discard;\n");
    }

    /// Returns with no value of the module's: with an entry point's outputs, or with anything.
    pub(super) fn stop(&mut self) {
        let is_void = self.body.result.is_empty() && self.body.return_type.is_none();
        if is_void && self.body.frames.is_empty() {
            return;
        }
        self.body.returns += 1;
        self.line();
        put!(
            self,
            if is_void { "return" } else { "return " },
            self.body.result
        );
        if let Some(ty) = self.body.return_type {
            self.zero(ty);
        }
        put!(self, ";\n");
    }
}
