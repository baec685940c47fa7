//! How long each word needs its register, by place in the list of chosen nodes.
//!
//! Lanes that wait at a label have their words in registers too. Those words are read after the
//! label, so a span of the list covers them, and no more exact liveness is needed or would be safe.

use super::select::Choice;
use crate::graph::{Analysis, Graph, Level, Op, Word, moves};

pub(super) struct Lifetimes {
    /// The last place that needs each word.
    ends: Vec<u32>,
    /// For a word that is computed straight into a loop variable's register: that variable.
    homes: Vec<Option<Word>>,
}

impl Lifetimes {
    pub(super) fn of(graph: &Graph, analysis: &Analysis, choices: &[Choice]) -> Self {
        let mut labels = vec![u32::MAX; graph.labels.len()];
        let mut starts = vec![0; graph.word_count()];
        for (place, choice) in (0..).zip(choices) {
            let node = &graph[choice.node];
            node.results().for_each(|word| starts[word.index()] = place);
            if let Op::Label(label) = node.op {
                labels[label.index()] = place;
            }
        }

        // The end of each open level. A word from outside a loop lasts through the whole of it.
        let mut open = vec![u32::MAX; Level::BATCH.0 as usize + 1];
        let (mut ends, mut homes) = (starts.clone(), vec![None; graph.word_count()]);
        for (place, choice) in (0..).zip(choices) {
            let node = &graph[choice.node];
            let level = node.level.0 - u32::from(matches!(node.op, Op::Loop(_)));
            let moves = moves(graph, analysis, node);
            let args = choice.args.iter().map(|arg| arg.word);
            for word in args.chain(moves.iter().map(|&(_, value)| value)) {
                let own = graph[word].level.0;
                let end = match graph[word].op {
                    Op::Input(..) => u32::MAX,
                    _ if own < level => open[own as usize + 1],
                    _ => place,
                };
                ends[word.index()] = ends[word.index()].max(end);
            }
            match node.op {
                Op::Loop(end) => open.push(labels[end.index()]),
                Op::Label(label) if graph[label].header.is_some() => drop(open.pop()),
                Op::Repeat(_) => {
                    for &(param, next) in &moves {
                        let computed =
                            matches!(graph[next].op, Op::Alu(_) | Op::Wide(_) | Op::Load(_));
                        if computed
                            && graph[next].level == node.level
                            && analysis.is_uniform(next) == analysis.is_uniform(param)
                            && ends[param.index()] <= starts[next.index()]
                        {
                            homes[next.index()].get_or_insert(param);
                        }
                    }
                }
                _ => {}
            }
        }
        for choice in choices {
            if let Op::Loop(end) = graph[choice.node].op {
                for param in graph[choice.node].results() {
                    ends[param.index()] = labels[end.index()];
                }
            }
        }
        Self { ends, homes }
    }

    pub(super) fn end(&self, word: Word) -> u32 {
        self.ends[word.index()]
    }

    pub(super) fn home(&self, word: Word) -> Option<Word> {
        self.homes[word.index()]
    }
}
