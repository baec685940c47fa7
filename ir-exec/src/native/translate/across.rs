//! Operations across lanes. Floats are combined in the order of `machine/across.rs`.

use super::stepped::Stepped;
use super::{Translator, Value};
use crate::alu::Alu;
use crate::graph::{Across, Node, Span};
use crate::machine::BLOCK;
use crate::native::builder::Parts;
use crate::native::by_lanes::transposed;
use crate::native::listing::{ScalarOp, Var};
use crate::native::vector_ops::VectorOp;
use crate::native::vectors::Vector;
use crate::native::{Isa, templates};

/// The lanes that the interpreter combines first.
const CHUNK: usize = 8;

impl<'a> Translator<'a> {
    pub(super) fn across(&self, across: Across, size: usize, node: &Node) -> Option<Value> {
        let (b, args) = (self.b, &node.args[..]);
        let uniform = |var| Value::Stepped(Stepped::uniform(var));
        Some(match across {
            Across::First if size == BLOCK => uniform(b.of_word(ScalarOp::LowestOne, self.active)),
            Across::Ballot(0) if size == BLOCK => uniform(self.active_bits(self.truths(args[0]))),
            Across::Shuffle => {
                Value::Vector(self.shuffle(self.parts(args[0]), self.parts(args[1]), size))
            }
            Across::Scan(alu, span) if args.len() == 2 && size >= CHUNK && is_quick(alu) => {
                let identity = b.vector(self.parts(args[1])[0]);
                let (values, scan) = (
                    self.parts(args[0]),
                    Scan {
                        translator: self,
                        alu,
                        identity,
                        size,
                    },
                );
                let values = b.each(|part| {
                    self.active_in(part)
                        .select(b.vector(values[part]), identity)
                        .var
                });
                Value::Vector(if span == Span::All {
                    scan.total(values)
                } else {
                    scan.running(values, span)
                })
            }
            Across::Derivative {
                is_vertical,
                is_fine: false,
            } if b.isa == Isa::Avx2 => self.by_quads(node, 1 + u32::from(is_vertical)),
            Across::Derivative {
                is_vertical,
                is_fine,
            } => Value::Vector(self.derivative(node, is_vertical, is_fine)),
            _ => return None,
        })
    }

    /// An idle lane, or one outside the cluster, gives zero.
    fn shuffle(&self, values: Parts, sources: Parts, size: usize) -> Parts {
        let (b, lanes) = (self.b, self.b.isa.lanes());
        let values = b
            .each(|part| self.active_in(part).only(b.vector(values[part])).var)
            .map(|it| b.vector(it));
        let parts_in_cluster = size.div_ceil(lanes);
        b.each(|part| {
            let source = b.vector(sources[part]);
            let index = source.plus(b.words(|lane| (lane / size * size) as u32));
            let tables = &values[part / parts_in_cluster * parts_in_cluster..][..parts_in_cluster];
            source
                .below(source.int(size as u32))
                .only(index.look_up(tables))
                .var
        })
    }

    /// Each lane gets the lane that `from` names, or else `fill`.
    fn moved(
        &self,
        values: Parts,
        fill: Vector<'a>,
        from: impl Fn(usize) -> Option<usize>,
    ) -> Parts {
        let (b, lanes) = (self.b, self.b.isa.lanes());
        b.each(|part| {
            let source = |lane: usize| from(part * lanes + lane);
            let indexes = b.words(|lane| source(lane).map_or(0, |it| (it % lanes) as u32));
            let mut result = (0..lanes)
                .any(|lane| source(lane).is_none())
                .then_some(fill);
            for (table, &var) in values[..b.isa.parts()].iter().enumerate() {
                let takes = |lane: usize| source(lane).is_some_and(|it| it / lanes == table);
                if (0..lanes).any(takes) {
                    let is_in_place = (0..lanes)
                        .all(|lane| !takes(lane) || source(lane) == Some(table * lanes + lane));
                    let own = if is_in_place {
                        b.vector(var)
                    } else {
                        indexes.look_up(&[b.vector(var)])
                    };
                    result =
                        Some(result.map_or(own, |others| b.lanes_where(takes).select(own, others)));
                }
            }
            result.unwrap_or(fill).var
        })
    }

    /// A bit for each active lane that has another `step` further on.
    fn whole_pairs(&self, step: u32) -> Var {
        self.b.word(
            ScalarOp::And,
            self.active,
            self.b.word_by(ScalarOp::ShiftRight, self.active, step),
        )
    }

    /// A coarse derivative: that of a quad's first whole row or column, or else zero.
    fn by_quads(&self, node: &Node, step: u32) -> Value {
        let (b, whole) = (
            self.b,
            self.b.vector(self.b.repeated(self.whole_pairs(step))),
        );
        let lanes = transposed(self.parts(node.args[0]).map(|it| b.vector(it)));
        let change = |first: u32| lanes[(first + step) as usize] - lanes[first as usize];
        let has = |first: u32| {
            let to_top = b.words(|at| 31 - first - (at % 4 * 8 + at / 4 * 4) as u32);
            whole.apply(VectorOp::ShiftLeft, &[to_top]).signs()
        };
        Value::Quads(
            has(0)
                .select(change(0), has(3 - step).only(change(3 - step)))
                .var,
        )
    }

    fn derivative(&self, node: &Node, is_vertical: bool, is_fine: bool) -> Parts {
        let (b, broken) = (self.b, self.b.mark());
        let changes = b.word(
            ScalarOp::Xor,
            self.active,
            b.word_by(ScalarOp::ShiftRight, self.active, 1),
        );
        b.branch(
            b.is_zero(b.word_by(ScalarOp::And, changes, 0x7777_7777))
                .negated(),
            broken,
        );
        let (values, step) = (self.parts(node.args[0]), 1 + u8::from(is_vertical));
        let change = |part: usize, from: &dyn Fn(u8) -> u8| {
            let [start, end] = [0, step].map(|further| {
                let order = (0..4)
                    .map(|lane| (from(lane) + further) << (2 * lane))
                    .sum();
                b.vector(values[part])
                    .apply_with(VectorOp::PermuteInRows, &[], order)
            });
            end - start
        };
        let usual = |part| change(part, &|lane| if is_fine { lane & !step } else { 0 });
        // A quad that lacks a lane takes its one whole row or column, or else zero.
        let mended = || {
            let whole = self.whole_pairs(step.into());
            let [first, second] = [0, 3 - step].map(|lane| {
                let quads = b.word_by(
                    ScalarOp::And,
                    b.word_by(ScalarOp::ShiftRight, whole, lane.into()),
                    0x1111_1111,
                );
                b.word_by(ScalarOp::Mul, quads, 0xF)
            });
            b.each(|part| {
                let [has_first, has_second] = [first, second].map(|it| b.lanes_of(it, part));
                let one = has_first.select(
                    change(part, &|_| 0),
                    has_second.only(change(part, &|_| 3 - step)),
                );
                if is_fine {
                    (has_first & has_second).select(usual(part), one)
                } else {
                    one
                }
                .var
            })
        };
        b.or_else(vec![b.each(|part| usual(part).var)], broken, true, || {
            vec![mended()]
        })[0]
    }
}

/// Whether the interpreter has a vector kernel for it, or the order does not matter.
fn is_quick(alu: Alu) -> bool {
    alu != Alu::FMul
}

struct Scan<'t, 'a> {
    translator: &'t Translator<'a>,
    alu: Alu,
    identity: Vector<'a>,
    size: usize,
}

impl Scan<'_, '_> {
    fn combine(&self, x: Parts, y: Parts) -> Parts {
        let b = self.translator.b;
        let combine =
            |part: usize| templates::compute(self.alu, &[b.vector(x[part]), b.vector(y[part])]);
        b.each(|part| {
            combine(part)
                .expect("each operation of a scan has a template")
                .var
        })
    }

    fn moved(&self, values: Parts, from: impl Fn(usize) -> Option<usize>) -> Parts {
        self.translator.moved(values, self.identity, from)
    }

    fn total(&self, values: Parts) -> Parts {
        let chunk = |first: usize| {
            self.moved(values, |lane| {
                Some(lane / self.size * self.size + first + lane % CHUNK)
            })
        };
        let sum = (CHUNK..self.size)
            .step_by(CHUNK)
            .fold(chunk(0), |sum, first| self.combine(sum, chunk(first)));
        let sum = [4, 2].into_iter().fold(sum, |sum, distance| {
            self.combine(sum, self.moved(sum, |lane| Some(lane ^ distance)))
        });
        let [first, second] =
            [0, 1].map(|at| self.moved(sum, |lane| Some(lane / CHUNK * CHUNK + at)));
        self.combine(first, second)
    }

    fn running(&self, values: Parts, span: Span) -> Parts {
        let earlier = |within: usize, distance: usize| {
            move |lane: usize| (lane % within >= distance).then(|| lane - distance)
        };
        let step = |sum, distance| self.combine(self.moved(sum, earlier(CHUNK, distance)), sum);
        let mut sum = [1, 2, 4].into_iter().fold(values, step);
        for first in (CHUNK..self.size).step_by(CHUNK) {
            let before = |lane: usize| {
                (lane % self.size / CHUNK * CHUNK == first).then(|| lane / CHUNK * CHUNK - 1)
            };
            sum = self.combine(self.moved(sum, before), sum);
        }
        if span == Span::Exclusive {
            self.moved(sum, earlier(self.size, 1))
        } else {
            sum
        }
    }
}
