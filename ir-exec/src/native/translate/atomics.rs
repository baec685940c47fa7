//! The atomics that are commonest: on a word, at a place that differs between lanes.

use super::addresses::{Record, Scatter};
use super::stores::exchange;
use super::{Translator, Value};
use crate::alu::Alu;
use crate::graph::{Access, Node, Update};
use crate::machine::regions;
use crate::native::builder::Parts;
use crate::native::listing::{Action, Address, Class, Op, ScalarOp, Var};

impl Translator<'_> {
    /// Says whether it could.
    pub(super) fn atomic(&mut self, access: Access, update: Update, node: &Node) -> bool {
        let (b, is_used) = (self.b, self.analysis.uses(node.result()) > 0);
        let record = self.record(&[self.graph.definition(node.result())]);
        let (Update::Combine(alu), 4, Some(record)) = (update, access.bytes, record) else {
            return false;
        };
        let locked = match alu {
            Alu::IAdd => Some(ScalarOp::Add),
            Alu::And => Some(ScalarOp::And),
            Alu::Or => Some(ScalarOp::Or),
            Alu::Xor => Some(ScalarOp::Xor),
            Alu::UMin | Alu::UMax | Alu::SMin | Alu::SMax => None,
            _ => return false,
        };
        let is_scattered = !node.args[1..3].iter().all(|&it| self.is_uniform(it));
        let olds = if self.graph.constant(node.args[0]) == Some(regions::WORKGROUP) {
            // It belongs to one thread, and needs no lock.
            self.update_lanes(node, &self.scatter(&record), |place, value| {
                let old = b.load_scalar(place, 4);
                b.store_scalar(
                    place,
                    4,
                    self.uniform_alu(alu, &[old, value])
                        .expect("scalars can do it"),
                );
                old
            })
        } else if let Some(op) =
            locked.filter(|&it| is_scattered && (it == ScalarOp::Add || !is_used))
        {
            self.update_shared(&record, op)
        } else {
            return false;
        };
        self.define(node.result(), Value::Vector(olds));
        true
    }

    /// `update` takes a lane's place and value, and gives the old word.
    fn update_lanes(
        &self,
        node: &Node,
        scatter: &Scatter,
        update: impl Fn(Address, Var) -> Var,
    ) -> Parts {
        let (b, is_used) = (self.b, self.analysis.uses(node.result()) > 0);
        if is_used {
            b.store_block(exchange(2), [b.vector_constant(|_| 0); 4]);
        }
        self.for_lanes(scatter, 4, &[self.parts(node.args[3])], |place, own| {
            let old = update(place, b.load_scalar(own(1), 4));
            if is_used {
                b.store_scalar(own(2), 4, old);
            }
        });
        b.load_block(exchange(2))
    }

    fn update_shared(&mut self, record: &Record<'_>, op: ScalarOp) -> Parts {
        let (b, node, scatter, odd) = (
            self.b,
            record.nodes[0].0,
            self.scatter(record),
            self.b.mark(),
        );
        // The kernel has a lock for words that are not aligned, and reads those that cannot be written.
        let start = b.word_by(ScalarOp::Add, scatter.address.base, scatter.address.offset);
        b.branch(b.is_zero(b.word_by(ScalarOp::And, start, 3)).negated(), odd);
        if !self.is_uniform(node.args[1]) || !record.access.scale.is_multiple_of(4) {
            let unaligned = b.each(|part| b.vector(scatter.offsets[part]).has_any_of(3).var);
            b.branch(b.is_zero(self.active_bits(unaligned)).negated(), odd);
        }
        b.branch(b.is_zero(self.bound(&scatter, 4)), odd);
        // A locked instruction lets no later one start, so their cache misses would not overlap.
        self.for_lanes(&scatter, 4, &[], |place, _| {
            b.effect(Action::new(Op::Prefetch { for_write: true }, &[]).at(place))
        });
        let usual = self.update_lanes(node, &scatter, |place, value| {
            let old = b.mutable(Class::Scalar);
            b.set(old, Action::new(Op::Locked(op), &[value]).at(place));
            old
        });
        if self.analysis.uses(node.result()) > 0 {
            return b.or_else(vec![usual], odd, true, || vec![self.call_for_parts(node)])[0];
        }
        b.or_do(odd, true, || drop(self.call(node)));
        usual
    }
}
