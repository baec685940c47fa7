//! Finds the words that can ever be undefined or not finite, so that no other needs a shadow.

use crate::alu::Alu;
use crate::graph::{Across, Graph, Label, Node, Op, Shadowing, Update, Word};
use crate::machine::regions;

/// After this many passes over the graph, every word is taken to need every shadow.
const PASSES: usize = 24;

/// The shadows that a word needs.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Needs {
    pub(super) origin: bool,
    /// It can be undefined in only some of its bits.
    pub(super) bits: bool,
    pub(super) blame: bool,
}

impl Needs {
    fn or(self, other: Self) -> Self {
        Self {
            origin: self.origin | other.origin,
            bits: self.bits | other.bits,
            blame: self.blame | other.blame,
        }
    }
}

pub(super) struct Reach {
    words: Vec<Needs>,
    /// What is in private memory, and in workgroup memory.
    pub(super) memories: [Needs; 2],
    has_grown: bool,
}

/// Which of the memories with shadows an access is to.
pub(super) fn memory_of(graph: &Graph, access: &Node) -> Option<usize> {
    let region = graph.constant(access.args[0])?;
    [regions::PRIVATE, regions::WORKGROUP]
        .iter()
        .position(|&it| it == region)
}

impl Reach {
    pub(super) fn of(graph: &Graph, has_blame: bool) -> Self {
        // Workgroup memory starts unset.
        let unset = Needs {
            origin: true,
            ..Needs::default()
        };
        let mut reach = Self {
            words: vec![Needs::default(); graph.word_count()],
            memories: [Needs::default(), unset],
            has_grown: false,
        };
        for _ in 0..PASSES {
            graph
                .order
                .iter()
                .for_each(|&it| reach.visit(graph, &graph[it]));
            if !std::mem::take(&mut reach.has_grown) {
                return reach;
            }
        }
        let all = Needs {
            bits: true,
            blame: has_blame,
            ..unset
        };
        reach.words.fill(all);
        reach.memories.fill(all);
        reach
    }

    pub(super) fn needs(&self, word: Word) -> Needs {
        self.words[word.index()]
    }

    fn add(&mut self, word: Word, needs: Needs) {
        let old = self.needs(word);
        self.words[word.index()] = old.or(needs);
        self.has_grown |= old != old.or(needs);
    }

    fn add_to_memory(&mut self, memory: usize, needs: Needs) {
        let old = self.memories[memory];
        self.memories[memory] = old.or(needs);
        self.has_grown |= old != old.or(needs);
    }

    fn of_all(&self, words: &[Word]) -> Needs {
        (words.iter()).fold(Needs::default(), |all, &it| all.or(self.needs(it)))
    }

    fn pass(&mut self, receivers: impl Iterator<Item = Word>, edge: &Node) {
        for (receiver, &arg) in receivers.zip(edge.passed()) {
            self.add(receiver, self.needs(arg));
        }
    }

    fn visit(&mut self, graph: &Graph, node: &Node) {
        let all = self.of_all(&node.args);
        let (whole, partial) = (
            Needs { bits: false, ..all },
            Needs {
                bits: all.origin,
                ..all
            },
        );
        let needs = match node.op {
            Op::Jump { label, .. } if label != Label::END => {
                return self.pass(graph.params(label), node);
            }
            Op::Loop(end) | Op::Repeat(end) => return self.pass(graph.header(end).results(), node),
            Op::Load(access) | Op::Store(access) | Op::Atomic(access, _) => {
                let Some(memory) = memory_of(graph, node) else {
                    return;
                };
                let mut stored = self.of_all(&node.args[3..]);
                stored.bits |= access.bytes < 4
                    || matches!(node.op, Op::Atomic(_, Update::Combine(Alu::And | Alu::Or)));
                self.add_to_memory(memory, stored);
                self.memories[memory]
            }
            Op::Shadowing(Shadowing::Spoil) => Needs {
                origin: true,
                ..self.needs(node.args[0])
            },
            Op::Shadowing(Shadowing::Blame) => Needs {
                blame: true,
                ..self.needs(node.args[0])
            },
            Op::Shadowing(Shadowing::WhyUndefined | Shadowing::WhyNotFinite) => return,
            Op::Alu(Alu::And | Alu::Or | Alu::Shl | Alu::Shr | Alu::Sar)
            | Op::Wide(Alu::Shl | Alu::Shr | Alu::Sar)
            | Op::Across(Across::Ballot(_) | Across::Scan(Alu::And | Alu::Or, _), _) => partial,
            Op::Alu(Alu::Xor | Alu::Select | Alu::IAdd | Alu::ISub)
            | Op::Across(Across::Shuffle, _) => all,
            _ => whole,
        };
        node.results().for_each(|it| self.add(it, needs));
    }
}
