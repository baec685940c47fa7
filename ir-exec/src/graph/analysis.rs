//! Which words are needed, how each differs between lanes, and which jumps leave lanes waiting.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Across, Graph, Input, Label, Lockstep, Node, NodeId, Op, Shape, Span, Texel, Word};
use crate::alu::Alu;

/// After this many passes over the graph, every loop variable is taken to vary.
const PASSES: usize = 24;

pub(crate) struct Analysis {
    /// The nodes that must run, in order.
    pub(crate) order: Vec<NodeId>,
    /// How many times each word is read.
    uses: Vec<u32>,
    shapes: Vec<Shape>,
    /// For a jump or label: the next label that lanes may be waiting at.
    next_stop: Vec<Label>,
    /// For a jump: all active lanes take it or none does, and none waits on the way, so it is a
    /// jump in the code and no more.
    direct: Vec<bool>,
    /// For a label: lanes may wait for it, or the code may come to it with no lane active.
    stops: Vec<bool>,
    /// For a label: every jump to it is direct, so no lane ever waits there with its values.
    together: Vec<bool>,
}

impl Analysis {
    pub(crate) fn of(graph: &Graph) -> Self {
        let uses = count_uses(graph);
        let needed = |&id: &NodeId| {
            let node = &graph[id];
            must_run(node.op) || node.results().any(|word| uses[word.index()] > 0)
        };
        let mut analysis = Self {
            order: graph.order.iter().copied().filter(needed).collect(),
            uses,
            shapes: vec![Shape::Uniform; graph.word_count()],
            next_stop: vec![Label::END; graph.nodes.len()],
            direct: vec![false; graph.nodes.len()],
            stops: vec![false; graph.labels.len()],
            together: vec![false; graph.labels.len()],
        };
        let mut pass = 0;
        while analysis.propagate(graph, pass) {
            pass += 1;
        }
        analysis
    }

    pub(crate) fn uses(&self, word: Word) -> u32 {
        self.uses[word.index()]
    }

    pub(crate) fn shape(&self, word: Word) -> Shape {
        self.shapes[word.index()]
    }

    pub(crate) fn is_uniform(&self, word: Word) -> bool {
        self.shape(word) == Shape::Uniform
    }

    pub(crate) fn next_stop(&self, node: NodeId) -> Label {
        self.next_stop[node.index()]
    }

    pub(crate) fn is_direct(&self, jump: NodeId) -> bool {
        self.direct[jump.index()]
    }

    pub(crate) fn is_stop(&self, label: Label) -> bool {
        self.stops[label.index()]
    }

    pub(crate) fn come_together(&self, label: Label) -> bool {
        self.together[label.index()]
    }

    /// The one varying part of an address, if the rest is uniform.
    pub(crate) fn varying_part(&self, access: &Node) -> Option<Word> {
        match [0, 1, 2].map(|at| self.is_uniform(access.args[at])) {
            [true, false, true] => Some(access.args[1]),
            [true, true, false] => Some(access.args[2]),
            _ => None,
        }
    }

    /// Goes through the graph once. Returns whether a loop variable turned out to vary more.
    fn propagate(&mut self, graph: &Graph, pass: usize) -> bool {
        // Labels are placed in the order of their nodes, so the nearest has the least id.
        let mut waiting = BinaryHeap::new();
        let entry = |label: Label| Reverse((graph[label].node, label));
        let mut changed = false;
        for position in 0..self.order.len() {
            let id = self.order[position];
            let node = &graph[id];
            let nearest =
                |waiting: &BinaryHeap<_>| waiting.peek().map_or(Label::END, |&Reverse((_, it))| it);
            match node.op {
                Op::Jump { label, when } => {
                    let place = |label: Label| graph[label].node.map_or(usize::MAX, NodeId::index);
                    let direct = (when.is_none() || self.is_uniform(node.args[0]))
                        && place(label) <= place(nearest(&waiting));
                    if !direct && label != Label::END {
                        waiting.push(entry(label));
                    }
                    self.direct[id.index()] = direct;
                    self.next_stop[id.index()] = nearest(&waiting);
                    self.stops[nearest(&waiting).index()] |= !direct;
                    self.stops[label.index()] |= !direct;
                }
                Op::Label(label) => {
                    while nearest(&waiting) == label {
                        waiting.pop();
                    }
                    self.next_stop[id.index()] = nearest(&waiting);
                    self.stops[nearest(&waiting).index()] |= self.stops[label.index()];
                    let jumps = &graph[label].jumps;
                    let together = jumps.iter().all(|&jump| self.is_direct(jump));
                    self.together[label.index()] = together;
                    for (index, param) in node.results().enumerate() {
                        let uniform = |&jump: &NodeId| self.is_uniform(graph[jump].passed()[index]);
                        if !(together && jumps.iter().all(uniform)) {
                            self.shapes[param.index()] = Shape::Varying;
                        }
                    }
                }
                Op::Loop(end) => {
                    // Lanes that left in an earlier iteration may wait there.
                    waiting.push(entry(end));
                    for (param, &first) in node.results().zip(&node.args) {
                        self.widen(
                            param,
                            if pass < PASSES {
                                self.shape(first)
                            } else {
                                Shape::Varying
                            },
                        );
                    }
                }
                Op::Repeat(end) => {
                    for (param, &next) in graph.header(end).results().zip(&node.args) {
                        changed |= self.uses(param) > 0 && self.widen(param, self.shape(next));
                    }
                }
                _ => {
                    let shape = self.shape_of(graph, node);
                    node.results()
                        .for_each(|word| self.shapes[word.index()] = shape);
                }
            }
        }
        changed
    }

    /// Makes a loop variable's shape cover another. Returns whether it changed.
    fn widen(&mut self, param: Word, other: Shape) -> bool {
        let old = self.shape(param);
        let new = match (old, other) {
            _ if old == other => old,
            // A variable starts as uniform only because nothing is known yet. Where it truly is,
            // the next pass meets both shapes again.
            (Shape::Uniform, _) => other,
            (Shape::Step(0), Shape::Uniform) => old,
            _ => Shape::Varying,
        };
        self.shapes[param.index()] = new;
        new != old
    }

    fn shape_of(&self, graph: &Graph, node: &Node) -> Shape {
        let step = |at: usize| match self.shape(node.args[at]) {
            Shape::Uniform => Some(0),
            Shape::Step(step) => Some(step),
            Shape::Varying => None,
        };
        let flat = || {
            (0..node.args.len())
                .all(|at| step(at) == Some(0))
                .then_some(0)
        };
        let known = || graph.constant(node.args[1]);
        let run = graph.lockstep.run();
        // These start each run at a multiple of its length.
        let counts_lanes = || {
            let input = graph[node.args[0]].op;
            matches!(
                input,
                Op::Input(Input::Lane | Input::LaneInGroup, Shape::Step(1))
            )
        };
        let step = || match node.op {
            Op::Alu(Alu::IAdd) => Some(step(0)?.wrapping_add(step(1)?)),
            Op::Alu(Alu::ISub) => Some(step(0)?.wrapping_sub(step(1)?)),
            Op::Alu(Alu::IMul) => flat().or_else(|| Some(step(0)?.wrapping_mul(known()?))),
            Op::Alu(Alu::Shl) => flat().or_else(|| Some(step(0)?.wrapping_shl(known()?))),
            Op::Alu(Alu::And)
                if counts_lanes() && known().is_some_and(|it| !it & (run - 1) == 0) =>
            {
                Some(1)
            }
            Op::Alu(Alu::Shr)
                if counts_lanes() && known().is_some_and(|it| it % 32 >= run.ilog2()) =>
            {
                Some(0)
            }
            Op::Alu(_) | Op::Wide(_) | Op::Measure(_) => flat(),
            Op::Load(access) if access.bytes == 4 => self.varying_part(node).and(flat()),
            Op::Across(Across::First | Across::Ballot(_) | Across::Scan(_, Span::All), size) => {
                (u32::from(size) >= run).then_some(0)
            }
            Op::Across(Across::Shuffle, size) if graph.lockstep == Lockstep::Block => {
                step(1).filter(|&it| it == 0 && u32::from(size) >= run)
            }
            _ => None,
        };
        match node.op {
            Op::Input(_, shape) => shape,
            Op::Constant(_) | Op::Alu(_) | Op::Wide(_) | Op::Measure(_) | Op::Load(_)
                if node.args.iter().all(|&arg| self.is_uniform(arg)) =>
            {
                Shape::Uniform
            }
            _ => graph
                .lockstep
                .sharpen(step().map_or(Shape::Varying, Shape::Step)),
        }
    }
}

fn must_run(op: Op) -> bool {
    match op {
        Op::Store(_) | Op::Atomic(..) | Op::Fence | Op::Barrier | Op::Texel(Texel::Write) => true,
        Op::Jump { .. } | Op::Label(_) | Op::Loop(_) | Op::Repeat(_) | Op::Probe(_) => true,
        Op::Constant(_) | Op::Input(..) | Op::Alu(_) | Op::Wide(_) | Op::Shadowing(_) => false,
        Op::Measure(_) | Op::Load(_) | Op::Across(..) | Op::Texel(_) => false,
    }
}

/// Counts the uses that lead to an effect. An argument of a jump counts only if its label's does.
fn count_uses(graph: &Graph) -> Vec<u32> {
    let (mut uses, mut pending) = (vec![0; graph.word_count()], Vec::new());
    let mut reached = vec![false; graph.nodes.len()];
    for &id in graph.order.iter().filter(|&&id| must_run(graph[id].op)) {
        let node = &graph[id];
        reached[id.index()] = true;
        pending.extend_from_slice(match node.op {
            Op::Jump { .. } | Op::Loop(_) | Op::Repeat(_) => {
                &node.args[..node.args.len() - node.passed().len()]
            }
            _ => &node.args,
        });
    }
    while let Some(word) = pending.pop() {
        uses[word.index()] += 1;
        if uses[word.index()] > 1 {
            continue;
        }
        let (id, node) = (graph.definition(word), &graph[word]);
        let passed = |edge: &NodeId| graph[*edge].passed()[word.index() - node.result().index()];
        match node.op {
            Op::Label(label) => pending.extend(graph[label].jumps.iter().map(passed)),
            Op::Loop(end) => pending.extend([id].iter().chain(&graph[end].repeat).map(passed)),
            _ if std::mem::replace(&mut reached[id.index()], true) => {}
            _ => pending.extend_from_slice(&node.args),
        }
    }
    uses
}

/// The needed words that a `Jump`, `Loop` or `Repeat` sets, each with its new value.
pub(crate) fn moves(graph: &Graph, analysis: &Analysis, edge: &Node) -> Vec<(Word, Word)> {
    let receiver = match edge.op {
        Op::Jump { label, .. } => graph[label].node,
        Op::Loop(end) | Op::Repeat(end) => graph[end].header,
        _ => None,
    };
    let params = receiver.into_iter().flat_map(|node| graph[node].results());
    let pairs = params.zip(edge.passed().iter().copied());
    pairs
        .filter(|&(param, _)| analysis.uses(param) > 0)
        .collect()
}
