//! Where an access goes, and the checks that keep it in its region.
//!
//! Every load, store and atomic keeps one of two rules. A [`Pattern`] is used only after scalar tests
//! of its whole span, and a [`Scatter`] only where its offsets were compared with a `bound`.
//! No region is longer than 2³¹ bytes, so an offset that passes is also a signed word.

use smallvec::SmallVec;

use super::Translator;
use super::stepped::Stepped;
use crate::graph::{Access, Node, NodeId, Op};
use crate::machine::{BLOCK, regions};
use crate::native::builder::Parts;
use crate::native::frame::{region, thread};
use crate::native::listing::ScalarOp::{Add, Mul};
use crate::native::listing::{Action, Address, Class, Mark, Op as Machine, Relation, Var};
use crate::native::scalars::Test;
use crate::native::templates;
use crate::native::vector_ops::VectorOp;

/// Constant offsets stay well inside what an instruction can hold.
const FARTHEST: u64 = 1 << 30;

/// The bytes that a record may span.
const ROW_BYTES: u32 = 16;

/// Loads or stores that follow one another, and differ only in a few bytes of offset.
pub(super) struct Record<'a> {
    /// Each with its bytes from the first.
    pub(super) nodes: SmallVec<[(&'a Node, u32); 4]>,
    pub(super) access: Access,
    pub(super) region: Region,
}

impl Record<'_> {
    /// The bytes from the first one's start to the last one's end.
    pub(super) fn span(&self) -> u32 {
        self.nodes.last().map_or(0, |it| it.1) + u32::from(self.access.bytes)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Region {
    start: Var,
    /// Its bytes, or none for a write to one that is read-only.
    len: Var,
}

/// An access whose lanes lie at known distances from one another.
pub(super) struct Pattern {
    /// The bytes from the origin to each lane's place.
    pub(super) offsets: [u32; BLOCK],
    /// All lanes have the same base and index.
    pub(super) is_uniform: bool,
    origin: Var,
    index: Var,
    /// The scalar part of the index must be below this.
    limit: Option<u32>,
    region: Region,
}

/// An access whose lanes may lie anywhere.
pub(super) struct Scatter {
    /// The bytes from `address` to each lane's place. A bad index gives 2³¹ or more.
    pub(super) offsets: Parts,
    pub(super) address: Address,
    /// The bytes of the region from the scalar part of `address` on.
    left: Var,
}

impl<'a> Translator<'a> {
    /// `None` if the region varies, or the offset is absurd.
    pub(super) fn record(&self, ids: &[NodeId]) -> Option<Record<'a>> {
        let first = &self.graph[ids[0]];
        let (Op::Load(access) | Op::Store(access) | Op::Atomic(access, _)) = first.op else {
            return None;
        };
        (self.is_uniform(first.args[0]) && u64::from(access.offset) < FARTHEST).then_some(())?;
        let mut nodes = SmallVec::<[_; 4]>::from_elem((first, 0), 1);
        for next in ids[1..].iter().map(|&it| &self.graph[it]) {
            let ((Op::Load(_), Op::Load(other)) | (Op::Store(_), Op::Store(other))) =
                (first.op, next.op)
            else {
                break;
            };
            let distance = other.offset.wrapping_sub(access.offset);
            let is_like = Access {
                offset: access.offset,
                ..other
            } == access
                && next.args[..3] == first.args[..3];
            let follows = distance > nodes[nodes.len() - 1].1
                && distance < ROW_BYTES
                && distance.is_multiple_of(4);
            if !(is_like && follows && access.bytes == 4 && next.level == first.level) {
                break;
            }
            nodes.push((next, distance));
        }
        let region = self.region(
            self.first_lane(first.args[0]),
            !matches!(first.op, Op::Load(_)),
        );
        Some(Record {
            nodes,
            access,
            region,
        })
    }

    fn region(&self, number: Var, is_written: bool) -> Region {
        let (b, last) = (self.b, self.field(thread::LAST_REGION));
        let entry = b.choose(Test::pointers(number, Relation::Below, last), number, last);
        let entry = b.pointer(Mul, entry, b.constant(region::BYTES));
        let field = |offset| {
            let address = Address::at(self.field(thread::REGIONS), offset).indexed(entry, 0);
            b.pure(
                Class::Scalar,
                Action::new(Machine::Load(8), &[]).at(address),
            )
        };
        let [private, workgroup] = self.lowered.batch.memory_bytes();
        let len = match b.as_constant(number).map(|it| it as u32) {
            Some(regions::PRIVATE) => b.constant(private as u64),
            Some(regions::WORKGROUP) => b.constant(workgroup as u64),
            Some(regions::TABLES) if !is_written => {
                b.constant(4 * self.lowered.tables.len() as u64)
            }
            _ => field(if is_written {
                region::WRITABLE
            } else {
                region::READABLE
            }),
        };
        Region {
            start: field(region::START),
            len,
        }
    }

    /// A stepped word as a scalar and offsets that do not wrap, and are as small as they can be.
    fn without_wrapping(&self, stepped: Stepped) -> (Var, [u64; BLOCK]) {
        let offsets = self.offsets.of(stepped);
        let from_first = offsets.map(|it| it.wrapping_sub(offsets[0]).cast_signed());
        let least = offsets[0].wrapping_add_signed(from_first.into_iter().fold(0, i32::min));
        // Accesses that differ by a small constant then share their pointer.
        let moved = if least < 1 << 16 { 0 } else { least };
        (
            self.b.word_by(Add, stepped.base, moved),
            offsets.map(|it| it.wrapping_sub(moved).into()),
        )
    }

    /// `None` also if some lane is sure to be out of bounds. It may be an idle one.
    pub(super) fn pattern(&self, record: &Record<'_>) -> Option<Pattern> {
        let (b, access, args) = (self.b, record.access, &record.nodes[0].0.args);
        let is_stepped = |&word: &_| {
            matches!(self.value(word), super::Value::Stepped(_)) || self.is_uniform(word)
        };
        args[1..3].iter().all(is_stepped).then_some(())?;
        let (base, bases) = self.without_wrapping(self.stepped(args[1])?);
        let (index, indexes) = self.without_wrapping(self.stepped(args[2])?);
        let mut offsets = [0; BLOCK];
        for (lane, offset) in offsets.iter_mut().enumerate() {
            let sum = indexes[lane] * u64::from(access.scale) + bases[lane];
            *offset =
                (sum < FARTHEST - u64::from(access.offset)).then(|| sum as u32 + access.offset)?;
        }
        let limit = u64::from(access.limit)
            .checked_sub(indexes.into_iter().fold(0, u64::max))
            .filter(|&it| it > 0)?;
        let ends_first = u64::from(access.limit) * u64::from(access.scale) < 1 << 31;
        let origin = b.pointer(Add, b.pointer(Mul, index, b.constant(access.scale)), base);
        Some(Pattern {
            offsets,
            is_uniform: self.is_uniform(args[1]) && self.is_uniform(args[2]),
            origin,
            index,
            limit: ends_first.then_some(limit as u32),
            region: record.region,
        })
    }

    /// The tests that every lane's index is in bounds, and so are `end` bytes from the origin.
    fn tests(&self, pattern: &Pattern, end: u32) -> impl Iterator<Item = Test> + use<> {
        let b = self.b;
        let fits = Test::pointers(
            pattern.origin,
            Relation::Below,
            b.excess(pattern.region.len, b.constant(end - 1)),
        );
        let index = pattern
            .limit
            .map(|limit| Test::words(pattern.index, Relation::Below, b.constant(limit)));
        index.into_iter().chain([fits])
    }

    /// The origin, in code that has gone to `outside` unless so many bytes from it are in bounds.
    pub(super) fn checked(&self, pattern: &Pattern, end: u32, outside: Mark) -> Address {
        self.tests(pattern, end)
            .for_each(|test| self.b.branch(test.negated(), outside));
        Address::at(self.b.pointer(Add, pattern.region.start, pattern.origin), 0)
    }

    /// The place of `bytes` that all lanes share, or else of a field in the thread's frame.
    pub(super) fn shared_place(
        &self,
        pattern: &Pattern,
        offset: u32,
        bytes: u8,
        instead: u32,
    ) -> Address {
        let (b, offset) = (self.b, pattern.offsets[0] + offset);
        let inside = b.pointer(Add, pattern.region.start, pattern.origin);
        let outside = b.pointer(
            Add,
            Var::THREAD,
            b.constant(u64::from(instead).wrapping_sub(offset.into())),
        );
        let tests = self.tests(pattern, offset + u32::from(bytes));
        Address::at(
            tests.fold(inside, |place, test| b.choose(test, place, outside)),
            offset,
        )
    }

    pub(super) fn scatter(&self, record: &Record<'_>) -> Scatter {
        let (b, access, args) = (self.b, record.access, &record.nodes[0].0.args);
        let [scale, limit] = [access.scale, access.limit].map(|it| b.words(|_| it));
        let with_base = |bases: Parts| {
            let indexes = self.parts(args[2]);
            b.each(|part| {
                templates::offset(b.vector(bases[part]), b.vector(indexes[part]), scale, limit).var
            })
        };
        let (origin, offsets) = match [1, 2].map(|at| self.is_uniform(args[at])) {
            [_, true] => {
                let index = self.first_lane(args[2]);
                let is_inside = Test::words(index, Relation::Below, b.constant(access.limit));
                (
                    b.choose(
                        is_inside,
                        b.pointer(Mul, index, b.constant(access.scale)),
                        b.constant(u32::MAX),
                    ),
                    self.parts(args[1]),
                )
            }
            // The region ends before such a limit does.
            [true, false] if u64::from(access.limit) * u64::from(access.scale) >= 1 << 31 => {
                let (indexes, last) = (self.parts(args[2]), (1_u32 << 31).div_ceil(access.scale));
                (
                    self.first_lane(args[1]),
                    b.each(|part| {
                        b.vector(indexes[part])
                            .by(VectorOp::MinUnsigned, last)
                            .times(scale)
                            .var
                    }),
                )
            }
            [true, false] => (self.first_lane(args[1]), with_base([scale.int(0).var; 4])),
            [false, false] => (b.constant(0_u32), with_base(self.parts(args[1]))),
        };
        let address = Address::at(b.pointer(Add, record.region.start, origin), access.offset);
        Scatter {
            offsets,
            address,
            left: b.excess(record.region.len, origin),
        }
    }

    /// What an offset must be below, for `bytes` from it to be in bounds.
    pub(super) fn bound(&self, scatter: &Scatter, bytes: u32) -> Var {
        self.b.excess(
            scatter.left,
            self.b.constant(scatter.address.offset + bytes - 1),
        )
    }

    /// The lanes, idle or not, whose `bytes` are in bounds.
    pub(super) fn inside(&self, scatter: &Scatter, bytes: u32) -> Parts {
        let (b, bound) = (self.b, self.b.repeated(self.bound(scatter, bytes)));
        b.each(|part| b.vector(scatter.offsets[part]).below(b.vector(bound)).var)
    }

    /// Goes to `outside` unless every active lane has `bytes` in bounds.
    pub(super) fn check_all(&self, scatter: &Scatter, bytes: u32, outside: Mark) {
        let inside = self.active_bits(self.inside(scatter, bytes));
        self.b.branch(
            Test::words(inside, Relation::NotEqual, self.active),
            outside,
        );
    }
}
