//! Loads. A gather is slow, so each tries first to load whole vectors and move their words to the
//! lanes: by a plan if its pattern is known, and else after a look at its offsets.

use super::addresses::{Pattern, Record, Scatter};
use super::stepped::Stepped;
use super::{Translator, Value};
use crate::graph::{Level, Node};
use crate::machine::BLOCK;

use crate::native::Isa;
use crate::native::builder::Parts;
use crate::native::frame::thread;
use crate::native::listing::{Action, Address, Class, Mark, Op, Relation, Var};
use crate::native::scalars::Test;
use crate::native::vector_ops::VectorOp::*;
use crate::native::vectors::Vector;

/// Past so many windows for a part, taking each lane alone does better.
const MOST_WINDOWS: usize = 4;

/// Bytes that are loaded together, and the lanes of a part that find their own there.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Window {
    start: u32,
    /// Whole words.
    len: u32,
    lanes: u16,
}

/// The windows of at most `size` bytes that hold `bytes` at each of these offsets.
fn windows(offsets: &[u32], bytes: u32, size: u32) -> Option<Vec<Window>> {
    let (first, end) = (*offsets.iter().min()?, offsets.iter().max()? + bytes);
    offsets
        .iter()
        .all(|it| (it - first).is_multiple_of(bytes))
        .then_some(())?;
    let (mut windows, mut left) = (Vec::new(), Vec::from_iter(offsets.iter().copied().zip(0..)));
    while let Some(&(start, _)) = left.iter().min() {
        let inside = Vec::from_iter(left.extract_if(.., |it| it.0 - start < size));
        let used = inside
            .iter()
            .map(|it| it.0 + bytes - start)
            .fold(0, u32::max);
        // It reaches no further than the lanes do, since the region may end there.
        let len = match used {
            ..=4 => 4,
            _ if used.next_power_of_two().max(size.min(64)) <= end - first => {
                used.next_power_of_two().max(size.min(64))
            }
            _ => used.next_multiple_of(4),
        };
        let start = start.min(end.saturating_sub(len)).max(first);
        windows.push(Window {
            start,
            len,
            lanes: inside.iter().map(|it| 1 << it.1).sum(),
        });
    }
    (windows.len() <= MOST_WINDOWS).then_some(windows)
}

impl<'a> Translator<'a> {
    /// Says how many nodes it has done.
    pub(super) fn load(&mut self, record: &Record<'_>) -> usize {
        let values = match self.pattern(record) {
            Some(pattern) if pattern.is_uniform => {
                let bytes = record.access.bytes;
                let load = |&(_, offset): &(&Node, u32)| {
                    self.b.load_scalar(
                        self.shared_place(&pattern, offset, bytes, thread::ZERO),
                        bytes,
                    )
                };
                record
                    .nodes
                    .iter()
                    .map(load)
                    .map(|it| Value::Stepped(Stepped::uniform(it)))
                    .collect()
            }
            pattern => {
                let planned = pattern.and_then(|it| self.load_planned(record, &it));
                Vec::from_iter(
                    planned
                        .unwrap_or_else(|| self.load_unplanned(record))
                        .into_iter()
                        .map(Value::Vector),
                )
            }
        };
        record
            .nodes
            .iter()
            .zip(values)
            .for_each(|((node, _), value)| self.define(node.result(), value));
        record.nodes.len()
    }

    /// The bytes that one permutation can choose from.
    fn window_bytes(&self) -> u32 {
        match self.b.isa {
            Isa::Avx512 => 128,
            Isa::Avx2 => 32,
        }
    }

    /// The vectors that hold `len` bytes. No other byte is read.
    fn tables(&self, address: Address, len: u32) -> Vec<Vector<'a>> {
        let (b, size) = (self.b, self.b.isa.vector_bytes());
        let table = |start: u32| match len - start {
            left if left >= size => b.load_vector(address.plus(start)),
            left => b.load_where(
                address.plus(start),
                b.lanes_where(|lane| 4 * (lane as u32) < left),
            ),
        };
        (0..len).step_by(size as usize).map(table).collect()
    }

    /// Takes from each word the `bytes` that start so many bytes into it.
    fn narrowed(words: Vector<'a>, offsets: impl FnOnce() -> Vector<'a>, bytes: u32) -> Vector<'a> {
        match bytes {
            4 => words,
            _ => words.apply(ShiftRight, &[offsets() << 3 & 24]) & ((1 << (8 * bytes)) - 1),
        }
    }

    fn load_planned(&mut self, record: &Record<'_>, pattern: &Pattern) -> Option<Vec<Parts>> {
        let (b, bytes, size) = (self.b, u32::from(record.access.bytes), self.window_bytes());
        let parts = Vec::from_iter(pattern.offsets.chunks(b.isa.lanes()));
        let plans = parts
            .iter()
            .map(|it| windows(it, bytes, size))
            .collect::<Option<Vec<_>>>();
        let permutations =
            |plan: &Vec<Window>| plan.iter().filter(|it| it.len > 4).count() * record.nodes.len();
        if b.isa == Isa::Avx2
            && plans
                .as_ref()
                .is_none_or(|it| it.iter().any(|plan| permutations(plan) > MOST_WINDOWS))
        {
            return Some(self.load_apart(record, pattern));
        }
        let plans = plans?;
        let end = plans.iter().flatten().map(|it| it.start + it.len).max()? + record.span() - bytes;
        let outside = b.mark();
        let origin = self.checked(pattern, end, outside);
        self.prefetch(record, pattern, origin);
        let load = |&(_, offset): &(&Node, u32)| {
            let mut loaded = [None; 4];
            b.each(|part| {
                let twin = (0..part)
                    .find(|&it| parts[it] == parts[part])
                    .and_then(|it| loaded[it]);
                *loaded[part].insert(twin.unwrap_or_else(|| {
                    self.load_part(origin.plus(offset), parts[part], &plans[part], bytes)
                        .var
                }))
            })
        };
        let usual = record.nodes.iter().map(load).collect();
        Some(b.or_else(usual, outside, true, || self.gather_each(record)))
    }

    /// A gang reads its own short piece of each row of a workgroup's data, and the processor does
    /// not foresee that outside a loop. So it asks for the piece of a later gang.
    fn prefetch(&self, record: &Record<'_>, pattern: &Pattern, origin: Address) {
        let (node, bytes) = (record.nodes[0].0, u32::from(record.access.bytes));
        let is_buffer = self.graph.constant(node.args[0]).is_none();
        if is_buffer
            && node.level == Level::BATCH
            && pattern.offsets.is_sorted_by(|a, b| a + bytes == *b)
        {
            let piece = BLOCK as u32 * bytes;
            for line in (2 * piece..3 * piece).step_by(64) {
                self.b.effect(
                    Action::new(Op::Prefetch { for_write: false }, &[])
                        .at(origin.plus(pattern.offsets[0] + line)),
                );
            }
        }
    }

    /// The words that a lane's record is loaded as.
    fn record_words(&self, record: &Record<'_>) -> usize {
        match self.b.isa {
            Isa::Avx512 => 4,
            Isa::Avx2 => record.span().div_ceil(4).next_power_of_two() as usize,
        }
    }

    /// Loads each lane's record at once, from the place that `place` gives for its part.
    fn load_records<P: Fn(usize) -> Address>(
        &self,
        record: &Record<'_>,
        place: impl Fn(usize) -> P,
    ) -> Vec<Parts> {
        let (b, mut columns) = (self.b, Vec::new());
        b.each(|part| {
            columns.push_mut(b.load_by_lanes(&place(part), self.record_words(record)))[0].var
        });
        let own = |words: Vector<'_>| match record.access.bytes {
            4 => words.var,
            bytes => (words & ((1 << (8 * bytes)) - 1)).var,
        };
        record
            .nodes
            .iter()
            .map(|it| b.each(|part| own(columns[part][it.1 as usize / 4])))
            .collect()
    }

    /// For lanes that lie far apart, at known distances.
    fn load_apart(&mut self, record: &Record<'_>, pattern: &Pattern) -> Vec<Parts> {
        let (b, outside) = (self.b, self.b.mark());
        let end =
            pattern.offsets.into_iter().fold(0, u32::max) + 4 * self.record_words(record) as u32;
        let origin = self.checked(pattern, end, outside);
        let usual = self.load_records(record, |part| {
            move |lane| origin.plus(pattern.offsets[part * b.isa.lanes() + lane])
        });
        b.or_else(usual, outside, true, || self.gather_each(record))
    }

    fn load_part(
        &self,
        origin: Address,
        offsets: &[u32],
        plan: &[Window],
        bytes: u32,
    ) -> Vector<'a> {
        let b = self.b;
        if (0..)
            .zip(offsets)
            .all(|(lane, &it)| it == offsets[0] + lane * bytes)
        {
            let op = [SpreadBytes, SpreadHalves, Load][bytes.ilog2() as usize];
            return b.load(Action::vector(op, &[]), origin.plus(offsets[0]));
        }
        let has = |window: &Window, lane: usize| window.lanes >> lane & 1 != 0;
        let inner = |lane: usize| {
            plan.iter()
                .find(|it| has(it, lane))
                .map_or(0, |it| offsets[lane] - it.start)
        };
        let words = plan.iter().fold(None, |others, window| {
            let own = match window.len {
                4 => b.load(Action::vector(LoadWord, &[]), origin.plus(window.start)),
                len => b
                    .words(|lane| inner(lane) / 4)
                    .look_up(&self.tables(origin.plus(window.start), len)),
            };
            Some(others.map_or(own, |others| {
                b.lanes_where(|lane| has(window, lane)).select(own, others)
            }))
        });
        Self::narrowed(
            words.expect("a part has lanes"),
            || b.words(|lane| inner(lane) % 4),
            bytes,
        )
    }

    fn load_unplanned(&mut self, record: &Record<'_>) -> Vec<Parts> {
        let (b, scatter, far) = (self.b, self.scatter(record), self.b.mark());
        let is_uniform = self.is_uniform(record.nodes[0].0.args[1]);
        let table_bytes = u64::from(record.access.limit) * u64::from(record.access.scale);
        let is_table = is_uniform
            && record.access.bytes == 4
            && record.access.scale.is_multiple_of(4)
            && (4..=128).contains(&table_bytes);
        let near = match is_table {
            true => self.load_from_table(
                record,
                &scatter,
                table_bytes as u32 - record.access.scale + 4,
                far,
            ),
            false => self.load_near(record, &scatter, far),
        };
        b.or_else(near, far, is_table, || match record.nodes.len() {
            1 if b.isa == Isa::Avx512 || is_table => self.gather_each(record),
            _ => {
                let outside = b.mark();
                let rows = self.load_rows(record, &scatter, outside);
                b.or_else(rows, outside, true, || self.gather_each(record))
            }
        })
    }

    /// From an array that is short enough to be loaded whole.
    fn load_from_table(
        &self,
        record: &Record<'_>,
        scatter: &Scatter,
        len: u32,
        outside: Mark,
    ) -> Vec<Parts> {
        let b = self.b;
        b.branch(
            b.is_zero(self.bound(scatter, len + record.span() - 4)),
            outside,
        );
        let load = |&(_, offset): &(&Node, u32)| {
            let mut tables = self.tables(scatter.address.plus(offset), len);
            tables.resize(tables.len().next_power_of_two(), tables[0]);
            b.each(|part| {
                let offsets = b.vector(scatter.offsets[part]);
                offsets
                    .signs()
                    .select(offsets.int(0), (offsets >> 2).look_up(&tables))
                    .var
            })
        };
        record.nodes.iter().map(load).collect()
    }

    /// Goes to `far` unless each part's active lanes lie in a window that starts at its first lane.
    fn load_near(&self, record: &Record<'_>, scatter: &Scatter, far: Mark) -> Vec<Parts> {
        let (b, bytes, size) = (self.b, u32::from(record.access.bytes), self.window_bytes());
        let firsts = b.each(|part| b.vector(scatter.offsets[part]).first_lane());
        let inner = b.each(|part| {
            let offsets = b.vector(scatter.offsets[part]);
            offsets.minus(offsets.int(0).look_up(&[offsets])).var
        });
        let strays =
            self.active_bits(b.each(|part| b.vector(inner[part]).has_any_of(!(size - bytes)).var));
        b.branch(b.is_zero(strays).negated(), far);
        let bound = self.bound(scatter, size + record.span() - bytes);
        firsts[..b.isa.parts()]
            .iter()
            .for_each(|&first| b.branch(Test::pointers(first, Relation::NotBelow, bound), far));
        let load = |&(_, offset): &(&Node, u32)| {
            b.each(|part| {
                let (inner, tables) = (
                    b.vector(inner[part]),
                    self.tables(scatter.address.plus(offset).indexed(firsts[part], 0), size),
                );
                Self::narrowed((inner >> 2).look_up(&tables), || inner, bytes).var
            })
        };
        record.nodes.iter().map(load).collect()
    }

    /// Loads each lane's record at once, and then sorts the words.
    fn load_rows(&self, record: &Record<'_>, scatter: &Scatter, outside: Mark) -> Vec<Parts> {
        let (b, lanes) = (self.b, self.b.isa.lanes());
        self.check_all(scatter, 4 * self.record_words(record) as u32, outside);
        // An active lane is in bounds, so the first bytes are too, for the idle ones.
        let exchange = Address::at(Var::THREAD, thread::EXCHANGE);
        b.store_block(
            exchange,
            b.each(|part| {
                self.active_in(part)
                    .only(b.vector(scatter.offsets[part]))
                    .var
            }),
        );
        self.load_records(record, |part| {
            b.places(scatter.address, exchange.plus(4 * (part * lanes) as u32))
        })
    }

    /// What any load can do.
    fn gather_each(&mut self, record: &Record<'_>) -> Vec<Parts> {
        let (b, scatter, bytes) = (self.b, self.scatter(record), u32::from(record.access.bytes));
        let gather = |this: &Self, offset: u32| {
            let inside = this.inside(&scatter, offset + 4);
            b.each(|part| {
                let (lanes, address) = (
                    b.truth(inside[part]) & this.active_in(part),
                    scatter.address.plus(offset),
                );
                let action = Action::new(Op::Vector(Gather), &[])
                    .under(lanes.var)
                    .at(address.indexed(scatter.offsets[part], 0));
                let words = b.vector(b.read(Class::Vector, action));
                if bytes == 4 {
                    words.var
                } else {
                    (words & ((1 << (8 * bytes)) - 1)).var
                }
            })
        };
        if bytes == 4 {
            return record.nodes.iter().map(|it| gather(self, it.1)).collect();
        }
        // A whole word is read, and a region's last bytes have none.
        let ([own, word], at_end) = (
            [bytes, 4].map(|it| self.active_bits(self.inside(&scatter, it))),
            b.mark(),
        );
        b.branch(Test::words(own, Relation::NotEqual, word), at_end);
        let usual = vec![gather(self, 0)];
        b.or_else(usual, at_end, true, || {
            vec![self.call_for_parts(record.nodes[0].0)]
        })
    }
}
