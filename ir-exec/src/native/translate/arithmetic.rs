//! Chooses how an operation is computed: on scalars, on truths, merged with the one before, or by
//! its template.

use super::{Translator, Value};
use crate::alu::Alu;
use crate::graph::{Node, Op, Word};
use crate::native::builder::Parts;
use crate::native::vector_ops::VectorOp;
use crate::native::vectors::Vector;
use crate::native::{Isa, templates, wide};

impl<'a> Translator<'a> {
    /// Builds something for each part from that part of the words, unless `build` cannot.
    fn map<T: Copy>(
        &self,
        words: &[Word],
        build: impl Fn(&[Vector<'a>]) -> Option<T>,
    ) -> Option<[T; 4]> {
        let (b, args) = (
            self.b,
            Vec::from_iter(words.iter().map(|&it| self.parts(it))),
        );
        let mut built = [None; 4];
        b.each(|part| {
            built[part] = build(&Vec::from_iter(args.iter().map(|it| b.vector(it[part]))));
            args[0][part]
        });
        let first = built[0]?;
        Some([0, 1, 2, 3].map(|part| built[part % b.isa.parts()].unwrap_or(first)))
    }

    fn vectors(
        &self,
        words: &[Word],
        build: impl Fn(&[Vector<'a>]) -> Option<Vector<'a>>,
    ) -> Option<Value> {
        Some(Value::Vector(self.map(words, build)?.map(|it| it.var)))
    }

    pub(super) fn alu(&mut self, alu: Alu, node: &Node) -> Option<Value> {
        let (b, args) = (self.b, &node.args[..]);
        if let Some(value) = self
            .stepped_alu(alu, args)
            .or_else(|| self.on_truths(alu, args))
            .or_else(|| self.on_quads(alu, node))
        {
            Some(value)
        } else if alu.compares() {
            Some(Value::Truth(
                self.map(args, |x| templates::test(alu, x[0], x[1]))?
                    .map(|it| it.var),
            ))
        } else if let Some(op) = self.as_bound(node) {
            self.vectors(&args[1..], |x| Some(x[0].apply(op, &x[1..])))
        } else if alu == Alu::Select {
            let (truths, [yes, no]) = (self.truths(args[0]), [1, 2].map(|at| self.parts(args[at])));
            Some(Value::Vector(b.each(|part| {
                b.truth(truths[part])
                    .select(b.vector(yes[part]), b.vector(no[part]))
                    .var
            })))
        } else {
            let merged =
                (b.isa == Isa::Avx512).then(|| self.rotation(node).or_else(|| self.logic(node)));
            merged
                .flatten()
                .or_else(|| self.vectors(args, |x| templates::compute(alu, x)))
        }
    }

    /// The instruction for a choice between the two floats that its condition compares.
    fn as_bound(&self, node: &Node) -> Option<VectorOp> {
        let (Op::Alu(Alu::Select), &[condition, yes, no]) = (node.op, &node.args[..]) else {
            return None;
        };
        match (self.graph[condition].op, &self.graph[condition].args[..]) {
            (Op::Alu(Alu::FLt), compared) if compared == [yes, no] => Some(VectorOp::LessOrSecond),
            (Op::Alu(Alu::FLt), compared) if compared == [no, yes] => {
                Some(VectorOp::GreaterOrSecond)
            }
            _ => None,
        }
    }

    /// What follows from coarse derivatives, as a level of detail does, takes one vector for a gang.
    fn on_quads(&self, alu: Alu, node: &Node) -> Option<Value> {
        let bound = self.as_bound(node);
        let args = &node.args[usize::from(bound.is_some())..];
        let is_packed = |&word: &Word| matches!(self.value(word), Value::Quads(_));
        (args.iter().any(is_packed) && args.iter().all(|it| is_packed(it) || self.is_uniform(*it)))
            .then_some(())?;
        let args = Vec::from_iter(args.iter().map(|&word| match self.value(word) {
            Value::Quads(quads) => self.b.vector(quads),
            _ => self.b.vector(self.parts(word)[0]),
        }));
        let result = bound.map_or_else(
            || templates::compute(alu, &args),
            |op| Some(args[0].apply(op, &args[1..])),
        );
        Some(Value::Quads(result?.var))
    }

    /// Logic on the results of comparisons.
    fn on_truths(&self, alu: Alu, args: &[Word]) -> Option<Value> {
        let b = self.b;
        let is_truth = |word: Word| matches!(self.value(word), Value::Truth(_));
        let is_boolean = |&word: &Word| {
            is_truth(word) || matches!(self.graph.constant(word), Some(0 | u32::MAX))
        };
        let operands = if alu == Alu::Select { &args[1..] } else { args };
        let applies = matches!(alu, Alu::And | Alu::Or | Alu::Xor | Alu::Select)
            && operands.iter().all(is_boolean);
        let truths: Vec<Parts> = (applies && operands.iter().any(|&it| is_truth(it)))
            .then(|| args.iter().map(|&it| self.truths(it)).collect())?;
        Some(Value::Truth(b.each(|part| {
            let [x, y] = [0, 1].map(|at| b.truth(truths[at][part]));
            match alu {
                Alu::And => x & y,
                Alu::Or => x | y,
                Alu::Xor if self.graph.constant(args[1]) == Some(u32::MAX) => !x,
                Alu::Xor => x ^ y,
                _ => (x & y) | (!x & b.truth(truths[2][part])),
            }
            .var
        })))
    }

    /// What is rotated and how far left, if the node puts two opposite shifts of one word together.
    fn as_rotation(&self, node: &Node) -> Option<(Word, u32)> {
        let shift = |alu| {
            let shift = node
                .args
                .iter()
                .map(|&it| &self.graph[it])
                .find(|it| it.op == Op::Alu(alu))?;
            Some((shift.args[0], self.graph.constant(shift.args[1])? % 32))
        };
        matches!(node.op, Op::Alu(Alu::Or | Alu::Xor | Alu::IAdd)).then_some(())?;
        let (left, right) = (shift(Alu::Shl)?, shift(Alu::Shr)?);
        (left.0 == right.0 && left.1 + right.1 == 32).then_some(left)
    }

    fn rotation(&self, node: &Node) -> Option<Value> {
        let (word, count) = self.as_rotation(node)?;
        self.vectors(&[word], |x| {
            Some(x[0].apply_with(VectorOp::RotateLeftBy, &[], count as u8))
        })
    }

    /// Two operations on bits as one. Nothing else wants the first, so it is left out later.
    fn logic(&self, outer: &Node) -> Option<Value> {
        let function = |node: &Node| match node.op {
            Op::Alu(alu @ (Alu::And | Alu::Or | Alu::Xor)) => {
                Some(move |a, b| alu.narrow()(a, b, 0, 0))
            }
            _ => None,
        };
        let second = function(outer)?;
        [[0, 1], [1, 0]].into_iter().find_map(|order| {
            let [word, other] = order.map(|at| outer.args[at]);
            let inner = &self.graph[word];
            let first = function(inner)
                .filter(|_| self.analysis.uses(word) == 1 && inner.level == outer.level)?;
            let Value::Vector(parts) = self.value(word) else {
                return None;
            };
            let is_merged = |op| self.b.vector(parts[0]).made_by(op).is_some();
            if is_merged(VectorOp::Logic) || is_merged(VectorOp::RotateLeftBy) {
                return None;
            }
            let table = second(first(0xF0, 0xCC), 0xAA) as u8;
            self.vectors(&[inner.args[0], inner.args[1], other], |x| {
                Some(x[0].apply_with(VectorOp::Logic, &x[1..], table))
            })
        })
    }

    /// Says whether it could.
    pub(super) fn wide(&mut self, alu: Alu, node: &Node) -> bool {
        let values = if alu.compares() {
            self.map(&node.args, |x| wide::compare(alu, x))
                .map(|truths| [Value::Truth(truths.map(|it| it.var)); 2])
        } else {
            self.map(&node.args, |x| wide::compute(alu, x))
                .map(|both| [0, 1].map(|at| Value::Vector(both.map(|it| it[at].var))))
        };
        node.results()
            .zip(values.into_iter().flatten())
            .for_each(|(word, value)| self.define(word, value));
        values.is_some()
    }
}
