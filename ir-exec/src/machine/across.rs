//! Operations across the lanes of a subgroup, or of a cluster in one. Their arguments are in
//! varying registers, which are never their results' too.

use std::marker::PhantomData;

use super::arithmetic::on_lanes;
use super::patterns::kernel_for;
use super::raw::{Isa, Vectorized};
use super::{BLOCK, Block, Build, Chunk, Instr, Kernel, Machine, Variants};
use crate::alu::{Alu, Function, narrow};
use crate::graph::{Across, Op, Span};

#[inline(always)]
fn decode(instr: &Instr) -> (Across, usize) {
    match instr.op {
        Op::Across(across, size) => (across, size.into()),
        _ => unreachable!("the instruction works across lanes"),
    }
}

/// Calls `visit` with the first lane and the active bits of each cluster that has any.
#[inline(always)]
fn for_each_cluster(machine: &Machine, size: usize, mut visit: impl FnMut(usize, u128)) {
    let blocks = machine.active.blocks();
    if size <= BLOCK {
        for live in blocks {
            for first in (0..BLOCK >> size.ilog2()).map(|cluster| cluster * size) {
                let bits = live.bits >> first & u32::MAX >> (BLOCK - size);
                if bits != 0 {
                    visit(live.block as usize * BLOCK + first, bits.into());
                }
            }
        }
    } else {
        let first = |block: u32| (block as usize * BLOCK) & !(size - 1);
        for cluster in blocks.chunk_by(|a, b| first(a.block) == first(b.block)) {
            let place = |block: u32| block as usize * BLOCK % size;
            let bits = cluster
                .iter()
                .map(|it| u128::from(it.bits) << place(it.block));
            visit(first(cluster[0].block), bits.sum());
        }
    }
}

/// Any such operation.
pub(crate) fn any(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    let (across, size) = decode(instr);
    let results = machine.lanes(instr.results[0]);
    let arg = |at: usize| machine.lanes(instr.args[at]);
    // Clusters come in order, so a fill spoils only those that are still to be done.
    match across {
        Across::First => for_each_cluster(machine, size, |first, bits| {
            results.fill(first, first + size, bits.trailing_zeros());
        }),
        Across::Ballot(word) => for_each_cluster(machine, size, |first, bits| {
            let (start, conditions) = (32 * usize::from(word), arg(0));
            let holds = |lane: usize| conditions.lane(first + start + lane).get() & (1_u32 << lane);
            let votes: u32 = (0..size.min(32)).map(holds).sum();
            results.fill(first, first + size, votes & (bits >> start) as u32);
        }),
        Across::Shuffle => for_each_cluster(machine, size, |first, bits| {
            let (values, sources) = (arg(0), arg(1));
            for lane in first..first + size {
                let source = sources.lane(lane).get();
                let active = bits.unbounded_shr(source) & 1 != 0;
                let value = active.then(|| values.lane(first + source as usize).get());
                results.lane(lane).set(value.unwrap_or(0));
            }
        }),
        Across::Derivative { .. } => unreachable!("it has a kernel of its own"),
        Across::Scan(alu, span) => for_each_cluster(machine, size, |first, bits| {
            scan_cluster(machine, instr, (alu, span), first..first + size, bits);
        }),
    }
    pc + 1
}

fn scan_cluster(
    machine: &Machine,
    instr: &Instr,
    (alu, span): (Alu, Span),
    lanes: std::ops::Range<usize>,
    bits: u128,
) {
    let wide = instr.arg_count == 4;
    let mut sum = machine.number(instr, 1 + usize::from(wide), wide, lanes.start);
    for lane in lanes
        .clone()
        .filter(|lane| bits >> (lane - lanes.start) & 1 != 0)
    {
        let (before, value) = (sum, machine.number(instr, 0, wide, lane));
        sum = if wide {
            alu.wide()(sum, value, 0, 0)
        } else {
            alu.narrow()(sum as u32, value as u32, 0, 0).into()
        };
        machine.set_number(
            instr,
            wide,
            lane,
            if span == Span::Exclusive { before } else { sum },
        );
    }
    if span == Span::All {
        lanes.for_each(|lane| machine.set_number(instr, wide, lane, sum));
    }
}

/// A shuffle or a ballot, in clusters that each are one block.
struct Whole;

impl Vectorized for Whole {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let (values, results) = (
            machine.lanes(instr.args[0]).0,
            machine.lanes(instr.results[0]).0,
        );
        let is_shuffle = decode(instr).0 == Across::Shuffle;
        for live in machine.active.blocks() {
            let block = live.block as usize;
            let mut chunks = [[0; 8]; 4];
            for (at, chunk) in chunks.iter_mut().enumerate() {
                *chunk = I::blend(live.bits, at, values[block].0[at].get(), [0; 8]);
            }
            if !is_shuffle {
                let votes = (0..4).fold(0, |all, at| all | I::signs(chunks[at]) << (8 * at));
                results[block].0.iter().for_each(|it| it.set([votes; 8]));
                continue;
            }
            let [low, high]: [[u32; 16]; 2] = bytemuck::cast(chunks);
            for (sources, result) in machine.lanes(instr.args[1]).0[block]
                .0
                .iter()
                .zip(&results[block].0)
            {
                let sources = sources.get();
                let (mut words, others) = (I::look_up(&low, sources), I::look_up(&high, sources));
                for lane in 0..8 {
                    let is_in = |half: u32| u32::from(sources[lane] >> 4 == half).wrapping_neg();
                    words[lane] = words[lane] & is_in(0) | others[lane] & is_in(1);
                }
                result.set(I::whole(words));
            }
        }
        pc + 1
    }
}

pub(crate) fn kernel(across: Across, size: u8, build: Build) -> Kernel {
    match across {
        Across::Shuffle | Across::Ballot(0) if usize::from(size) == BLOCK => {
            Variants::of::<Whole>().built(build)
        }
        _ => Kernel::plain(any),
    }
}

/// A 32-bit scan of clusters that are whole chunks of one block. Its identity is uniform.
struct Scan<F>(PhantomData<F>);

/// Lane `n` gets the lane of `values` that `from(n)` names, or `fill` if that is negative.
#[inline(always)]
fn moved<I: Isa>(values: Chunk, fill: u32, from: impl Fn(isize) -> isize) -> Chunk {
    let mut result = [fill; 8];
    for (lane, result) in result.iter_mut().enumerate() {
        if let Ok(from) = usize::try_from(from(lane as isize)) {
            *result = values[from];
        }
    }
    I::whole(result)
}

impl<F: Function> Vectorized for Scan<F> {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let (Across::Scan(_, span), size) = decode(instr) else {
            unreachable!("the instruction is a scan");
        };
        let (values, results) = (
            machine.lanes(instr.args[0]).0,
            machine.lanes(instr.results[0]).0,
        );
        let identity = machine.uniform(instr.args[1]);
        for live in machine.active.blocks() {
            let (values, results) = (&values[live.block as usize], &results[live.block as usize]);
            let mut chunks = [[identity; 8]; 4];
            for (at, chunk) in chunks.iter_mut().enumerate() {
                *chunk = I::blend(live.bits, at, values.0[at].get(), *chunk);
            }
            match size {
                8 => Self::scan::<I, 1>(span, identity, &chunks, results),
                16 => Self::scan::<I, 2>(span, identity, &chunks, results),
                _ => Self::scan::<I, 4>(span, identity, &chunks, results),
            }
        }
        pc + 1
    }
}

impl<F: Function> Scan<F> {
    /// Scans a block whose clusters are `N` chunks each.
    #[inline(always)]
    fn scan<I: Isa, const N: usize>(
        span: Span,
        identity: u32,
        chunks: &[Chunk; 4],
        results: &Block,
    ) {
        let clusters = chunks.as_chunks::<N>().0.iter();
        for (cluster, results) in clusters.zip(results.0.as_chunks::<N>().0) {
            if span == Span::All {
                let mut sum = cluster[0];
                for &chunk in &cluster[1..] {
                    sum = Self::combine::<I>(sum, chunk);
                }
                let sum = Self::combine::<I>(sum, moved::<I>(sum, 0, |lane| lane ^ 4));
                let sum = Self::combine::<I>(sum, moved::<I>(sum, 0, |lane| lane ^ 2));
                let sum = F::apply(sum[0], sum[1], 0, 0);
                results.iter().for_each(|result| result.set([sum; 8]));
                continue;
            }
            let mut before = identity;
            for (&sum, result) in cluster.iter().zip(results) {
                let sum = Self::combine::<I>(moved::<I>(sum, identity, |lane| lane - 1), sum);
                let sum = Self::combine::<I>(moved::<I>(sum, identity, |lane| lane - 2), sum);
                let sum = Self::combine::<I>(moved::<I>(sum, identity, |lane| lane - 4), sum);
                let sum = Self::combine::<I>([before; 8], sum);
                result.set(match span {
                    Span::Exclusive => moved::<I>(sum, before, |lane| lane - 1),
                    Span::Inclusive | Span::All => sum,
                });
                before = sum[7];
            }
        }
    }

    #[inline(always)]
    fn combine<I: Isa>(a: Chunk, b: Chunk) -> Chunk {
        I::whole(on_lanes::<F>(a, b, [0; 8], [0; 8]))
    }
}

pub(crate) fn scan_kernel(alu: Alu, size: u8) -> Option<Variants> {
    let kernel = kernel_for!(alu, |F| Variants::of::<Scan<F>>(), narrow:
        IAdd UMin UMax SMin SMax And Or FAdd FMin FMax);
    kernel.filter(|_| (8..=32).contains(&size))
}

/// A derivative. Where a lane that it needs is not active, it takes the quad's other row or column,
/// or else is zero: Vulkan leaves that open, and an idle lane holds anything.
pub(crate) struct Derivative;

impl Vectorized for Derivative {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let (
            Across::Derivative {
                is_vertical,
                is_fine,
            },
            _,
        ) = decode(instr)
        else {
            unreachable!("the instruction is a derivative");
        };
        let (values, results) = (
            machine.lanes(instr.args[0]).0,
            machine.lanes(instr.results[0]).0,
        );
        for live in machine.active.blocks() {
            let (values, results) = (&values[live.block as usize], &results[live.block as usize]);
            match (is_vertical, is_fine) {
                (false, true) => differences::<I>(values, results, |it| it & !1, 1),
                (true, true) => differences::<I>(values, results, |it| it & !2, 2),
                (false, false) => differences::<I>(values, results, |it| it & 4, 1),
                (true, false) => differences::<I>(values, results, |it| it & 4, 2),
            }
            let broken = (live.bits ^ live.bits >> 1) & 0x7777_7777;
            if broken != 0 {
                for quad in (0..BLOCK).step_by(4).filter(|quad| broken >> quad & 7 != 0) {
                    mend_quad(
                        values,
                        results,
                        quad,
                        live.bits,
                        1 + usize::from(is_vertical),
                    );
                }
            }
        }
        pc + 1
    }
}

/// Each lane gets the change from the lane that `from` names to the one `step` further on.
#[inline(always)]
fn differences<I: Isa>(
    values: &Block,
    results: &Block,
    from: impl Fn(isize) -> isize,
    step: isize,
) {
    for (value, result) in values.0.iter().zip(&results.0) {
        let start = moved::<I>(value.get(), 0, &from);
        let end = moved::<I>(value.get(), 0, |lane| from(lane) + step);
        result.set(on_lanes::<narrow::FSub>(end, start, [0; 8], [0; 8]));
    }
}

/// At most one row or column of this quad is whole.
#[cold]
fn mend_quad(values: &Block, results: &Block, quad: usize, active: u32, step: usize) {
    let is_whole = |&first: &usize| active >> first & active >> (first + step) & 1 != 0;
    let value = |lane| f32::from_bits(values.lane(lane).get());
    let first = [quad, quad + 3 - step].into_iter().find(is_whole);
    let difference = first.map_or(0.0, |first| value(first + step) - value(first));
    (quad..quad + 4).for_each(|lane| results.lane(lane).set(difference.to_bits()));
}
