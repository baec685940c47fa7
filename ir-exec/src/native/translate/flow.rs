//! Jumps, labels and loops. The active lanes are the bits of one register, and the lanes that wait
//! at a label are those of a word in the gang's frame, which is zero while none does.

use ir_core::hash::{FastMap, FastSet};

use super::stepped::Stepped;
use super::{Translator, Value};
use crate::alu::Alu;
use crate::graph::{self, Analysis, Graph, Label, Node, NodeId, Word, moves};
use crate::machine::BLOCK;
use crate::native::builder::Builder;
use crate::native::frame::Frame;
use crate::native::listing::{Action, Address, Class, Mark, Op, ScalarOp, Var, Width};

pub(super) struct State {
    marks: FastMap<Label, Mark>,
    waiting: FastMap<Label, Address>,
    free_waiting: Vec<Address>,
    /// The loops in which the active lanes can change.
    diverging: FastSet<Label>,
    /// For each open loop, the mark that repeats it.
    starts: Vec<Mark>,
    /// The loops that `Pause` names, by number.
    pub(super) paused_loops: Vec<Label>,
    pub(super) has_barrier: bool,
}

impl State {
    pub(super) fn new(graph: &Graph, analysis: &Analysis) -> Self {
        let (mut diverging, mut open) = (FastSet::default(), Vec::new());
        for &id in &analysis.order {
            match graph[id].op {
                graph::Op::Loop(end) => open.push(end),
                graph::Op::Jump { .. } if !analysis.is_direct(id) => diverging.extend(open.last()),
                graph::Op::Label(label)
                    if open.pop_if(|it| *it == label).is_some() && diverging.contains(&label) =>
                {
                    diverging.extend(open.last());
                }
                _ => {}
            }
        }
        Self {
            marks: FastMap::default(),
            waiting: FastMap::default(),
            free_waiting: Vec::new(),
            diverging,
            starts: Vec::new(),
            paused_loops: Vec::new(),
            has_barrier: false,
        }
    }
}

impl Translator<'_> {
    pub(super) fn control(&mut self, id: NodeId) {
        let node = &self.graph[id];
        match node.op {
            graph::Op::Jump { label, when } => {
                self.jump(id, label, when.map(|when| (node.args[0], when)))
            }
            graph::Op::Label(label) => self.label(id, label),
            graph::Op::Loop(end) => self.open_loop(node, end),
            graph::Op::Repeat(end) => self.repeat(node, end),
            _ if self.lowered.batch.lanes as usize > BLOCK => {
                self.flow.has_barrier = true;
                self.b.effect(Action::new(Op::Barrier, &[]));
            }
            _ => {}
        }
    }

    pub(super) fn end(&mut self) {
        self.b.place(self.mark(Label::END));
    }

    /// To be called wherever the active lanes may have changed.
    pub(super) fn note_active(&mut self) {
        let copy = self
            .b
            .read(Class::Scalar, Action::new(Op::Copy, &[Var::ACTIVE]));
        self.active = self.b.bounded(copy, u32::MAX.into(), 0);
    }

    fn change_active(&self, op: ScalarOp, lanes: Var) {
        self.b.set(
            Var::ACTIVE,
            Action::new(Op::Scalar(op, Width::Word), &[Var::ACTIVE, lanes]),
        );
    }

    fn mark(&mut self, label: Label) -> Mark {
        *self
            .flow
            .marks
            .entry(label)
            .or_insert_with(|| self.b.mark())
    }

    /// Sends lanes to wait at a label.
    fn park(&mut self, label: Label, lanes: Var) {
        let (b, flow) = (self.b, &mut self.flow);
        if label != Label::END {
            // A word that another label in the same loop has used would be taken by that one.
            let is_free = flow.starts.is_empty();
            let new = || {
                flow.free_waiting
                    .pop_if(|_| is_free)
                    .unwrap_or_else(|| Builder::address_of(b.slot(Frame::Gang, 8)))
            };
            let word = *flow.waiting.entry(label).or_insert_with(new);
            b.store_scalar(word, 4, b.word(ScalarOp::Or, b.load_scalar(word, 4), lanes));
        }
        self.change_active(ScalarOp::Xor, lanes);
    }

    fn jump(&mut self, id: NodeId, label: Label, condition: Option<(Word, bool)>) {
        let b = self.b;
        let is_direct = self.analysis.is_direct(id);
        let goal = self.mark(if is_direct {
            label
        } else {
            self.analysis.next_stop(id)
        });
        let test = condition
            .filter(|it| self.is_uniform(it.0))
            .map(|(word, when)| {
                let test = b.is_true(self.first_lane(word));
                if when { test } else { test.negated() }
            });
        match (condition, test) {
            (Some((word, when)), None) => {
                let holds = self.active_bits(self.truths(word));
                self.pass(id, label);
                self.park(
                    label,
                    if when {
                        holds
                    } else {
                        b.word(ScalarOp::Xor, holds, self.active)
                    },
                );
                b.branch(b.is_zero(Var::ACTIVE), goal);
                self.note_active();
            }
            (_, Some(test))
                if is_direct && moves(self.graph, self.analysis, &self.graph[id]).is_empty() =>
            {
                b.branch(test, goal)
            }
            _ => {
                let stay = b.mark();
                test.into_iter()
                    .for_each(|test| b.branch(test.negated(), stay));
                self.pass(id, label);
                if !is_direct {
                    self.park(label, self.active);
                }
                b.jump(goal);
                b.place(stay);
            }
        }
    }

    /// A variable for a word that is set in several places, so many loops further out.
    fn variable(&self, word: Word, loops: isize) -> Value {
        let b = self.b;
        match self.analysis.is_uniform(word) {
            true => Value::Stepped(Stepped::uniform(b.bounded(
                b.mutable_outside(Class::Scalar, loops),
                u32::MAX.into(),
                0,
            ))),
            false => Value::Vector(b.each(|_| b.mutable_outside(Class::Vector, loops))),
        }
    }

    /// The copies that give a variable a word's value.
    fn copies(&self, variable: Word, word: Word) -> Vec<(Var, Var)> {
        match self.value(variable) {
            Value::Stepped(to) => {
                let offset = self.offsets.of(to)[0];
                vec![(
                    to.base,
                    self.b
                        .word_by(ScalarOp::Add, self.first_lane(word), offset.wrapping_neg()),
                )]
            }
            Value::Truth(_) | Value::Quads(_) => unreachable!("a variable holds words"),
            Value::Vector(to) => to
                .into_iter()
                .zip(self.parts(word))
                .take(self.b.isa.parts())
                .collect(),
        }
    }

    /// Gives a label's values to all active lanes. One that stays will get its own later.
    fn pass(&mut self, id: NodeId, label: Label) {
        let (b, node, target) = (self.b, &self.graph[id], &self.graph[label]);
        // Then no lane waits there with values of its own.
        let is_whole = self.analysis.come_together(label)
            || target.jumps.first() == Some(&id) && target.level == node.level;
        for (param, value) in moves(self.graph, self.analysis, node) {
            if self.values[param.index()].is_none() {
                self.values[param.index()] =
                    Some(self.variable(param, (node.level.0 - target.level.0) as isize));
            }
            for (part, (to, from)) in self.copies(param, value).into_iter().enumerate() {
                if is_whole {
                    b.copy(to, from)
                } else {
                    b.set(to, self.active_in(part).blend(from, to))
                }
            }
        }
    }

    fn label(&mut self, id: NodeId, label: Label) {
        let (b, mark) = (self.b, self.mark(label));
        if self.graph[label].header.is_some() {
            self.flow.starts.pop();
            b.close_loop();
        }
        b.place(mark);
        let waiting = self.flow.waiting.remove(&label);
        if let Some(word) = waiting {
            self.change_active(ScalarOp::Or, b.load_scalar(word, 4));
            b.store_scalar(word, 4, b.constant(0_u32));
            self.flow.free_waiting.push(word);
        }
        if self.analysis.is_stop(label) {
            b.branch(
                b.is_zero(Var::ACTIVE),
                self.mark(self.analysis.next_stop(id)),
            );
        }
        let may_be_stale = b
            .first_skipped(mark)
            .is_some_and(|since| self.active >= since);
        if self.analysis.is_stop(label) || may_be_stale || self.flow.diverging.contains(&label) {
            self.note_active();
        }
    }

    /// What is added to a loop's variable in each iteration, if that is uniform.
    fn step_of(&self, end: Label, param: Word) -> Option<Word> {
        let index = param.index() - self.graph[param].result().index();
        let next = &self.graph[self.graph[self.graph[end].repeat?].args[index]];
        let step = match (next.op, &next.args[..]) {
            (graph::Op::Alu(Alu::IAdd | Alu::ISub), &[first, step]) if first == param => step,
            (graph::Op::Alu(Alu::IAdd), &[step, second]) if second == param => step,
            _ => return None,
        };
        self.analysis.is_uniform(step).then_some(step)
    }

    fn open_loop(&mut self, node: &Node, end: Label) {
        let b = self.b;
        for (param, first) in moves(self.graph, self.analysis, node) {
            let variable = match (self.step_of(end, param), self.value(first)) {
                (Some(step), Value::Stepped(start)) => {
                    let offsets = *self.offsets.of(start);
                    // The base is the first lane's word, less the first offset.
                    let base = b.mutable_outside(Class::Scalar, -1);
                    let zeros = self
                        .graph
                        .constant(step)
                        .map_or(0, u32::trailing_zeros)
                        .min(b.facts(start.base).zeros);
                    self.stepped_value(b.bounded(base, u32::MAX.into(), zeros), offsets)
                }
                _ => self.variable(param, -1),
            };
            self.values[param.index()] = Some(variable);
            self.copies(param, first)
                .into_iter()
                .for_each(|(to, from)| b.copy(to, from));
        }
        self.flow.starts.push(b.open_loop());
        if self.flow.diverging.contains(&end) {
            self.note_active();
        }
    }

    fn repeat(&mut self, node: &Node, end: Label) {
        let b = self.b;
        let moves = moves(self.graph, self.analysis, node).into_iter();
        let mut copies = Vec::from_iter(moves.flat_map(|(param, next)| self.copies(param, next)));
        copies.retain(|(to, from)| to != from);
        // The copies happen at once, so a variable that an earlier one replaces is saved first.
        let order: FastMap<Var, usize> = copies.iter().map(|it| it.0).zip(0..).collect();
        for (index, (_, from)) in copies.iter_mut().enumerate() {
            if order.get(from).is_some_and(|&replaced| replaced < index) {
                let saved = b.mutable(b.class(*from));
                b.copy(saved, std::mem::replace(from, saved));
            }
        }
        copies.into_iter().for_each(|(to, from)| b.copy(to, from));
        let (start, pause) = (
            *self.flow.starts.last().expect("the loop is open"),
            b.mark(),
        );
        b.effect(Action::new(Op::Step(start), &[]));
        b.jump(pause);
        b.cold(|| {
            b.place(pause);
            b.effect(Action::new(
                Op::Pause(self.flow.paused_loops.len() as u32),
                &[],
            ));
            b.jump(start);
        });
        self.flow.paused_loops.push(end);
    }
}
