//! Brings every address to one form: a place in one region, plus an index for each lane.
//!
//! The common address has that form already, and its bounds are worked out once for the batch. Any
//! other is worked out for each block.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::arithmetic::{on_lanes, on_pair};
use super::operand::Operand;
use super::raw::{Elements, Isa, Region, Vectorized};
use super::{Block, Instr, Live, Machine, Variants, regions};
use crate::alu::narrow::{Eq, Offset};
use crate::graph::{Op, Shape};

/// What the addresses of some lanes have in common.
#[derive(Clone, Copy)]
pub(super) struct Address<'m> {
    region: Region<'m>,
    origin: u64,
    scale: u32,
    limit: u32,
    /// What a load adds to each index.
    pub(super) bias: u32,
    /// The shape of the indexes.
    pub(super) shape: Shape,
    /// No other thread can reach the region.
    pub(super) is_own: bool,
    /// Other active lanes of the block are in other regions, so a load must leave them alone.
    pub(super) is_mixed: bool,
}

impl<'m> Address<'m> {
    /// An address whose indexes count bytes.
    #[inline(always)]
    fn in_region(machine: &'m Machine, instr: &Instr, region: u32) -> Self {
        Self {
            region: machine.region(region),
            origin: instr.access.offset.into(),
            scale: 1,
            limit: u32::MAX,
            bias: 0,
            shape: Shape::Varying,
            is_own: matches!(region, regions::PRIVATE | regions::WORKGROUP),
            is_mixed: false,
        }
    }

    /// The address of an instruction whose region, base and index are uniform, as index 0.
    #[inline(always)]
    pub(super) fn uniform(machine: &'m Machine, instr: &Instr) -> Self {
        let arg = |at: usize| machine.uniform(instr.args[at]);
        let mut address = Self::in_region(machine, instr, arg(0));
        address.origin += u64::from(arg(1)) + u64::from(arg(2)) * u64::from(instr.access.scale);
        address.limit = (arg(2) < instr.access.limit).into();
        address
    }

    /// What lies `offset` bytes further on, by index.
    #[inline(always)]
    pub(super) fn elements<T: Pod>(self, offset: u64) -> Elements<'m, T> {
        (self.region).elements(self.origin + offset, self.scale, self.limit)
    }
}

/// A load, a store or an atomic.
pub(super) trait Transfer {
    /// Runs on these lanes, whose indexes are in the blocks beside them.
    fn run<'b, I: Isa>(
        machine: &Machine,
        instr: &Instr,
        address: Address,
        blocks: impl Iterator<Item = (Live, &'b Block)>,
    );
}

/// Which parts of an address vary.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// The base or the index, and no more.
    OnePart,
    Any,
}

impl Form {
    pub(super) fn kernel<K: Transfer>(self) -> Variants {
        match self {
            Self::OnePart => Variants::of::<OnePart<K>>(),
            Self::Any => Variants::of::<AnyParts<K>>(),
        }
    }
}

struct OnePart<K>(PhantomData<K>);

impl<K: Transfer> Vectorized for OnePart<K> {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let (access, arg) = (instr.access, |at: usize| machine.uniform(instr.args[at]));
        let mut address = Address::in_region(machine, instr, arg(0));
        let varying = if instr.is_uniform(1) {
            address.origin += u64::from(arg(1));
            (address.scale, address.limit) = (access.scale, access.limit);
            instr.args[2]
        } else {
            address.origin += u64::from(arg(2)) * u64::from(access.scale);
            address.limit = if arg(2) < access.limit { u32::MAX } else { 0 };
            instr.args[1]
        };
        if matches!(instr.op, Op::Load(_)) {
            address.bias = instr.bias(machine);
        }
        if !machine.packing.has_moved() {
            address.shape = instr.shape;
        }
        let indexes = machine.lanes(varying).0;
        let blocks = machine.active.blocks().iter();
        let blocks = blocks.map(|&live| (live, &indexes[live.block as usize]));
        K::run::<I>(machine, instr, address, blocks);
        pc + 1
    }
}

struct AnyParts<K>(PhantomData<K>);

impl<K: Transfer> Vectorized for AnyParts<K> {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let spares = <[Block; 3]>::default();
        let regions = Operand::new(machine, instr, 0, &spares[0]);
        let bases = Operand::new(machine, instr, 1, &spares[1]);
        let indexes = Operand::new(machine, instr, 2, &spares[2]);
        let (scale, limit) = ([instr.access.scale; 8], [instr.access.limit; 8]);
        for &live in machine.active.blocks() {
            // A result may replace any of the three, so none is read after the first is written.
            let (regions, offsets) = (regions.block(live).clone(), Block::default());
            let (bases, indexes) = (bases.block(live), indexes.block(live));
            for chunk in 0..4 {
                let (base, index) = (bases.0[chunk].get(), indexes.0[chunk].get());
                offsets.0[chunk].set(I::whole(on_lanes::<Offset>(
                    I::whole(base),
                    I::whole(index),
                    scale,
                    limit,
                )));
            }
            let mut rest = live.bits;
            while rest != 0 {
                let region = regions.lane(rest.trailing_zeros() as usize).get();
                let bits = match instr.is_uniform(0) {
                    true => rest,
                    false => rest & lanes_that_hold::<I>(&regions, region),
                };
                let address = Address {
                    is_mixed: bits != live.bits,
                    ..Address::in_region(machine, instr, region)
                };
                let lanes = std::iter::once((Live { bits, ..live }, &offsets));
                K::run::<I>(machine, instr, address, lanes);
                rest &= !bits;
            }
        }
        pc + 1
    }
}

#[inline(always)]
fn lanes_that_hold<I: Isa>(block: &Block, word: u32) -> u32 {
    let mut bits = 0;
    for chunk in 0..4 {
        bits |= I::signs(on_pair::<I, Eq>(block.0[chunk].get(), [word; 8])) << (8 * chunk);
    }
    bits
}
