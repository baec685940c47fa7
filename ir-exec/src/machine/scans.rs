//! Reductions and scans over the active lanes of each cluster. The value is in varying registers,
//! which are never the result's too, and the identity is uniform.
//!
//! The order of a sum of floats shows in its result. Singles in clusters of 8 to 32 are added as a
//! tree. Every other sum, and every product, goes from the first lane to the last.

use std::marker::PhantomData;
use std::ops::Range;

use super::across::{LANES, moved};
use super::arithmetic::on_pair;
use super::patterns::kernel_for;
use super::raw::{Isa, Vectorized};
use super::wide::{Pair, on_wide_lanes};
use super::{BLOCK, Block, Instr, Live, Machine, Variants};
use crate::alu::{Alu, Function, WideFunction, narrow, wide};
use crate::graph::{Across, Op, Span};

pub(crate) fn kernel(alu: Alu, is_wide: bool, size: u8) -> Variants {
    let is_tree = match alu {
        Alu::FAdd => !is_wide && usize::from(size) <= BLOCK,
        _ => alu != Alu::FMul,
    };
    let kernel = match (is_wide, is_tree || size < 8) {
        (false, true) => kernel_for!(alu, |F| Variants::of::<ByChunks<Narrow<F>>>(), narrow:
            IAdd IMul UMin UMax SMin SMax And Or Xor FAdd FMul FMin FMax),
        (true, true) => kernel_for!(alu, |F| Variants::of::<ByChunks<Wide<F>>>(), wide:
            IAdd IMul UMin UMax SMin SMax And Or Xor FAdd FMul FMin FMax),
        (false, false) => {
            kernel_for!(alu, |F| Variants::of::<ByLanes<Narrow<F>>>(), narrow: FAdd FMul)
        }
        (true, false) => kernel_for!(alu, |F| Variants::of::<ByLanes<Wide<F>>>(), wide: FAdd FMul),
    };
    kernel.expect("SPIR-V has no other scan")
}

/// A function of two numbers. Where they have one word, the second is optimised away.
trait Combine {
    const WORDS: usize;
    fn one(a: u64, b: u64) -> u64;
    fn all<I: Isa>(a: Pair, b: Pair) -> Pair;
}

struct Narrow<F>(PhantomData<F>);

impl<F: Function> Combine for Narrow<F> {
    const WORDS: usize = 1;

    #[inline(always)]
    fn one(a: u64, b: u64) -> u64 {
        F::apply(a as u32, b as u32, 0, 0).into()
    }

    #[inline(always)]
    fn all<I: Isa>(a: Pair, b: Pair) -> Pair {
        [on_pair::<I, F>(a[0], b[0]), [0; 8]]
    }
}

struct Wide<F>(PhantomData<F>);

impl<F: WideFunction> Combine for Wide<F> {
    const WORDS: usize = 2;

    #[inline(always)]
    fn one(a: u64, b: u64) -> u64 {
        F::apply(a, b, 0, 0)
    }

    #[inline(always)]
    fn all<I: Isa>(a: Pair, b: Pair) -> Pair {
        on_wide_lanes::<I, F>(a, b, b)
    }
}

/// An instruction with its registers looked up.
struct Scan<'m, C> {
    span: Span,
    size: usize,
    values: [&'m [Block]; 2],
    results: [&'m [Block]; 2],
    identity: Pair,
    combine: PhantomData<C>,
}

#[inline(always)]
fn both_moved<I: Isa>(values: Pair, fill: Pair, from: impl Fn(isize) -> isize) -> Pair {
    [
        moved::<I>(values[0], fill[0], &from),
        moved::<I>(values[1], fill[1], &from),
    ]
}

impl<'m, C: Combine> Scan<'m, C> {
    #[inline(always)]
    fn new(machine: &'m Machine, instr: &Instr) -> Self {
        let Op::Across(Across::Scan(_, span), size) = instr.op else {
            unreachable!("the instruction is a scan");
        };
        let last = C::WORDS - 1;
        let identity = |word: usize| [machine.arg(instr, C::WORDS + word, 0); 8];
        Self {
            span,
            size: size.into(),
            values: [
                machine.lanes(instr.args[0]).0,
                machine.lanes(instr.args[last]).0,
            ],
            results: [
                machine.lanes(instr.results[0]).0,
                machine.lanes(instr.results[last]).0,
            ],
            identity: [identity(0), identity(last)],
            combine: PhantomData,
        }
    }

    /// The active blocks, with those of one cluster together.
    #[inline(always)]
    fn groups(&self, machine: &'m Machine) -> impl Iterator<Item = &'m [Live]> {
        let blocks = (self.size / BLOCK) as u32;
        (machine.active.blocks()).chunk_by(move |a, b| a.block ^ b.block < blocks)
    }

    /// A chunk's values, with the identity in its idle lanes.
    #[inline(always)]
    fn get<I: Isa>(&self, live: Live, chunk: usize) -> Pair {
        let value = |word: usize| self.values[word][live.block as usize].0[chunk % 4].get();
        [
            I::blend(live.bits, chunk, value(0), self.identity[0]),
            I::blend(live.bits, chunk, value(1), self.identity[1]),
        ]
    }

    #[inline(always)]
    fn set(&self, live: Live, chunk: usize, sums: Pair) {
        for (results, words) in self.results.iter().zip(sums).take(C::WORDS) {
            results[live.block as usize].0[chunk % 4].set(words);
        }
    }

    /// Reduces the cluster that has these chunks of these blocks.
    #[inline(always)]
    fn reduce<I: Isa>(&self, blocks: &[Live], chunks: Range<usize>) {
        let (mut sum, mut skipped) = (self.get::<I>(blocks[0], chunks.start), 1);
        for &live in blocks {
            for chunk in chunks.start + std::mem::take(&mut skipped)..chunks.end {
                sum = C::all::<I>(sum, self.get::<I>(live, chunk));
            }
        }
        let sum = C::all::<I>(sum, both_moved::<I>(sum, sum, |lane| lane ^ 4));
        let sum = C::all::<I>(sum, both_moved::<I>(sum, sum, |lane| lane ^ 2));
        let sum = C::all::<I>(
            both_moved::<I>(sum, sum, |_| 0),
            both_moved::<I>(sum, sum, |_| 1),
        );
        for &live in blocks {
            for chunk in chunks.clone() {
                self.set(live, chunk, sum);
            }
        }
    }

    /// Scans such a cluster.
    #[inline(always)]
    fn scan<I: Isa>(&self, blocks: &[Live], chunks: Range<usize>) {
        let (identity, mut before) = (self.identity, self.identity);
        for &live in blocks {
            for chunk in chunks.clone() {
                let sum = self.get::<I>(live, chunk);
                let sum = C::all::<I>(both_moved::<I>(sum, identity, |lane| lane - 1), sum);
                let sum = C::all::<I>(both_moved::<I>(sum, identity, |lane| lane - 2), sum);
                let sum = C::all::<I>(both_moved::<I>(sum, identity, |lane| lane - 4), sum);
                let sum = C::all::<I>(before, sum);
                let results = match self.span {
                    Span::Exclusive => both_moved::<I>(sum, before, |lane| lane - 1),
                    Span::Inclusive | Span::All => sum,
                };
                self.set(live, chunk, results);
                before = both_moved::<I>(sum, sum, |_| 7);
            }
        }
    }

    /// Does the clusters of a chunk that has several. Each lane takes in its cluster's in order.
    #[inline(always)]
    fn within_chunk<I: Isa>(&self, live: Live, chunk: usize) {
        let (values, mut sum) = (self.get::<I>(live, chunk), self.identity);
        let firsts = on_pair::<I, narrow::And>(LANES, [!(self.size as u32 - 1); 8]);
        let ends = match self.span {
            Span::All => [8; 8],
            Span::Inclusive => on_pair::<I, narrow::IAdd>(LANES, [1; 8]),
            Span::Exclusive => LANES,
        };
        for place in 0..self.size as u32 {
            let sources = on_pair::<I, narrow::IAdd>(firsts, [place; 8]);
            let takers = I::signs(on_pair::<I, narrow::SLt>(sources, ends));
            let terms = [
                I::blend(takers, 0, I::permute(values[0], sources), self.identity[0]),
                I::blend(takers, 0, I::permute(values[1], sources), self.identity[1]),
            ];
            sum = C::all::<I>(sum, terms);
        }
        self.set(live, chunk, sum);
    }
}

struct ByChunks<C>(PhantomData<C>);

impl<C: Combine> Vectorized for ByChunks<C> {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let scan = Scan::<C>::new(machine, instr);
        let count = (scan.size / 8).clamp(1, 4);
        for blocks in scan.groups(machine) {
            let mut first = 0;
            while first < 4 {
                match (scan.size, scan.span) {
                    (..8, _) => scan.within_chunk::<I>(blocks[0], first),
                    // The usual case is compiled apart, so that its loops are unrolled.
                    (BLOCK, Span::All) if C::WORDS == 1 => scan.reduce::<I>(&blocks[..1], 0..4),
                    (_, Span::All) => scan.reduce::<I>(blocks, first..first + count),
                    _ => scan.scan::<I>(blocks, first..first + count),
                }
                first += count;
            }
        }
        pc + 1
    }
}

/// For clusters of whole chunks.
struct ByLanes<C>(PhantomData<C>);

impl<C: Combine> Vectorized for ByLanes<C> {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let scan = Scan::<C>::new(machine, instr);
        let number = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
        let count = scan.size.min(BLOCK);
        for blocks in scan.groups(machine) {
            for first in (0..BLOCK).step_by(count) {
                let mut sum = number(scan.identity[0][0], scan.identity[1][0]);
                for &Live { block, bits } in blocks {
                    let [values, results] = [scan.values, scan.results]
                        .map(|[low, high]| [&low[block as usize], &high[block as usize]]);
                    let bits = bits & (u32::MAX >> (BLOCK - count)) << first;
                    for lane in (Live { block, bits }).lanes() {
                        let before = sum;
                        sum = C::one(
                            sum,
                            number(values[0].lane(lane).get(), values[1].lane(lane).get()),
                        );
                        let result = match scan.span {
                            Span::All => continue,
                            Span::Inclusive => sum,
                            Span::Exclusive => before,
                        };
                        for (results, word) in
                            results.iter().zip([result, result >> 32]).take(C::WORDS)
                        {
                            results.lane(lane).set(word as u32);
                        }
                    }
                }
                if scan.span == Span::All {
                    for &live in blocks {
                        for chunk in first / 8..(first + count) / 8 {
                            scan.set(live, chunk, [[sum as u32; 8], [(sum >> 32) as u32; 8]]);
                        }
                    }
                }
            }
        }
        pc + 1
    }
}
