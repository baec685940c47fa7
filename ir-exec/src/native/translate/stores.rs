//! Stores. No byte is written but those of active lanes, except in private memory, which no other
//! thread sees.

use super::Translator;
use super::addresses::{Pattern, Record, Scatter};
use crate::graph::Node;
use crate::machine::{BLOCK, regions};
use crate::native::builder::Parts;
use crate::native::frame::{BLOCK_BYTES, thread};
use crate::native::listing::{Action, Address, Class, Mark, Op, Relation, ScalarOp, Var, Width};
use crate::native::scalars::Test;
use crate::native::vector_ops::VectorOp;
use crate::native::vectors::Vector;
use crate::native::{Isa, templates};

/// Past so many vectors for a part, taking each lane alone does better.
const MOST_WINDOWS: u32 = 4;

/// The lanes in one turn of a loop over all of them.
const UNROLLED_LANES: u32 = 8;

/// A block of the thread's frame, for words on their way between vectors and scalar code.
pub(super) fn exchange(block: usize) -> Address {
    Address::at(Var::THREAD, thread::EXCHANGE + block as u32 * BLOCK_BYTES)
}

impl Translator<'_> {
    /// Says how many nodes it has done.
    pub(super) fn store(&mut self, record: &Record<'_>) -> usize {
        let (b, other) = (self.b, self.b.mark());
        match self.pattern(record) {
            Some(pattern) if pattern.is_uniform => self.store_once(record, &pattern),
            // With AVX2 a store that takes a mask is slow on many processors.
            Some(pattern) if b.isa == Isa::Avx2 && self.store_whole(record, &pattern, other) => {
                b.or_do(other, false, || self.store_some(record, Some(&pattern)));
            }
            pattern => self.store_some(record, pattern.as_ref()),
        }
        record.nodes.len()
    }

    /// For any set of active lanes.
    fn store_some(&self, record: &Record<'_>, pattern: Option<&Pattern>) {
        let (b, outside) = (self.b, self.b.mark());
        match pattern {
            Some(pattern) if self.store_planned(record, pattern, outside) => {
                b.or_do(outside, true, || self.store_lanes(record));
            }
            None if record.nodes.len() == 1 && record.access.bytes == 4 => {
                self.store_in_line(record, outside);
                b.or_do(outside, false, || self.store_lanes(record));
            }
            _ => self.store_lanes(record),
        }
    }

    pub(super) fn unless_all_lanes(&self, lanes: Var, other: Mark) {
        self.b.branch(
            Test::words(lanes, Relation::NotEqual, self.b.constant(u32::MAX)),
            other,
        );
    }

    /// Goes to `other` unless every lane is active and in bounds. Says whether it suits the record.
    fn store_whole(&self, record: &Record<'_>, pattern: &Pattern, other: Mark) -> bool {
        let (b, bytes) = (self.b, u32::from(record.access.bytes));
        let parts = pattern.offsets.as_chunks::<8>().0;
        let is_dense = parts
            .iter()
            .all(|part| part.is_sorted_by(|a, b| a + bytes == *b));
        let is_private = self.graph.constant(record.nodes[0].0.args[0]) == Some(regions::PRIVATE);
        if is_dense && (record.nodes.len() > 1 || is_private && bytes == 4)
            || !is_dense && bytes < 4
        {
            return false;
        }
        self.unless_all_lanes(self.active, other);
        let origin = self.checked(
            pattern,
            pattern.offsets.into_iter().fold(0, u32::max) + record.span(),
            other,
        );
        if !is_dense {
            self.store_records(record, |part| move |lane| origin.plus(parts[part][lane]));
            return true;
        }
        for (offsets, value) in parts.iter().zip(self.parts(record.nodes[0].0.args[3])) {
            let (op, packed) = match (bytes, b.vector(value)) {
                (1, words) => (VectorOp::StoreLowPair, templates::packed_bytes(words)),
                (2, words) => (VectorOp::StoreRow, templates::packed_halves(words)),
                (_, words) => (VectorOp::Store, words),
            };
            b.effect(Action::vector(op, &[packed.var]).at(origin.plus(offsets[0])));
        }
        true
    }

    /// Stores the words of every lane, at the place that `place` gives for its part.
    fn store_records<P: Fn(usize) -> Address>(
        &self,
        record: &Record<'_>,
        place: impl Fn(usize) -> P,
    ) {
        let b = self.b;
        for neighbours in record.nodes.chunk_by(|a, b| a.1 + 4 == b.1) {
            let values = Vec::from_iter(neighbours.iter().map(|it| self.parts(it.0.args[3])));
            b.each(|part| {
                let (place, words) = (
                    place(part),
                    Vec::from_iter(values.iter().map(|it| b.vector(it[part]))),
                );
                b.store_by_lanes(&|lane| place(lane).plus(neighbours[0].1), &words);
                words[0].var
            });
        }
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
        let (values, some) = (self.parts(record.nodes[0].0.args[3]), b.mark());
        let parts = || {
            (0..b.isa.parts()).map(|part| {
                (
                    part,
                    b.vector(values[part]),
                    scatter.address.indexed(firsts[part], 0),
                )
            })
        };
        let masked = || {
            parts()
                .for_each(|(part, value, address)| value.store_where(address, self.active_in(part)))
        };
        if b.isa == Isa::Avx512 {
            return masked();
        }
        self.unless_all_lanes(self.active, some);
        parts().for_each(|(_, value, address)| value.store(address));
        b.or_do(some, false, masked);
    }

    /// Runs `each` for the active lanes whose `bytes` are in bounds, lowest first. It gets a lane's
    /// place, and a way to find that lane in a block of the exchange. Blocks from 1 on have `values`.
    pub(super) fn for_lanes(
        &self,
        scatter: &Scatter,
        bytes: u32,
        values: &[Parts],
        each: impl Fn(Address, &dyn Fn(usize) -> Address),
    ) {
        let (b, some, lanes) = (
            self.b,
            self.b.mark(),
            self.active_bits(self.inside(scatter, bytes)),
        );
        for (block, &parts) in [scatter.offsets].iter().chain(values).enumerate() {
            b.store_block(exchange(block), parts);
        }
        let do_lane = |first: Var, further: u32| {
            let own = |block: usize| exchange(block).indexed(first, 2).plus(4 * further);
            each(scatter.address.indexed(b.load_scalar(own(0), 4), 0), &own);
        };
        let one_by_one = || {
            let (left, end) = (b.mutable_outside(Class::Scalar, -1), b.mark());
            b.copy(left, lanes);
            b.branch(b.is_zero(left), end);
            let start = b.open_loop();
            do_lane(b.of_word(ScalarOp::LowestOne, left), 0);
            b.set(
                left,
                Action::new(Op::Scalar(ScalarOp::WithoutLowestOne, Width::Word), &[left]),
            );
            b.branch(b.is_zero(left).negated(), start);
            b.close_loop();
            b.place(end);
        };
        if b.is_cold() {
            return one_by_one();
        }
        self.unless_all_lanes(lanes, some);
        let first = b.mutable_outside(Class::Scalar, -1);
        b.copy(first, b.constant(0_u32));
        let start = b.open_loop();
        (0..UNROLLED_LANES).for_each(|further| do_lane(first, further));
        b.copy(first, b.word_by(ScalarOp::Add, first, UNROLLED_LANES));
        b.branch(
            Test::words(first, Relation::Below, b.constant(BLOCK as u32)),
            start,
        );
        b.close_loop();
        b.or_do(some, false, one_by_one);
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
}
