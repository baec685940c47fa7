//! Votes, shuffles and derivatives, across the lanes of a subgroup or of a cluster in one. Their
//! arguments are in varying registers, which are never their results' too.

use super::arithmetic::{on_lanes, on_pair};
use super::raw::{Isa, Vectorized};
use super::{BLOCK, Block, Build, Chunk, Instr, Kernel, Live, Machine, Variants};
use crate::alu::narrow::{self, And, Eq, FindMsb, IAdd, ISub, Or, Shr};
use crate::graph::{Across, Op};

/// Each lane's number in its chunk.
pub(super) const LANES: Chunk = [0, 1, 2, 3, 4, 5, 6, 7];

/// For any such operation but a scan.
pub(crate) fn kernel(across: Across, size: u8, build: Build) -> Kernel {
    let variants = match (across, usize::from(size) <= BLOCK) {
        (Across::Derivative { .. }, _) => Variants::of::<Derivative>(),
        (Across::Shuffle, true) => Variants::of::<Shuffle>(),
        (_, true) => Variants::of::<Vote>(),
        (_, false) => Variants::of::<OverBlocks>(),
    };
    variants.built(build)
}

#[inline(always)]
fn decode(instr: &Instr) -> (Across, usize) {
    match instr.op {
        Op::Across(across, size) => (across, size.into()),
        _ => unreachable!("the instruction works across lanes"),
    }
}

/// For each lane of a block's chunk, the number in the block of its cluster's first lane.
#[inline(always)]
fn cluster_starts<I: Isa>(chunk: usize, size: usize) -> Chunk {
    let lanes = on_pair::<I, IAdd>(LANES, [8 * chunk as u32; 8]);
    on_pair::<I, And>(lanes, [!(size as u32 - 1); 8])
}

/// The live lanes in which a condition holds.
#[inline(always)]
fn votes<I: Isa>(live: Live, conditions: &[Block]) -> u32 {
    let mut bits = 0;
    for (chunk, conditions) in conditions[live.block as usize].0.iter().enumerate() {
        bits |= I::signs(conditions.get()) << (8 * chunk);
    }
    bits & live.bits
}

/// A ballot or the first lane, in clusters of at most one block.
struct Vote;

impl Vectorized for Vote {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let ((across, size), results) = (decode(instr), machine.lanes(instr.results[0]).0);
        let is_first = across == Across::First;
        for &live in machine.active.blocks() {
            let bits = match is_first {
                true => live.bits,
                false => votes::<I>(live, machine.lanes(instr.args[0]).0),
            };
            let results = &results[live.block as usize].0;
            if size == BLOCK {
                let word = if is_first {
                    bits.trailing_zeros()
                } else {
                    bits
                };
                results.iter().for_each(|it| it.set([word; 8]));
                continue;
            }
            for (chunk, result) in results.iter().enumerate() {
                let own = on_pair::<I, Shr>([bits; 8], cluster_starts::<I>(chunk, size));
                let mut own = on_pair::<I, And>(own, [(1 << size) - 1; 8]);
                if is_first {
                    let lowest = on_pair::<I, And>(own, on_pair::<I, ISub>([0; 8], own));
                    own = on_pair::<I, FindMsb>(lowest, lowest);
                }
                result.set(own);
            }
        }
        pc + 1
    }
}

/// A shuffle, in clusters of at most one block. An idle lane, or one outside the cluster, gives zero.
struct Shuffle;

impl Vectorized for Shuffle {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let (values, sources) = (
            machine.lanes(instr.args[0]).0,
            machine.lanes(instr.args[1]).0,
        );
        let (size, results) = (decode(instr).1, machine.lanes(instr.results[0]).0);
        for live in machine.active.blocks() {
            let block = live.block as usize;
            let mut chunks = [[0; 8]; 4];
            for (at, chunk) in chunks.iter_mut().enumerate() {
                *chunk = I::blend(live.bits, at, values[block].0[at].get(), [0; 8]);
            }
            let [low, high]: [[u32; 16]; 2] = bytemuck::cast(chunks);
            for (at, result) in results[block].0.iter().enumerate() {
                let sources = sources[block].0[at].get();
                let lanes = on_pair::<I, Or>(sources, cluster_starts::<I>(at, size));
                let words = match size {
                    ..=8 => I::permute(chunks[at], lanes),
                    _ => {
                        let is_high = on_pair::<I, narrow::Shl>(lanes, [27; 8]);
                        let (low, high) = (I::look_up(&low, lanes), I::look_up(&high, lanes));
                        on_lanes::<narrow::Select>(is_high, I::whole(high), I::whole(low), [0; 8])
                    }
                };
                let excess = on_pair::<I, And>(sources, [!(size as u32 - 1); 8]);
                result.set(on_pair::<I, And>(words, on_pair::<I, Eq>(excess, [0; 8])));
            }
        }
        pc + 1
    }
}

/// Any of those three, in clusters of several blocks.
struct OverBlocks;

impl Vectorized for OverBlocks {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let ((across, size), results) = (decode(instr), machine.lanes(instr.results[0]).0);
        let (values, count) = (machine.lanes(instr.args[0]).0, (size / BLOCK) as u32);
        for cluster in machine
            .active
            .blocks()
            .chunk_by(|a, b| a.block ^ b.block < count)
        {
            let place = |live: &Live| (live.block & (count - 1)) as usize;
            let word = match across {
                Across::First => {
                    (place(&cluster[0]) * BLOCK) as u32 + cluster[0].bits.trailing_zeros()
                }
                Across::Ballot(word) => match cluster.iter().find(|it| place(it) == word.into()) {
                    Some(&live) => votes::<I>(live, values),
                    None => 0,
                },
                _ => {
                    let mut table = [[[0; 8]; 4]; 4];
                    for live in cluster {
                        for (at, chunk) in values[live.block as usize].0.iter().enumerate() {
                            table[place(live)][at] = I::blend(live.bits, at, chunk.get(), [0; 8]);
                        }
                    }
                    let table = table.as_flattened().as_flattened();
                    for block in cluster.iter().map(|live| live.block as usize) {
                        let sources = &machine.lanes(instr.args[1]).0[block];
                        for lane in 0..BLOCK {
                            let value = table.get(sources.lane(lane).get() as usize);
                            results[block].lane(lane).set(value.copied().unwrap_or(0));
                        }
                    }
                    continue;
                }
            };
            for live in cluster {
                results[live.block as usize]
                    .0
                    .iter()
                    .for_each(|it| it.set([word; 8]));
            }
        }
        pc + 1
    }
}

/// Lane `n` gets the lane of `values` that `from(n)` names, or that of `fill` if that is negative.
#[inline(always)]
pub(super) fn moved<I: Isa>(values: Chunk, fill: Chunk, from: impl Fn(isize) -> isize) -> Chunk {
    let mut result = fill;
    for (lane, result) in result.iter_mut().enumerate() {
        if let Ok(from) = usize::try_from(from(lane as isize)) {
            *result = values[from];
        }
    }
    I::whole(result)
}

/// A derivative. Where a lane that it needs is not active, it takes the quad's other row or column,
/// or else is zero: Vulkan leaves that open, and an idle lane holds anything.
struct Derivative;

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
        let start = moved::<I>(value.get(), [0; 8], &from);
        let end = moved::<I>(value.get(), [0; 8], |lane| from(lane) + step);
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
