//! Chooses a kernel for each node, and lets it take in the nodes that are cheaper to compute than to keep.

use smallvec::SmallVec;

use crate::alu::{Alu, narrow};
use crate::graph::{Across, Analysis, Graph, Level, Node, NodeId, Op, Word, moves};
use crate::machine::address::Form;
use crate::machine::arithmetic::{self, Pattern};
use crate::machine::patterns::{self, Rule};
use crate::machine::{
    Build, Kernel, Variants, across, atomics, control, images, memory, probe, scans, wide,
};

/// A word that a kernel reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Arg {
    pub(super) word: Word,
    /// The kernel wants it in a varying register, even if it is uniform.
    pub(super) varying: bool,
}

/// A node that runs. For a jump, the kernel and arguments are those of its condition.
pub(super) struct Choice {
    pub(super) node: NodeId,
    pub(super) kernel: Option<Kernel>,
    pub(super) args: SmallVec<[Arg; 4]>,
}

pub(super) fn choose(graph: &Graph, analysis: &Analysis, build: Build) -> Vec<Choice> {
    let mut selector = Selector {
        graph,
        analysis,
        build,
        is_read: vec![false; graph.word_count()],
    };
    // Backwards, so that a node is offered to its reader before it gets a kernel of its own.
    let order = analysis.order.iter().rev();
    let mut choices: Vec<_> = order.filter_map(|&node| selector.choose(node)).collect();
    choices.reverse();
    choices
}

struct Selector<'a> {
    graph: &'a Graph,
    analysis: &'a Analysis,
    build: Build,
    /// The words that the kernels chosen so far want in a register.
    is_read: Vec<bool>,
}

/// A match in progress.
#[derive(Clone, Copy)]
struct Attempt {
    args: [Option<Arg>; 6],
    level: Level,
    /// Whether a uniform word may stand for a varying one, at the price of a copy.
    may_spread: bool,
}

type Chosen = (Kernel, SmallVec<[Arg; 4]>);

/// Marks as wanted in varying registers the arguments in `range`.
fn args_of(node: &Node, range: std::ops::Range<usize>) -> SmallVec<[Arg; 4]> {
    let arg = |(at, &word)| Arg {
        word,
        varying: range.contains(&at),
    };
    node.args.iter().enumerate().map(arg).collect()
}

/// The form of an address that is not uniform.
pub(super) fn form(analysis: &Analysis, access: &Node) -> Form {
    match analysis.varying_part(access) {
        Some(_) => Form::OnePart,
        None => Form::Any,
    }
}

impl Selector<'_> {
    fn choose(&mut self, id: NodeId) -> Option<Choice> {
        let (node, analysis) = (&self.graph[id], self.analysis);
        let plain = |run| (Kernel::plain(run), args_of(node, 0..0));
        let vector = |variants: Variants, range| (variants.built(self.build), args_of(node, range));
        let uniform = |count: usize| node.args[..count].iter().all(|&it| analysis.is_uniform(it));
        let chosen: Option<Chosen> = match node.op {
            Op::Constant(_) | Op::Input(..) | Op::Barrier => return None,
            Op::Alu(_) if !self.is_read[node.result().index()] => return None,
            Op::Label(_) | Op::Loop(_) | Op::Repeat(_) | Op::Jump { when: None, .. } => None,
            Op::Jump { .. } => Some(self.condition(node)),
            Op::Alu(alu) if uniform(node.args.len()) => {
                let any = Kernel::plain(arithmetic::any_uniform);
                Some((patterns::uniform(alu).unwrap_or(any), args_of(node, 0..0)))
            }
            Op::Wide(_) | Op::Measure(_) if uniform(node.args.len()) => {
                Some(plain(arithmetic::any_uniform))
            }
            Op::Alu(alu) => (self.first_fit(patterns::maps(alu), node))
                .or_else(|| Some(plain(arithmetic::any_varying))),
            Op::Wide(alu) => Some(match wide::kernel(alu) {
                Some(variants) => vector(variants, 0..0),
                None => plain(arithmetic::any_varying),
            }),
            Op::Measure(_) => Some(plain(arithmetic::any_varying)),
            Op::Load(_) if uniform(3) => Some(plain(memory::load_uniform)),
            Op::Load(access) => {
                let kernel = memory::load_kernel(form(analysis, node), access.bytes);
                Some((kernel.built(self.build), self.load_args(node)))
            }
            Op::Store(_) if uniform(3) => Some(plain(memory::store_uniform)),
            Op::Store(access) => Some(vector(
                memory::store_kernel(form(analysis, node), access.bytes),
                0..0,
            )),
            Op::Atomic(access, _) => {
                let form = (!uniform(3)).then(|| form(analysis, node));
                Some((
                    atomics::kernel(form, access.bytes, self.build),
                    args_of(node, 3..7),
                ))
            }
            Op::Texel(texel) => Some((images::kernel(texel, self.build), args_of(node, 0..0))),
            Op::Fence => Some(plain(memory::fence)),
            Op::Probe(_) => Some(vector(Variants::of::<probe::Probe>(), 0..0)),
            Op::Shadowing(_) => unreachable!("shadows have become arithmetic"),
            Op::Across(Across::Scan(alu, _), size) => {
                let words = node.args.len() / 2;
                Some(vector(scans::kernel(alu, words == 2, size), 0..words))
            }
            Op::Across(across, size) => Some((
                across::kernel(across, size, self.build),
                args_of(node, 0..2),
            )),
        };
        let (kernel, args) = chosen.unzip();
        let args = args.unwrap_or_default();
        let passed = moves(self.graph, analysis, node).into_iter().map(|it| it.1);
        for word in args.iter().map(|arg| arg.word).chain(passed) {
            self.is_read[word.index()] = true;
        }
        Some(Choice {
            node: id,
            kernel,
            args,
        })
    }

    /// A uniform addend of the varying part becomes a fourth argument.
    fn load_args(&self, load: &Node) -> SmallVec<[Arg; 4]> {
        let mut args = args_of(load, 0..0);
        if form(self.analysis, load) != Form::OnePart {
            return args;
        }
        let at = if self.analysis.is_uniform(load.args[1]) {
            2
        } else {
            1
        };
        let sum = &self.graph[load.args[at]];
        if let (Op::Alu(Alu::IAdd), &[a, b]) = (sum.op, &sum.args[..])
            && sum.level == load.level
            && let Some([varying, addend]) = [[a, b], [b, a]]
                .into_iter()
                .find(|it| self.analysis.is_uniform(it[1]))
        {
            args[at].word = varying;
            args.push(Arg {
                word: addend,
                varying: false,
            });
        }
        args
    }

    fn condition(&self, jump: &Node) -> Chosen {
        let word = jump.args[0];
        let test = &self.graph[word];
        let uniform = self.analysis.is_uniform(word);
        if let Op::Alu(alu) = test.op
            && self.can_absorb(word, jump.level)
        {
            let fused = if uniform {
                patterns::uniform_branch(alu).map(|kernel| (kernel, args_of(test, 0..0)))
            } else {
                self.first_fit(patterns::splits(alu), test)
            };
            if let Some(fused) = fused {
                return fused;
            }
        }
        let varying = !uniform;
        let kernel = if uniform {
            Kernel::plain(control::branch::<narrow::And>)
        } else {
            patterns::SPLIT.built(self.build)
        };
        (
            kernel,
            SmallVec::from_elem(Arg { word, varying }, 1 + usize::from(uniform)),
        )
    }

    /// Moving a node into its only reader is free, unless that is in a loop that the node is not in.
    /// So is repeating a quick one that loads a single register, since its reader loads no more.
    fn can_absorb(&self, word: Word, level: Level) -> bool {
        let node = &self.graph[word];
        let can_repeat = || match (node.op, &node.args[..]) {
            (Op::Alu(Alu::FMul | Alu::FAdd | Alu::FSub | Alu::IAdd), &[a, b]) => {
                let is_leaf =
                    |it: Word| self.analysis.uses(it) > 1 || !self.is_arithmetic(it, level);
                match [a, b].map(|it| self.analysis.is_uniform(it)) {
                    [true, false] => is_leaf(b),
                    [false, true] => is_leaf(a),
                    _ => a == b,
                }
            }
            _ => false,
        };
        node.level == level && (self.analysis.uses(word) == 1 || can_repeat())
    }

    fn is_arithmetic(&self, word: Word, level: Level) -> bool {
        matches!(self.graph[word].op, Op::Alu(_)) && self.graph[word].level == level
    }

    fn first_fit(&self, rules: &[&Rule], node: &Node) -> Option<Chosen> {
        let (variants, attempt) = [false, true].into_iter().find_map(|may_spread| {
            let start = Attempt {
                args: [None; 6],
                level: node.level,
                may_spread,
            };
            let fit = |rule: &&Rule| Some((rule.1, self.fit_node(rule.0, node, start)?));
            rules.iter().find_map(fit)
        })?;
        Some((
            variants.built(self.build),
            attempt.args.into_iter().flatten().collect(),
        ))
    }

    fn fit_node(&self, pattern: &Pattern, node: &Node, attempt: Attempt) -> Option<Attempt> {
        let &Pattern::Node(alu, operands) = pattern else {
            return None;
        };
        let fit_all = |args: &[Word]| {
            let mut pairs = operands.iter().zip(args);
            pairs.try_fold(attempt, |attempt, (operand, &arg)| {
                self.fit(operand, arg, attempt)
            })
        };
        let swapped = || Alu::commutes(alu).then(|| fit_all(&[node.args[1], node.args[0]]))?;
        (node.op == Op::Alu(alu)).then(|| fit_all(&node.args).or_else(swapped))?
    }

    fn fit(&self, pattern: &Pattern, word: Word, mut attempt: Attempt) -> Option<Attempt> {
        let uniform = self.analysis.is_uniform(word);
        let (at, varying) = match *pattern {
            Pattern::Varying(at) if !uniform || attempt.may_spread => (at, true),
            Pattern::Uniform(at) if uniform => (at, false),
            Pattern::Node(..)
                if !uniform && !attempt.may_spread && self.can_absorb(word, attempt.level) =>
            {
                return self.fit_node(pattern, &self.graph[word], attempt);
            }
            _ => return None,
        };
        let arg = Arg { word, varying };
        (*attempt.args[at].get_or_insert(arg) == arg).then_some(attempt)
    }
}
