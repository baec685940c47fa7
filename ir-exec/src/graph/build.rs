//! Builds a graph. A pure node is folded, shared with an equal one, and lifted out of every loop
//! that it does not depend on, all as it is made.

use std::cell::RefCell;

use ir_core::hash::FastMap;
use smallvec::SmallVec;

use super::{Graph, Input, Label, LabelData, Level, Lockstep, Node, NodeId, Op, Shape, Word};
use crate::alu::Alu;

/// What is known of a word while the graph is being built.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    /// It is no larger than this.
    pub(super) most: u32,
    /// It is sure to differ between lanes. The whole truth has to wait until the loops are closed.
    pub(super) varies: bool,
}

/// The nodes so far of a loop that is still open.
#[derive(Default)]
struct OpenLevel {
    order: Vec<NodeId>,
    /// The pure nodes that every lane which gets here has run.
    shared: Vec<NodeId>,
}

pub(super) struct State {
    pub(super) graph: Graph,
    pub(super) facts: Vec<Facts>,
    levels: Vec<OpenLevel>,
    known: FastMap<(Op, SmallVec<[Word; 4]>), NodeId>,
    reachable: bool,
}

/// Its methods take `&self`, so that calls can nest as the formulas that they build do.
pub(crate) struct Builder(pub(super) RefCell<State>);

impl State {
    fn level(&self) -> Level {
        Level(self.levels.len() as u32 - 1)
    }

    fn push(&mut self, op: Op, args: &[Word], results: usize, level: Level) -> NodeId {
        let id = NodeId(self.graph.nodes.len() as u32);
        let first = self.graph.word_count();
        let varies = matches!(op, Op::Atomic(..) | Op::Across(..) | Op::Texel(_))
            || args.iter().any(|arg| self.facts[arg.index()].varies);
        let most = u32::MAX;
        self.facts.resize(first + results, Facts { most, varies });
        self.graph.definitions.resize(first + results, id);
        self.graph.nodes.push(Node {
            op,
            args: SmallVec::from_slice(args),
            level,
            results: first as u32..(first + results) as u32,
        });
        self.levels[level.0 as usize].order.push(id);
        id
    }

    fn here(&mut self, op: Op, args: &[Word], results: usize) -> NodeId {
        self.push(op, args, results, self.level())
    }

    pub(super) fn pure(&mut self, op: Op, args: &[Word], results: usize) -> NodeId {
        let levels = args.iter().map(|&arg| self.graph[arg].level);
        let level = levels.max().unwrap_or(Level::SETUP);
        let key = (op, SmallVec::from_slice(args));
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let id = self.push(op, args, results, level);
        self.known.insert(key, id);
        self.levels[level.0 as usize].shared.push(id);
        id
    }

    pub(super) fn constant(&mut self, bits: u32) -> Word {
        let node = self.pure(Op::Constant(bits), &[], 1);
        let word = self.graph[node].result();
        self.facts[word.index()].most = bits;
        word
    }

    /// Stops sharing the nodes of the innermost level that were made after `since`.
    fn forget(&mut self, since: NodeId) {
        let shared = &mut self.levels.last_mut().expect("a level is open").shared;
        while let Some(id) = shared.pop_if(|id| *id > since) {
            let node = &self.graph[id];
            self.known.remove(&(node.op, node.args.clone()));
        }
    }

    /// Takes from the jumps each argument that is the same on all, and returns those.
    fn settle_arguments(&mut self, jumps: &[NodeId], level: Level) -> Vec<Option<Word>> {
        let graph = &mut self.graph;
        let first = graph[jumps[0]].passed().iter().enumerate();
        let settled: Vec<_> = first
            .map(|(index, &arg)| {
                let same = jumps.iter().all(|&jump| graph[jump].passed()[index] == arg);
                (same && graph[arg].level <= level).then_some(arg)
            })
            .collect();
        for jump in jumps {
            let args = &mut graph.nodes[jump.index()].args;
            let conditions = args.len() - settled.len();
            let kept = settled.iter().map(Option::is_none);
            let mut keep = std::iter::repeat_n(true, conditions).chain(kept);
            args.retain(|_| keep.next() == Some(true));
        }
        settled
    }

    fn place(&mut self, label: Label) -> Option<Vec<Word>> {
        let mut data = self.graph[label].clone();
        self.reachable = !data.jumps.is_empty();
        let settled = (self.reachable).then(|| self.settle_arguments(&data.jumps, data.level));
        let count = settled.iter().flatten().filter(|it| it.is_none()).count();

        // Lanes fall into a label by themselves, so a bare jump just before it does nothing.
        let order = &mut self.levels.last_mut().expect("a level is open").order;
        let bare = |&last: &NodeId| data.header.is_none() && self.graph[last].args.is_empty();
        if data.jumps.last().is_some_and(bare) && order.last() == data.jumps.last() {
            order.pop();
            data.jumps.pop();
        }
        if let Some(&first) = data.jumps.first() {
            self.forget(first);
        }
        if !data.jumps.is_empty() || data.header.is_some() {
            let node = self.here(Op::Label(label), &[], count);
            data.node = Some(node);
            let varies = |word: &Word| self.facts[word.index()].varies;
            let jumps = data.jumps.iter().map(|&jump| &self.graph[jump]);
            let facts: Vec<_> = (0..count)
                .map(|index| {
                    let args = jumps.clone().map(|jump| jump.passed()[index]);
                    let most = args.clone().map(|arg| self.facts[arg.index()].most).max();
                    let (most, varies) = (most.unwrap_or(0), args.clone().any(|it| varies(&it)));
                    Facts { most, varies }
                })
                .collect();
            let first = self.graph[node].result().index();
            self.facts[first..].copy_from_slice(&facts);
        }
        self.graph.labels[label.index()] = data;
        let mut params = self.graph.params(label);
        let value = |settled: Option<Word>| settled.or_else(|| params.next());
        settled?.into_iter().map(value).collect()
    }
}

impl Builder {
    pub(crate) fn new(lockstep: Lockstep) -> Self {
        let builder = Self(RefCell::new(State {
            graph: Graph {
                lockstep,
                ..Graph::default()
            },
            facts: Vec::new(),
            levels: vec![OpenLevel::default(), OpenLevel::default()],
            known: FastMap::default(),
            reachable: true,
        }));
        assert_eq!(builder.label(), Label::END);
        builder
    }

    /// A builder for another form of a graph. It has the same labels, none of them placed yet.
    pub(super) fn with_labels_of(graph: &Graph) -> Self {
        let builder = Self::new(graph.lockstep);
        let unplaced = graph.labels.iter().map(|it| LabelData::at(it.level));
        builder.0.borrow_mut().graph.labels = unplaced.collect();
        builder
    }

    pub(crate) fn finish(self) -> Graph {
        let State {
            mut graph, levels, ..
        } = self.0.into_inner();
        graph.order = levels.into_iter().flat_map(|level| level.order).collect();
        graph
    }

    pub(crate) fn lockstep(&self) -> Lockstep {
        self.0.borrow().graph.lockstep
    }

    pub(crate) fn node_count(&self) -> usize {
        self.0.borrow().graph.nodes.len()
    }

    /// Whether any lane can get here. Nothing but labels may be added where none can.
    pub(crate) fn is_reachable(&self) -> bool {
        self.0.borrow().reachable
    }

    pub(crate) fn constant(&self, bits: u32) -> Word {
        self.0.borrow_mut().constant(bits)
    }

    pub(crate) fn as_constant(&self, word: Word) -> Option<u32> {
        self.0.borrow().graph.constant(word)
    }

    /// Whether the word is known by now to differ between lanes.
    pub(crate) fn varies(&self, word: Word) -> bool {
        self.0.borrow().facts[word.index()].varies
    }

    /// Whether the word is the same for every invocation of a run.
    pub(crate) fn is_fixed(&self, word: Word) -> bool {
        self.0.borrow().graph[word].level == Level::SETUP && !self.varies(word)
    }

    /// A word that is supplied at `level`, has this shape and is no larger than `most`.
    pub(crate) fn input(&self, input: Input, level: Level, shape: Shape, most: u32) -> Word {
        let state = &mut *self.0.borrow_mut();
        if most == 0 {
            return state.constant(0);
        }
        let lockstep = state.graph.lockstep;
        // Blocks that run apart share one setup.
        let is_late = lockstep == Lockstep::Block && !input.is_fixed_for_run();
        let level = if is_late { Level::BATCH } else { level };
        let shape = lockstep.sharpen(shape);
        // Inputs are filled before their level runs, so every lane has them wherever they stand.
        let key = (Op::Input(input, shape), SmallVec::new());
        let node = state.known.get(&key).copied();
        let node = node.unwrap_or_else(|| state.push(key.0, &[], 1, Level::SETUP));
        state.known.insert(key, node);
        state.graph.nodes[node.index()].level = level;
        let (word, varies) = (state.graph[node].result(), shape != Shape::Uniform);
        state.facts[word.index()] = Facts { most, varies };
        state.graph.input_bounds.insert(word, most);
        word
    }

    pub(crate) fn alu(&self, alu: Alu, args: &[Word]) -> Word {
        self.0.borrow_mut().alu(alu, args)
    }

    /// An operation on pairs of words.
    pub(crate) fn wide(&self, alu: Alu, args: &[Word]) -> [Word; 2] {
        self.0.borrow_mut().wide(alu, args)
    }

    /// A node of one result that depends on its arguments alone.
    pub(crate) fn pure(&self, op: Op, args: &[Word]) -> Word {
        let state = &mut *self.0.borrow_mut();
        let node = state.pure(op, args, 1);
        state.graph[node].result()
    }

    /// A node that must run just here.
    pub(crate) fn effect(&self, op: Op, args: &[Word], results: usize) -> SmallVec<[Word; 2]> {
        let state = &mut *self.0.borrow_mut();
        let node = state.here(op, args, results);
        state.graph[node].results().collect()
    }

    /// A new label, to be placed later in the current loop.
    pub(crate) fn label(&self) -> Label {
        let state = &mut *self.0.borrow_mut();
        let level = state.level();
        state.graph.labels.push(LabelData::at(level));
        Label(state.graph.labels.len() as u32 - 1)
    }

    /// Sends lanes to a label: all, or those whose condition has the given value.
    pub(crate) fn jump(&self, label: Label, condition: Option<(Word, bool)>, args: &[Word]) {
        let state = &mut *self.0.borrow_mut();
        let mut condition = condition.map(|(word, when)| state.without_not(word, when));
        if let Some((word, when)) = condition
            && let Some(bits) = state.graph.constant(word)
        {
            if (bits != 0) != when {
                return;
            }
            condition = None;
        }
        if state.reachable {
            let (word, when) = condition.unzip();
            let args = Vec::from_iter(word.into_iter().chain(args.iter().copied()));
            let node = state.here(Op::Jump { label, when }, &args, 0);
            state.graph.labels[label.index()].jumps.push(node);
            state.reachable = when.is_some();
        }
    }

    /// Places a label, after an unconditional jump. Returns the values that its jumps pass, or
    /// `None` if it has no jump.
    pub(crate) fn place(&self, label: Label) -> Option<Vec<Word>> {
        let state = &mut *self.0.borrow_mut();
        debug_assert!(!state.reachable);
        if let Some(header) = state.graph[label].header {
            state.forget(header);
            let inner = state.levels.pop().expect("the loop is open").order;
            let outer = state.levels.last_mut().expect("the batch is open");
            outer.order.extend(inner);
        }
        state.place(label)
    }

    /// Starts a loop that placing `end` closes, and returns its variables.
    pub(crate) fn open_loop(&self, end: Label, first_values: &[Word]) -> Vec<Word> {
        let state = &mut *self.0.borrow_mut();
        state.levels.push(OpenLevel::default());
        let node = state.here(Op::Loop(end), first_values, first_values.len());
        state.graph.labels[end.index()].header = Some(node);
        for (param, first) in state.graph[node].results().zip(first_values) {
            state.facts[param.index()].varies = state.facts[first.index()].varies;
        }
        state.graph[node].results().collect()
    }

    /// Starts the innermost loop's next iteration.
    pub(crate) fn repeat(&self, end: Label, next_values: &[Word]) {
        let state = &mut *self.0.borrow_mut();
        if std::mem::take(&mut state.reachable) {
            let node = state.here(Op::Repeat(end), next_values, 0);
            state.graph.labels[end.index()].repeat = Some(node);
        }
    }
}
