//! Loads and stores of one word or less for each lane.
//!
//! A chunk whose elements are neighbours, or are all one element, takes a single access.

use std::marker::PhantomData;
use std::sync::atomic::{Ordering, fence as thread_fence};

use super::address::{Address, Form, Transfer};
use super::arithmetic::on_pair;
use super::operand::Operand;
use super::raw::{Elements, Isa, Unit};
use super::{BLOCK, Block, Instr, Live, Machine, Variants};
use crate::alu::narrow::{IAdd, Or, Xor};
use crate::graph::Shape;

/// Up to so many lanes of a block are quicker one by one than as vectors.
const FEW_LANES: u32 = 4;

pub(crate) fn load_kernel(form: Form, bytes: u8) -> Variants {
    match bytes {
        1 => form.kernel::<Load<u8>>(),
        2 => form.kernel::<Load<u16>>(),
        _ => form.kernel::<Load<u32>>(),
    }
}

pub(crate) fn store_kernel(form: Form, bytes: u8) -> Variants {
    match bytes {
        1 => form.kernel::<Store<u8>>(),
        2 => form.kernel::<Store<u16>>(),
        _ => form.kernel::<Store<u32>>(),
    }
}

/// Whether in each chunk the live lanes' indexes are where even steps from the first lane lead.
#[inline(always)]
fn rises_by<I: Isa>(live: Live, indexes: &Block, step: u32) -> bool {
    let steps = I::whole(std::array::from_fn(|lane| step.wrapping_mul(lane as u32)));
    let mut strays = [0; 8];
    for chunk in 0..4 {
        let line = on_pair::<I, IAdd>([indexes.lane(8 * chunk).get(); 8], steps);
        let mut more = on_pair::<I, Xor>(indexes.0[chunk].get(), line);
        if live.bits != !0 {
            more = I::blend(live.bits, chunk, more, [0; 8]);
        }
        strays = on_pair::<I, Or>(strays, more);
    }
    I::is_zero(strays)
}

/// Whether the live lanes of each chunk address neighbours, whose indexes are `step` apart.
#[inline(always)]
pub(super) fn are_neighbours<I: Isa>(shape: Shape, live: Live, indexes: &Block, step: u32) -> bool {
    step != 0
        && match shape {
            Shape::Step(known) => known == step,
            _ => rises_by::<I>(live, indexes, step),
        }
}

/// The index of each chunk's first lane.
#[inline(always)]
pub(super) fn firsts(indexes: &Block, bias: u32) -> [u32; 4] {
    let first = |chunk: usize| indexes.lane(8 * chunk).get().wrapping_add(bias);
    [first(0), first(1), first(2), first(3)]
}

#[inline(always)]
fn load_lanes<T: Unit>(
    units: Elements<T>,
    live: Live,
    (indexes, bias): (&Block, u32),
    results: &Block,
) {
    for lane in live.lanes() {
        let index = indexes.lane(lane).get().wrapping_add(bias);
        results.lane(lane).set(units.get(index).into());
    }
}

/// Loads every lane, as a shape promises.
#[cold]
fn load_at_edge<T: Unit>(units: Elements<T>, indexes: (&Block, u32), results: &Block) {
    load_lanes(units, Live { block: 0, bits: !0 }, indexes, results);
}

struct Load<T>(PhantomData<T>);

impl<T: Unit> Transfer for Load<T> {
    #[inline(always)]
    fn run<'b, I: Isa>(
        machine: &Machine,
        instr: &Instr,
        address: Address,
        blocks: impl Iterator<Item = (Live, &'b Block)>,
    ) {
        let (units, bias) = (address.elements::<T>(0), address.bias);
        let ((chunks, step), results) = (units.chunks(), machine.lanes(instr.results[0]).0);
        let blocks = blocks.map(|(live, indexes)| (live, indexes, &results[live.block as usize]));
        macro_rules! spread {
            ($indexes:expr, $results:expr) => {
                units.fill($results, firsts($indexes, bias), |unit| [unit.into(); 8])
            };
        }
        macro_rules! copy {
            ($indexes:expr, $results:expr) => {
                chunks.fill(
                    $results,
                    firsts($indexes, bias),
                    #[inline(always)]
                    |all| T::widen_all::<I>(all),
                )
            };
        }
        match address.shape {
            Shape::Step(0) => {
                for (_, indexes, results) in blocks {
                    if !spread!(indexes, results) {
                        load_at_edge(units, (indexes, bias), results);
                    }
                }
            }
            Shape::Step(known) if known == step => {
                for (_, indexes, results) in blocks {
                    if !copy!(indexes, results) {
                        load_at_edge(units, (indexes, bias), results);
                    }
                }
            }
            shape => {
                for (live, indexes, results) in blocks {
                    let take = |lane, unit: T| results.lane(lane).set(unit.into());
                    let is_done = live.bits.count_ones() > FEW_LANES
                        && !address.is_mixed
                        && (are_neighbours::<I>(shape, live, indexes, step)
                            && copy!(indexes, results)
                            || shape == Shape::Varying
                                && rises_by::<I>(live, indexes, 0)
                                && spread!(indexes, results)
                            || units.gather_block::<I>(live, indexes, bias, take));
                    if !is_done {
                        load_lanes(units, live, (indexes, bias), results);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn store_lanes<T: Unit>(units: Elements<T>, live: Live, indexes: &Block, values: &Block) {
    for lane in live.lanes() {
        let value = T::truncate(values.lane(lane).get());
        units.set(indexes.lane(lane).get(), value);
    }
}

struct Store<T>(PhantomData<T>);

impl<T: Unit> Transfer for Store<T> {
    #[inline(always)]
    fn run<'b, I: Isa>(
        machine: &Machine,
        instr: &Instr,
        address: Address,
        blocks: impl Iterator<Item = (Live, &'b Block)>,
    ) {
        let (units, spare) = (address.elements::<T>(0), Block::default());
        let values = Operand::new(machine, instr, 3, &spare);
        let (chunks, step) = units.chunks();
        for (live, indexes) in blocks {
            let values = values.block(live);
            if live.bits.count_ones() <= FEW_LANES {
                store_lanes(units, live, indexes, values);
                continue;
            }
            if !are_neighbours::<I>(address.shape, live, indexes, step) {
                let value = |lane| T::truncate(values.lane(lane).get());
                if !units.scatter_block::<I>(live, indexes, value) {
                    store_lanes(units, live, indexes, values);
                }
                continue;
            }
            for chunk in 0..4 {
                let (first, new) = (indexes.lane(8 * chunk).get(), values.0[chunk].get());
                let bits = live.bits & 0xFF << (8 * chunk);
                if bits == 0xFF << (8 * chunk) && chunks.can_write(first) {
                    chunks.set(first, T::truncate_all::<I>(new));
                } else if bits != 0 && address.is_own && chunks.can_write(first) {
                    // In a buffer, another thread may own the elements of the idle lanes.
                    let old = T::widen_all::<I>(chunks.get(first));
                    chunks.set(first, T::truncate_all::<I>(I::blend(bits, chunk, new, old)));
                } else {
                    store_lanes(units, Live { bits, ..live }, indexes, values);
                }
            }
        }
    }
}

pub(crate) fn load_uniform(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    let address = Address::uniform(machine, instr);
    let word = match instr.access.bytes {
        1 => address.elements::<u8>(0).get(0).into(),
        2 => address.elements::<u16>(0).get(0).into(),
        _ => address.elements::<u32>(0).get(0),
    };
    machine.uniforms[instr.results[0] as usize] = word;
    pc + 1
}

/// Every lane has the same address, so only the last one's value would stay.
pub(crate) fn store_uniform(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    if let Some(last) = machine.active.blocks().last() {
        let lane = last.block as usize * BLOCK + last.bits.ilog2() as usize;
        let (address, value) = (
            Address::uniform(machine, instr),
            machine.arg(instr, 3, lane),
        );
        match instr.access.bytes {
            1 => address.elements(0).set(0, value as u8),
            2 => address.elements(0).set(0, value as u16),
            _ => address.elements(0).set(0, value),
        }
    }
    pc + 1
}

pub(crate) fn fence(_: &mut Machine, _: &Instr, pc: usize) -> usize {
    thread_fence(Ordering::SeqCst);
    pc + 1
}
