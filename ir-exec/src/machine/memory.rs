//! Loads, stores and atomics.
//!
//! The common address has one varying part. Its bounds are then worked out once for the batch, and
//! a chunk whose words are neighbours, or are all one word, takes a single access.

use std::cell::Cell;
use std::convert::identity;
use std::marker::PhantomData;
use std::sync::atomic::{Ordering, fence as thread_fence};

use bytemuck::Pod;

use super::arithmetic::{Expr, on_lanes};
use super::raw::{Elements, Isa, Region, Vectorized};
use super::{BLOCK, Block, Chunk, Instr, Machine, regions};
use crate::alu::{Alu, Function, narrow};
use crate::graph::{Op, Shape, Update};

/// The element that one lane addresses, as index 0.
#[inline(always)]
fn element<'a, T: Pod>(machine: &Machine<'a>, instr: &Instr, lane: usize) -> Elements<'a, T> {
    let arg = |at| machine.arg(instr, at, lane);
    let (access, index) = (instr.access, arg(2));
    let scaled = u64::from(index) * u64::from(access.scale);
    let origin = u64::from(arg(1)) + u64::from(access.offset) + scaled;
    (machine.region(arg(0))).elements(origin, 1, (index < access.limit).into())
}

/// The uniform parts of an address.
#[derive(Clone, Copy)]
pub(super) struct Address<'m> {
    region: Region<'m>,
    origin: u64,
    scale: u32,
    limit: u32,
}

impl<'m> Address<'m> {
    /// What lies `offset` bytes further on, by the varying part.
    #[inline(always)]
    pub(super) fn elements<T: Pod>(self, offset: u64) -> Elements<'m, T> {
        self.region
            .elements(self.origin + offset, self.scale, self.limit)
    }
}

/// The words that an address with one varying part can reach.
#[derive(Clone, Copy)]
pub(super) struct View<'m> {
    pub(super) address: Address<'m>,
    pub(super) indexes: &'m [Block],
    words: Elements<'m, u32>,
    /// The same, for chunks whose indexes rise by `step`.
    chunks: Elements<'m, Chunk>,
    step: u32,
    shape: Shape,
}

#[inline(always)]
pub(super) fn view<'m>(machine: &'m Machine, instr: &Instr) -> View<'m> {
    let (access, region) = (instr.access, machine.region(machine.uniform(instr.args[0])));
    let (fixed, scale, limit, varying) = if instr.is_uniform(1) {
        let base = machine.uniform(instr.args[1]);
        (base.into(), access.scale, access.limit, instr.args[2])
    } else {
        let index = machine.uniform(instr.args[2]);
        let limit = if index < access.limit { u32::MAX } else { 0 };
        (
            u64::from(index) * u64::from(access.scale),
            1,
            limit,
            instr.args[1],
        )
    };
    let origin = fixed + u64::from(access.offset);
    let address = Address {
        region,
        origin,
        scale,
        limit,
    };
    let words = address.elements(0);
    let step = 4_u32.unbounded_shr(scale / 2);
    let moved = machine.packing.has_moved();
    View {
        address,
        words,
        chunks: words.chunks(step),
        step,
        indexes: machine.lanes(varying).0,
        shape: if moved { Shape::Varying } else { instr.shape },
    }
}

/// Zero in each lane whose index is where even steps from the first lead.
#[inline(always)]
fn strays_from_line<I: Isa>(indexes: &Cell<Chunk>, step: u32) -> Chunk {
    let first = I::whole([indexes.as_array_of_cells()[0].get(); 8]);
    let steps = I::whole(std::array::from_fn(|lane| step.wrapping_mul(lane as u32)));
    let line = on_lanes::<narrow::IAdd>(first, steps, [0; 8], [0; 8]);
    I::whole(on_lanes::<narrow::Xor>(
        I::whole(indexes.get()),
        line,
        [0; 8],
        [0; 8],
    ))
}

#[inline(always)]
fn rises_by<I: Isa>(indexes: &Cell<Chunk>, step: u32) -> bool {
    I::is_zero(strays_from_line::<I>(indexes, step))
}

#[inline(always)]
pub(super) fn with_bias<I: Isa>(indexes: &Cell<Chunk>, bias: u32) -> Chunk {
    I::whole(on_lanes::<narrow::IAdd>(
        I::whole(indexes.get()),
        [bias; 8],
        [0; 8],
        [0; 8],
    ))
}

#[inline(never)]
fn gather_at_edge(words: &Elements<u32>, indexes: &Block, bias: u32, results: &Block) {
    for lane in 0..BLOCK {
        let index = indexes.lane(lane).get().wrapping_add(bias);
        results.lane(lane).set(words.get(index));
    }
}

/// The index of each chunk's first lane.
#[inline(always)]
fn firsts(indexes: &Block, bias: u32) -> [u32; 4] {
    let first = |chunk: usize| indexes.lane(8 * chunk).get().wrapping_add(bias);
    [first(0), first(1), first(2), first(3)]
}

/// Loads a word from an address with one varying part.
pub(crate) struct Load;

impl Vectorized for Load {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let (view, results) = (view(machine, instr), machine.lanes(instr.results[0]).0);
        let (
            View {
                words,
                chunks,
                step,
                ..
            },
            bias,
        ) = (view, instr.bias(machine));
        let blocks = machine.active.blocks().iter().map(|&live| {
            let block = live.block as usize;
            (&view.indexes[block], &results[block], live)
        });
        match view.shape {
            Shape::Step(0) => {
                for (indexes, results, _) in blocks {
                    if !words.fill(results, firsts(indexes, bias), |word| [word; 8]) {
                        gather_at_edge(&words.clone(), indexes, bias, results);
                    }
                }
            }
            Shape::Step(known) if known == step => {
                for (indexes, results, _) in blocks {
                    if !chunks.fill(results, firsts(indexes, bias), identity) {
                        gather_at_edge(&words.clone(), indexes, bias, results);
                    }
                }
            }
            _ => {
                for (indexes, results, live) in blocks {
                    let mut strays = [0; 8];
                    for indexes in &indexes.0 {
                        let more = strays_from_line::<I>(indexes, step);
                        strays = on_lanes::<narrow::Or>(strays, more, [0; 8], [0; 8]);
                    }
                    if I::is_zero(strays) && chunks.fill(results, firsts(indexes, bias), identity) {
                        continue;
                    }
                    for chunk in live.chunks() {
                        let (indexes, result) = (&indexes.0[chunk], &results.0[chunk]);
                        let first = indexes.as_array_of_cells()[0].get().wrapping_add(bias);
                        if rises_by::<I>(indexes, step) && chunks.can_read(first) {
                            result.set(chunks.get(first));
                        } else if rises_by::<I>(indexes, 0) {
                            result.set([words.get(first); 8]);
                        } else {
                            result.set(I::gather(words, with_bias::<I>(indexes, bias)));
                        }
                    }
                }
            }
        }
        pc + 1
    }
}

/// Stores a word at an address with one varying part.
pub(crate) struct Store<E>(PhantomData<E>);

impl<E: Expr> Vectorized for Store<E> {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let (view, values) = (view(machine, instr), E::bind(machine, instr));
        let dense = view.shape == Shape::Step(view.step);
        // In a buffer, another thread may own the words of the idle lanes.
        let may_blend = matches!(
            machine.uniform(instr.args[0]),
            regions::PRIVATE | regions::WORKGROUP
        );
        for live in machine.active.blocks() {
            let block = live.block as usize;
            for chunk in 0..4 {
                let (indexes, bits) = (
                    &view.indexes[block].0[chunk],
                    (live.bits >> (8 * chunk)) as u8,
                );
                let (cells, values) = (indexes.as_array_of_cells(), E::eval(values, block, chunk));
                let first = cells[0].get();
                let is_whole = (bits == !0 || may_blend && bits != 0)
                    && view.chunks.can_write(first)
                    && (dense || rises_by::<I>(indexes, view.step));
                match bits {
                    u8::MAX if is_whole => view.chunks.set(first, values),
                    0 => {}
                    _ if bits.is_power_of_two() => {
                        let lane = bits.trailing_zeros() as usize % 8;
                        view.words.set(cells[lane].get(), values[lane]);
                    }
                    _ if is_whole => {
                        view.chunks.set(
                            first,
                            I::blend(live.bits, chunk, values, view.chunks.get(first)),
                        );
                    }
                    _ => view.words.scatter(bits, cells, values),
                }
            }
        }
        pc + 1
    }
}

#[inline(always)]
fn load_lane(machine: &Machine, instr: &Instr, lane: usize) -> u32 {
    match instr.access.bytes {
        1 => element::<u8>(machine, instr, lane).get(0).into(),
        2 => element::<u16>(machine, instr, lane).get(0).into(),
        _ => element::<u32>(machine, instr, lane).get(0),
    }
}

#[inline(always)]
fn store_lane(machine: &Machine, instr: &Instr, lane: usize) {
    let value = machine.arg(instr, 3, lane);
    match instr.access.bytes {
        1 => element(machine, instr, lane).set(0, value as u8),
        2 => element(machine, instr, lane).set(0, value as u16),
        _ => element(machine, instr, lane).set(0, value),
    }
}

pub(crate) fn load_uniform(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    machine.uniforms[instr.results[0] as usize] = load_lane(machine, instr, 0);
    pc + 1
}

pub(crate) fn load_any(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    let results = machine.lanes(instr.results[0]);
    let load = |lane| results.lane(lane).set(load_lane(machine, instr, lane));
    machine.active.lanes().for_each(load);
    pc + 1
}

/// Every lane has the same address, so only the last one's value would stay.
pub(crate) fn store_uniform(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    if let Some(last) = machine.active.blocks().last() {
        store_lane(
            machine,
            instr,
            last.block as usize * BLOCK + last.bits.ilog2() as usize,
        );
    }
    pc + 1
}

pub(crate) fn store_any(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    (machine.active.lanes()).for_each(|lane| store_lane(machine, instr, lane));
    pc + 1
}

/// A 32-bit atomic at an address with one varying part, whose value is in a varying register.
pub(crate) fn atomic_each<F: Function>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    let View { words, indexes, .. } = view(machine, instr);
    let (values, results) = (
        machine.lanes(instr.args[3]).0,
        machine.lanes(instr.results[0]).0,
    );
    // A workgroup's memory belongs to one thread.
    let own = machine.uniform(instr.args[0]) == regions::WORKGROUP;
    for live in machine.active.blocks() {
        let block = live.block as usize;
        let (indexes, values, results) = (&indexes[block], &values[block], &results[block]);
        let operands = |lane| (indexes.lane(lane).get(), values.lane(lane).get());
        let alone = |lane| {
            let (index, value) = operands(lane);
            let old = words.get(index);
            words.set(index, F::apply(old, value, 0, 0));
            results.lane(lane).set(old);
        };
        match (own, live.bits) {
            (true, u32::MAX) => (0..BLOCK).for_each(alone),
            (true, _) => live.lanes().for_each(alone),
            (false, _) => live.lanes().for_each(|lane| {
                let (index, value) = operands(lane);
                let new = |old| Some(F::apply(old, value, 0, 0)).filter(|&new| new != old);
                results.lane(lane).set(words.update(index, new));
            }),
        }
    }
    pc + 1
}

/// A 32-bit atomic at a uniform address, for an associative function. The lanes' values are
/// combined first, and the processor runs one atomic for them all.
pub(crate) fn atomic_once<F: Function>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    let (values, results) = (
        machine.lanes(instr.args[3]),
        machine.lanes(instr.results[0]),
    );
    let combine = |a, b| F::apply(a, b, 0, 0);
    let lanes = machine.active.lanes();
    if let Some(total) = lanes.map(|lane| values.lane(lane).get()).reduce(combine) {
        let old = element::<u32>(machine, instr, 0).update(0, |old| Some(combine(old, total)));
        if element::<u32>(machine, instr, 0).can_write(0) {
            machine.active.lanes().fold(old, |old, lane| {
                let value = values.lane(lane).get();
                results.lane(lane).set(old);
                combine(old, value)
            });
        } else {
            machine
                .active
                .lanes()
                .for_each(|lane| results.lane(lane).set(old));
        }
    }
    pc + 1
}

pub(crate) fn atomic_any(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    let Op::Atomic(access, update) = instr.op else {
        unreachable!("the instruction is an atomic");
    };
    let wide = access.bytes == 8;
    let narrow = |alu: Alu, a: u64, b: u64| u64::from(alu.narrow()(a as u32, b as u32, 0, 0));
    for lane in machine.active.lanes() {
        let value = |at: usize| machine.number(instr, 3 + (at << u32::from(wide)), wide, lane);
        let new = |old: u64| match update {
            Update::Keep => None,
            Update::Replace => Some(value(0)),
            Update::ReplaceIfEqual => (old == value(1)).then(|| value(0)),
            Update::Combine(alu) if wide => Some(alu.wide()(old, value(0), 0, 0)),
            Update::Combine(alu) => Some(narrow(alu, old, value(0))),
            Update::CombineHalves(alu) => {
                let [a, b] = [old, value(0)].map(|half| narrow(Alu::FromHalf, half, 0));
                Some(narrow(Alu::ToHalf, narrow(alu, a, b), 0))
            }
        };
        let old = match access.bytes {
            2 => (element::<u16>(machine, instr, lane))
                .update(0, |old| new(old.into()).map(|new| new as u16))
                .into(),
            4 => (element::<u32>(machine, instr, lane))
                .update(0, |old| new(old.into()).map(|new| new as u32))
                .into(),
            _ => element::<u64>(machine, instr, lane).update(0, new),
        };
        machine.set_number(instr, wide, lane, old);
    }
    pc + 1
}

/// The kernel of a 32-bit atomic with at most one varying part in its address.
pub(crate) fn atomic_kernel(alu: Alu, uniform_address: bool) -> Option<super::Kernel> {
    use super::{Kernel, patterns::kernel_for};
    let choose = |once, each| Kernel::plain(if uniform_address { once } else { each });
    kernel_for!(alu, |F| choose(atomic_once::<F>, atomic_each::<F>), narrow:
        IAdd UMin UMax SMin SMax And Or Xor)
}

pub(crate) fn fence(_: &mut Machine, _: &Instr, pc: usize) -> usize {
    thread_fence(Ordering::SeqCst);
    pc + 1
}
