//! Builds a graph again, with words beside each word that say what is wrong with it.
//!
//! An undefined value is no fault until something depends on it. So a word's *shadow* follows it
//! through arithmetic, labels and the shader's own memory, and probes ask for it where it matters.
//! Shadows are ordinary words, which fold, vanish if unused, and run in the same vector kernels.

mod memory;
mod reach;

use smallvec::SmallVec;

pub(crate) use self::memory::Planes;
use self::reach::{Needs, Reach};
use super::{Across, Builder, Graph, Label, Level, Node, Op, Shadowing, Span, Word};
use crate::admission::within_operations;
use crate::alu::Alu::{self, *};
use crate::error::Result;

/// A word of the new graph, with its shadow.
#[derive(Clone, Copy)]
struct Shadowed {
    value: Word,
    /// Why it is undefined. It is zero just if no bit is.
    origin: Word,
    /// The bits that are undefined, or `None` if that is all or none of them.
    bits: Option<Word>,
    /// Why it is not finite, if it is a float that is not.
    blame: Word,
}

struct Rebuilder<'a> {
    old: &'a Graph,
    b: Builder,
    reach: Reach,
    planes: Planes,
    zero: Word,
    /// By word of the old graph.
    words: Vec<Shadowed>,
}

/// The same graph with no [`Op::Shadowing`], and with no probe whose condition never holds.
pub(crate) fn with_shadows(old: &Graph, planes: Planes) -> Result<Graph> {
    let b = Builder::with_labels_of(old);
    let zero = b.constant(0);
    let mut new = Rebuilder {
        old,
        b,
        reach: Reach::of(old, planes.has_blame),
        planes,
        zero,
        words: Vec::new(),
    };
    new.words = vec![new.sound(zero); old.word_count()];
    for node in old.order.iter().map(|&id| &old[id]) {
        if let Op::Label(label) = node.op {
            new.place(label, node);
        } else if new.b.is_reachable() {
            new.rebuild(node);
        }
        within_operations(new.b.node_count() as u64)?;
    }
    Ok(new.b.finish())
}

impl Rebuilder<'_> {
    fn sound(&self, value: Word) -> Shadowed {
        Shadowed {
            value,
            origin: self.zero,
            bits: None,
            blame: self.zero,
        }
    }

    fn is_set(&self, word: Word) -> Word {
        self.b.alu(Ne, &[word, self.zero])
    }

    /// `word` where `gate` is not zero, and else zero.
    fn gated(&self, gate: Word, word: Word) -> Word {
        self.b.alu(Select, &[self.is_set(gate), word, self.zero])
    }

    fn bits(&self, word: Shadowed) -> Word {
        word.bits.unwrap_or_else(|| self.is_set(word.origin))
    }

    /// One of these that is not zero, if any is.
    fn any(&self, words: impl IntoIterator<Item = Word>) -> Word {
        let mut all = SmallVec::<[Word; 4]>::new();
        for word in words {
            if word != self.zero && !all.contains(&word) {
                all.push(word);
            }
        }
        let greater = |a, b| self.b.alu(UMax, &[a, b]);
        all.into_iter().reduce(greater).unwrap_or(self.zero)
    }

    /// A result that is wholly undefined if any bit of an argument is.
    fn mixed(&self, value: Word, args: &[Shadowed]) -> Shadowed {
        Shadowed {
            origin: self.any(args.iter().map(|it| it.origin)),
            blame: self.any(args.iter().map(|it| it.blame)),
            ..self.sound(value)
        }
    }

    fn with_bits(&self, word: Shadowed, bits: Word) -> Shadowed {
        Shadowed {
            origin: self.gated(bits, word.origin),
            bits: Some(bits),
            ..word
        }
    }

    /// The words that a jump passes to these receivers.
    fn spread(&self, receivers: impl Iterator<Item = Word>, edge: &Node) -> Vec<Word> {
        let mut words = Vec::new();
        for (receiver, arg) in receivers.zip(edge.passed()) {
            let (needs, arg) = (self.reach.needs(receiver), self.words[arg.index()]);
            words.push(arg.value);
            words.extend(needs.origin.then_some(arg.origin));
            words.extend(needs.bits.then(|| self.bits(arg)));
            words.extend(needs.blame.then_some(arg.blame));
        }
        words
    }

    fn receive(&mut self, node: &Node, words: Vec<Word>) {
        let mut words = words.into_iter();
        for receiver in node.results() {
            let Needs {
                origin,
                bits,
                blame,
            } = self.reach.needs(receiver);
            let mut take = |is_passed: bool| is_passed.then(|| words.next()).flatten();
            self.words[receiver.index()] = Shadowed {
                value: take(true).unwrap_or(self.zero),
                origin: take(origin).unwrap_or(self.zero),
                bits: take(bits),
                blame: take(blame).unwrap_or(self.zero),
            };
        }
    }

    fn place(&mut self, label: Label, node: &Node) {
        // Lanes that fall into a label pass it nothing.
        self.b.jump(label, None, &[]);
        if let Some(words) = self.b.place(label) {
            self.receive(node, words);
        }
    }

    fn rebuild(&mut self, node: &Node) {
        let b = &self.b;
        let args = SmallVec::<[_; 4]>::from_iter(node.args.iter().map(|it| self.words[it.index()]));
        let values = SmallVec::<[_; 4]>::from_iter(args.iter().map(|it| it.value));
        let one = |word: Shadowed| SmallVec::from_elem(word, 1);
        let results: SmallVec<[Shadowed; 2]> = match node.op {
            Op::Jump { label, when } => {
                let passed = self.spread(self.old.params(label), node);
                return b.jump(label, when.map(|it| (values[0], it)), &passed);
            }
            Op::Loop(end) => {
                let words = b.open_loop(end, &self.spread(node.results(), node));
                return self.receive(node, words);
            }
            Op::Repeat(end) => {
                return b.repeat(end, &self.spread(self.old.header(end).results(), node));
            }
            Op::Label(_) => unreachable!("a label is placed even where no lane gets to"),
            Op::Probe(_) if values[0] == self.zero => return,
            Op::Constant(bits) => one(self.sound(b.constant(bits))),
            Op::Input(input, shape) => {
                let most = self.old.input_bounds[&node.result()];
                one(self.sound(b.input(input, node.level, shape, most)))
            }
            Op::Shadowing(shadowing) => one(self.shadowing(shadowing, &args)),
            Op::Alu(alu) => one(self.alu(alu, b.alu(alu, &values), &args)),
            Op::Wide(alu) => self.wide(alu, b.wide(alu, &values), &args).into(),
            Op::Measure(_) => one(self.mixed(b.pure(node.op, &values), &args)),
            Op::Load(_) if node.level == Level::SETUP => one(self.sound(b.pure(node.op, &values))),
            Op::Load(_) | Op::Store(_) | Op::Atomic(..) => self.access(node, &args),
            Op::Across(..) | Op::Texel(_) | Op::Fence | Op::Barrier | Op::Probe(_) => {
                let results = b.effect(node.op, &values, node.results().len());
                let shadowed = |value| match node.op {
                    Op::Across(across, size) => self.across(across, size, value, &args),
                    _ => self.mixed(value, &args),
                };
                results.into_iter().map(shadowed).collect()
            }
        };
        for (old, new) in node.results().zip(results) {
            self.words[old.index()] = new;
        }
    }

    fn shadowing(&self, shadowing: Shadowing, args: &[Shadowed]) -> Shadowed {
        let word = args[0];
        // The first cause is the one to mend.
        let first = |earlier, own| self.b.alu(Select, &[self.is_set(earlier), earlier, own]);
        match shadowing {
            Shadowing::Spoil if args[1].value == self.zero => word,
            Shadowing::Spoil => Shadowed {
                origin: first(word.origin, args[1].value),
                bits: (word.bits).map(|it| self.b.alu(Or, &[it, self.is_set(args[1].value)])),
                ..word
            },
            Shadowing::Blame => {
                let blame = first(word.blame, args[2].value);
                Shadowed {
                    blame: self.b.alu(And, &[args[1].value, blame]),
                    ..word
                }
            }
            Shadowing::WhyUndefined => self.sound(word.origin),
            Shadowing::WhyNotFinite => self.sound(word.blame),
        }
    }

    fn alu(&self, alu: Alu, value: Word, args: &[Shadowed]) -> Shadowed {
        let b = &self.b;
        if b.as_constant(value).is_some() && args.iter().all(|it| it.origin == self.zero) {
            return self.sound(value);
        }
        let mut mixed = self.mixed(value, args);
        if alu.compares() || matches!(alu, FToS | FToU) {
            mixed.blame = self.zero;
        }
        let has_bits = args.iter().any(|it| it.bits.is_some());
        let either = || b.alu(Or, &[self.bits(args[0]), self.bits(args[1])]);
        // The bits of an argument that do not settle the result by being `settling`.
        let open = |arg: Shadowed, settling: u32| {
            let others = b.alu(Xor, &[arg.value, b.constant(settling)]);
            b.alu(Or, &[others, self.bits(arg)])
        };
        let unsettled = |settling| {
            let both = b.alu(And, &[open(args[0], settling), open(args[1], settling)]);
            self.with_bits(mixed, b.alu(And, &[either(), both]))
        };
        match alu {
            Select => {
                let &[condition, yes, no] = args else {
                    unreachable!("a choice has three arguments")
                };
                let choose = |yes, no| b.alu(Select, &[condition.value, yes, no]);
                let bits = || {
                    let chosen = choose(self.bits(yes), self.bits(no));
                    b.alu(Or, &[chosen, self.is_set(condition.origin)])
                };
                Shadowed {
                    value,
                    origin: self.any([condition.origin, choose(yes.origin, no.origin)]),
                    bits: has_bits.then(bits),
                    blame: choose(yes.blame, no.blame),
                }
            }
            _ if mixed.origin == self.zero => mixed,
            And => unsettled(0),
            Or => unsettled(!0),
            Xor if has_bits => Shadowed {
                bits: Some(either()),
                ..mixed
            },
            // A carry only goes upward.
            IAdd | ISub if has_bits => Shadowed {
                bits: Some(b.alu(Or, &[either(), b.alu(ISub, &[self.zero, either()])])),
                ..mixed
            },
            Eq | Ne if has_bits => {
                let apart = b.alu(Xor, &[args[0].value, args[1].value]);
                let may_be_equal = b.alu(Eq, &[b.alu(Or, &[apart, either()]), either()]);
                Shadowed {
                    origin: b.alu(And, &[may_be_equal, mixed.origin]),
                    ..mixed
                }
            }
            Shl | Shr | Sar => {
                let moved = b.alu(alu, &[self.bits(args[0]), args[1].value]);
                self.with_bits(mixed, b.alu(Or, &[moved, self.is_set(args[1].origin)]))
            }
            IMul => {
                let [x, y] =
                    [0, 1].map(|at| self.is_set(b.alu(Or, &[args[at].value, args[at].origin])));
                Shadowed {
                    origin: b.alu(And, &[b.alu(And, &[x, y]), mixed.origin]),
                    ..mixed
                }
            }
            _ => mixed,
        }
    }

    fn wide(&self, alu: Alu, values: [Word; 2], args: &[Shadowed]) -> [Shadowed; 2] {
        let mixed = values.map(|it| self.mixed(it, args));
        let (Shl | Shr | Sar, &[low, high, count, upper]) = (alu, args) else {
            return mixed;
        };
        let moved = [self.bits(low), self.bits(high), count.value, upper.value];
        let moved = self.b.wide(alu, &moved);
        let with_count = |bits| self.b.alu(Or, &[bits, self.is_set(count.origin)]);
        [0, 1].map(|at| self.with_bits(mixed[at], with_count(moved[at])))
    }

    fn across(&self, across: Across, size: u8, value: Word, args: &[Shadowed]) -> Shadowed {
        let (zero, own) = (self.zero, self.mixed(value, args));
        let move_by = |across, word, other: &[Word]| match word == zero {
            true => zero,
            false => (self.b).effect(Op::Across(across, size), &[&[word], other].concat(), 1)[0],
        };
        let over = |span| Shadowed {
            origin: move_by(Across::Scan(UMax, span), own.origin, &[zero]),
            blame: move_by(Across::Scan(UMax, span), own.blame, &[zero]),
            ..own
        };
        match across {
            Across::First => own,
            // One lane that is sure settles a vote.
            Across::Scan(alu @ (And | Or), span) if args.len() == 2 && own.origin != zero => {
                let (b, bits) = (&self.b, self.bits(args[0]));
                let not = |word| b.alu(Xor, &[word, b.constant(!0)]);
                let settling = if alu == Or {
                    args[0].value
                } else {
                    not(args[0].value)
                };
                let any = |word| move_by(Across::Scan(Or, span), word, &[zero]);
                let settled = any(b.alu(And, &[settling, not(bits)]));
                self.with_bits(over(span), b.alu(And, &[any(bits), not(settled)]))
            }
            Across::Scan(_, span) => over(span),
            Across::Derivative { .. } => over(Span::All),
            Across::Ballot(_) => {
                let bits = move_by(across, self.is_set(own.origin), &[]);
                self.with_bits(over(Span::All), bits)
            }
            Across::Shuffle => {
                let (word, source) = (args[0], args[1]);
                let shuffled = |word| move_by(across, word, &[source.value]);
                let bits = |bits| (self.b).alu(Or, &[shuffled(bits), self.is_set(source.origin)]);
                Shadowed {
                    value,
                    origin: self.any([shuffled(word.origin), source.origin]),
                    bits: word.bits.map(bits),
                    blame: shuffled(word.blame),
                }
            }
        }
    }
}
