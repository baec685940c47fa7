//! Stores, and the atomics of workgroup memory. No byte is written but those of active lanes,
//! except in private memory, which no other thread sees.

use super::addresses::{Pattern, Record, Scatter};
use super::{Translator, Value};
use crate::alu::Alu;
use crate::graph::{Access, Node, Update};
use crate::machine::regions;
use crate::native::Isa;
use crate::native::builder::Parts;
use crate::native::frame::{BLOCK_BYTES, thread};
use crate::native::listing::{Action, Address, Class, Mark, Op, Relation, ScalarOp, Var, Width};
use crate::native::scalars::Test;
use crate::native::vector_ops::VectorOp;
use crate::native::vectors::Vector;

/// Past so many vectors for a part, taking each lane alone does better.
const MOST_WINDOWS: u32 = 4;

/// A block of the thread's frame, for words on their way between vectors and scalar code.
fn exchange(block: usize) -> Address {
    Address::at(Var::THREAD, thread::EXCHANGE + block as u32 * BLOCK_BYTES)
}

impl Translator<'_> {
    /// Says how many nodes it has done.
    pub(super) fn store(&mut self, record: &Record<'_>) -> usize {
        let (b, outside) = (self.b, self.b.mark());
        match self.pattern(record) {
            Some(pattern) if pattern.is_uniform => self.store_once(record, &pattern),
            Some(pattern) if self.store_planned(record, &pattern, outside) => {
                b.or_do(outside, true, || self.store_lanes(record));
            }
            _ if record.nodes.len() == 1 && record.access.bytes == 4 => {
                self.store_in_line(record, outside);
                b.or_do(outside, false, || self.store_lanes(record));
            }
            _ => self.store_lanes(record),
        }
        record.nodes.len()
    }

    /// Every lane has the same address, so only the last one's value would stay.
    fn store_once(&self, record: &Record<'_>, pattern: &Pattern) {
        let (b, bytes) = (self.b, record.access.bytes);
        for &(node, offset) in &record.nodes {
            let value = if self.is_uniform(node.args[3]) {
                self.first_lane(node.args[3])
            } else {
                b.store_block(exchange(0), self.parts(node.args[3]));
                b.load_scalar(
                    exchange(0).indexed(b.of_word(ScalarOp::HighestOne, self.active), 2),
                    4,
                )
            };
            b.store_scalar(
                self.shared_place(pattern, offset, bytes, thread::DISCARDED),
                bytes,
                value,
            );
        }
    }

    /// Stores whole vectors, if the lanes lie in order and close enough, and says if so.
    fn store_planned(&self, record: &Record<'_>, pattern: &Pattern, outside: Mark) -> bool {
        let (b, bytes, size) = (
            self.b,
            u32::from(record.access.bytes),
            self.b.isa.vector_bytes(),
        );
        let parts = Vec::from_iter(pattern.offsets.chunks(b.isa.lanes()));
        let is_dense = |part: &[u32]| part.is_sorted_by(|a, b| a + bytes == *b);
        let is_close = |part: &[u32]| {
            part.is_sorted_by(|a, b| a < b && (b - a).is_multiple_of(4))
                && part
                    .chunk_by(|a, b| (a - part[0]) / size == (b - part[0]) / size)
                    .count()
                    <= MOST_WINDOWS as usize
        };
        let suits = |part: &&[u32]| {
            if bytes == 4 {
                is_close(part)
            } else {
                is_dense(part) && b.isa == Isa::Avx512
            }
        };
        if !parts.iter().all(suits) {
            return false;
        }
        let origin = self.checked(
            pattern,
            pattern.offsets.into_iter().fold(0, u32::max) + record.span(),
            outside,
        );
        let is_private = self.graph.constant(record.nodes[0].0.args[0]) == Some(regions::PRIVATE);
        for &(node, offset) in &record.nodes {
            for (part, (offsets, &value)) in parts.iter().zip(&self.parts(node.args[3])).enumerate()
            {
                let (value, lanes, address) = (
                    b.vector(value),
                    self.active_in(part),
                    origin.plus(offset + offsets[0]),
                );
                match bytes {
                    1 => b.effect(
                        Action::vector(VectorOp::PackBytes, &[value.var])
                            .under(lanes.var)
                            .at(address),
                    ),
                    2 => b.effect(
                        Action::vector(VectorOp::PackHalves, &[value.var])
                            .under(lanes.var)
                            .at(address),
                    ),
                    // A later load can take its value from a plain store that is still under way.
                    _ if is_dense(offsets) && is_private => {
                        lanes.select(value, b.load_vector(address)).store(address)
                    }
                    _ if is_dense(offsets) => value.store_where(address, lanes),
                    _ => self.store_spaced(value, part, offsets, address),
                }
            }
        }
        true
    }

    /// Spreads a part's words, whose offsets rise, over the vectors from `address` on.
    fn store_spaced(&self, value: Vector<'_>, part: usize, offsets: &[u32], address: Address) {
        let (b, lanes) = (self.b, self.b.isa.lanes());
        let (words, mut first) = (
            Vec::from_iter(offsets.iter().map(|it| (it - offsets[0]) as usize / 4)),
            0,
        );
        for window in words.chunk_by(|a, b| a / lanes == b / lanes) {
            let sources = b.words(|word| {
                window
                    .iter()
                    .position(|it| it % lanes == word)
                    .map_or(0, |it| (first + it) as u32)
            });
            let used: u32 = window.iter().map(|it| 1 << (it % lanes)).sum();
            let active = b.word_by(
                ScalarOp::ShiftRight,
                self.active,
                (part * lanes + first) as u32,
            );
            let start = address.plus((window[0] / lanes * lanes * 4) as u32);
            sources.look_up(&[value]).store_where(
                start,
                b.lanes_of(b.word_by(ScalarOp::Deposit, active, used), 0),
            );
            first += window.len();
        }
    }

    /// Goes to `other` unless each part's active lanes turn out to be neighbours, and in bounds.
    fn store_in_line(&self, record: &Record<'_>, other: Mark) {
        let (b, scatter) = (self.b, self.scatter(record));
        let strays = b.each(|part| {
            let offsets = b.vector(scatter.offsets[part]);
            (!offsets.equals(
                offsets
                    .int(0)
                    .look_up(&[offsets])
                    .plus(b.words(|lane| 4 * lane as u32)),
            ))
            .var
        });
        b.branch(b.is_zero(self.active_bits(strays)).negated(), other);
        let (firsts, bound) = (
            b.each(|part| b.vector(scatter.offsets[part]).first_lane()),
            self.bound(&scatter, b.isa.vector_bytes()),
        );
        firsts[..b.isa.parts()]
            .iter()
            .for_each(|&first| b.branch(Test::pointers(first, Relation::NotBelow, bound), other));
        for (part, &value) in self.parts(record.nodes[0].0.args[3])[..b.isa.parts()]
            .iter()
            .enumerate()
        {
            b.vector(value).store_where(
                scatter.address.indexed(firsts[part], 0),
                self.active_in(part),
            );
        }
    }

    /// Runs `each` for the active lanes whose `bytes` are in bounds, lowest first. It gets a lane's
    /// place, and a way to find that lane in a block of the exchange. Blocks from 1 on have `values`.
    fn for_lanes(
        &self,
        scatter: &Scatter,
        bytes: u32,
        values: &[Parts],
        each: impl FnOnce(Address, &dyn Fn(usize) -> Address),
    ) {
        let (b, end) = (self.b, self.b.mark());
        let left = b.mutable_outside(Class::Scalar, -1);
        b.copy(left, self.active_bits(self.inside(scatter, bytes)));
        [scatter.offsets]
            .iter()
            .chain(values)
            .enumerate()
            .for_each(|(block, &parts)| b.store_block(exchange(block), parts));
        b.branch(b.is_zero(left), end);
        let start = b.open_loop();
        let lane = b.of_word(ScalarOp::LowestOne, left);
        let own = |block: usize| exchange(block).indexed(lane, 2);
        each(scatter.address.indexed(b.load_scalar(own(0), 4), 0), &own);
        b.set(
            left,
            Action::new(Op::Scalar(ScalarOp::WithoutLowestOne, Width::Word), &[left]),
        );
        b.branch(b.is_zero(left).negated(), start);
        b.close_loop();
        b.place(end);
    }

    /// What any store can do.
    fn store_lanes(&self, record: &Record<'_>) {
        let (b, scatter, bytes) = (self.b, self.scatter(record), record.access.bytes);
        let store = |nodes: &[(&Node, u32)], span: u32| {
            let values = Vec::from_iter(nodes.iter().map(|it| self.parts(it.0.args[3])));
            self.for_lanes(&scatter, span, &values, |place, own| {
                for (block, &(_, offset)) in (1..).zip(nodes) {
                    b.store_scalar(place.plus(offset), bytes, b.load_scalar(own(block), 4));
                }
            });
        };
        let outside = b.mark();
        if record.nodes.len() > 1 {
            self.check_all(&scatter, record.span(), outside);
        }
        store(&record.nodes, record.span());
        // A record that is partly out of bounds keeps the words that are inside.
        b.or_do(outside, true, || {
            record
                .nodes
                .chunks(1)
                .for_each(|one| store(one, one[0].1 + 4))
        });
    }

    /// Workgroup memory belongs to one thread, so its atomics need no lock. Says whether it could.
    pub(super) fn atomic(&mut self, access: Access, update: Update, node: &Node) -> bool {
        let b = self.b;
        let is_own =
            self.graph.constant(node.args[0]) == Some(regions::WORKGROUP) && access.bytes == 4;
        let combiner = match update {
            Update::Combine(
                alu @ (Alu::IAdd
                | Alu::And
                | Alu::Or
                | Alu::Xor
                | Alu::UMin
                | Alu::UMax
                | Alu::SMin
                | Alu::SMax),
            ) => alu,
            _ => return false,
        };
        let Some(record) = is_own
            .then(|| self.record(&[self.graph.definition(node.result())]))
            .flatten()
        else {
            return false;
        };
        let is_used = self.analysis.uses(node.result()) > 0;
        if is_used {
            b.store_block(exchange(2), [b.vector_constant(|_| 0); 4]);
        }
        self.for_lanes(
            &self.scatter(&record),
            4,
            &[self.parts(node.args[3])],
            |place, own| {
                let old = b.load_scalar(place, 4);
                let new = self.uniform_alu(combiner, &[old, b.load_scalar(own(1), 4)]);
                b.store_scalar(place, 4, new.expect("scalars can do it"));
                if is_used {
                    b.store_scalar(own(2), 4, old);
                }
            },
        );
        if is_used {
            self.define(node.result(), Value::Vector(b.load_block(exchange(2))));
        }
        true
    }
}
