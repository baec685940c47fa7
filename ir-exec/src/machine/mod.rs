//! The wide interpreter. Each instruction runs over a whole batch of lanes before the next starts.
//!
//! A varying register holds a word for each lane, in blocks of 32, and a uniform one holds a single
//! word. Arithmetic runs on every lane of each block that has an active one: what it leaves in the
//! other lanes is never read. Only stores and the values passed to labels heed single lanes.

pub(crate) mod across;
pub(crate) mod address;
pub(crate) mod arithmetic;
pub(crate) mod atomics;
pub(crate) mod control;
pub(crate) mod images;
pub(crate) mod memory;
mod operand;
pub(crate) mod packing;
pub(crate) mod patterns;
pub(crate) mod probe;
mod raw;
pub(crate) mod records;
pub(crate) mod runner;
pub(crate) mod scans;
pub(crate) mod wide;

use std::cell::Cell;

#[cfg(native)]
pub(crate) use self::raw::vector::{Arithmetic, PortableVector};
pub(crate) use self::raw::{Build, Kernel, Region, Variants, to_signed, to_unsigned};
use crate::Resource;
use crate::graph::{Access, Input, Op, Shape};
use crate::runner::Effort;

/// The lanes in a block.
pub(crate) const BLOCK: usize = 32;

/// As many lanes as a vector instruction takes.
pub(crate) type Chunk = [u32; 8];

/// Cells, since an instruction may write the register that it reads.
#[derive(Clone, Default)]
#[repr(align(64))]
pub(crate) struct Block([Cell<Chunk>; 4]);

impl Block {
    #[inline(always)]
    fn lane(&self, lane: usize) -> &Cell<u32> {
        &raw::cells(self)[lane % BLOCK]
    }
}

/// A varying register.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<'m>(&'m [Block]);

impl<'m> Lanes<'m> {
    #[inline(always)]
    pub(crate) fn lane(self, lane: usize) -> &'m Cell<u32> {
        self.0[lane / BLOCK].lane(lane)
    }

    #[cfg(native)]
    pub(crate) fn first_block(self) -> &'m [Cell<u32>; BLOCK] {
        raw::cells(&self.0[0])
    }

    /// Sets the lanes from `start` to `end`, and may spoil those after them.
    #[inline]
    pub(crate) fn fill(self, start: usize, end: usize, value: u32) {
        let aligned = start.next_multiple_of(BLOCK);
        (start..aligned.min(end)).for_each(|lane| self.lane(lane).set(value));
        for block in &self.0[aligned / BLOCK..end.div_ceil(BLOCK).max(aligned / BLOCK)] {
            block.0.iter().for_each(|chunk| chunk.set([value; 8]));
        }
    }
}

/// The place of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Register {
    Uniform(u32),
    Varying(u32),
}

/// The lanes of one block that are in a set.
#[derive(Clone, Copy, Default)]
pub(crate) struct Live {
    block: u32,
    bits: u32,
}

impl Live {
    /// The numbers in the block of the chunks that have any of its lanes.
    #[inline(always)]
    fn chunks(self) -> impl Iterator<Item = usize> {
        (0..4).filter(move |chunk| (self.bits >> (8 * chunk)) as u8 != 0)
    }

    /// The numbers in the block of its lanes.
    #[inline(always)]
    fn lanes(self) -> impl Iterator<Item = usize> {
        let mut bits = self.bits;
        std::iter::from_fn(move || {
            let lane = (bits != 0).then(|| bits.trailing_zeros() as usize);
            bits &= bits.wrapping_sub(1);
            lane
        })
    }
}

/// A set of lanes, as the blocks that have any, in order.
struct Mask {
    entries: Box<[Live]>,
    len: usize,
}

impl Mask {
    fn new(blocks: usize) -> Self {
        let entries = vec![Live::default(); blocks].into();
        Self { entries, len: 0 }
    }

    #[inline(always)]
    fn blocks(&self) -> &[Live] {
        &self.entries[..self.len]
    }

    /// The numbers in the batch of its lanes.
    fn lanes(&self) -> impl Iterator<Item = usize> {
        let lanes = |live: &Live| {
            let first = live.block as usize * BLOCK;
            live.lanes().map(move |lane| first + lane)
        };
        self.blocks().iter().flat_map(lanes)
    }

    /// Becomes the set that has these bits for each block.
    #[inline(always)]
    fn assign(&mut self, bits: impl Iterator<Item = u32>) {
        let mut len = 0;
        for (block, bits) in (0..).zip(bits) {
            self.entries[len] = Live { block, bits };
            len += usize::from(bits != 0);
        }
        self.len = len;
    }

    /// Adds its lanes to a set that has a word for every block.
    #[inline(always)]
    fn add_to(&self, set: &mut [u32]) {
        for live in self.blocks() {
            set[live.block as usize] |= live.bits;
        }
    }
}

/// One instruction. Its kernel decides which fields matter.
#[derive(Clone, Debug)]
pub(crate) struct Instr {
    pub(crate) kernel: Kernel,
    pub(crate) args: [u32; 11],
    pub(crate) results: [u32; 4],
    /// A bit for each argument that is in a uniform register.
    pub(crate) uniform_args: u16,
    pub(crate) arg_count: u8,
    /// The condition that takes a jump.
    pub(crate) when: bool,
    /// Where to go on. Each kernel that jumps says which is which.
    pub(crate) targets: [u32; 2],
    /// The set in which lanes wait for the label.
    pub(crate) room: u32,
    pub(crate) access: Access,
    /// The shape of an address's varying part.
    pub(crate) shape: Shape,
    /// What it stands for, for the kernels that serve many operations.
    pub(crate) op: Op,
}

impl Instr {
    pub(crate) fn new(kernel: Kernel, op: Op, args: &[Register], results: &[Register]) -> Self {
        let number = |&(Register::Uniform(number) | Register::Varying(number)): &Register| number;
        let uniform = |at: &usize| matches!(args[*at], Register::Uniform(_));
        Self {
            kernel,
            args: std::array::from_fn(|at| args.get(at).map_or(0, number)),
            results: std::array::from_fn(|at| results.get(at).map_or(0, number)),
            uniform_args: (0..args.len()).filter(uniform).map(|at| 1 << at).sum(),
            arg_count: args.len() as u8,
            when: true,
            targets: [0; 2],
            room: 0,
            access: match op {
                Op::Load(access) | Op::Store(access) | Op::Atomic(access, _) => access,
                _ => Access::default(),
            },
            shape: Shape::Varying,
            op,
        }
    }

    /// What a load adds to the varying part of its address.
    #[inline(always)]
    fn bias(&self, machine: &Machine) -> u32 {
        match self.arg_count {
            4 => machine.uniform(self.args[3]),
            _ => 0,
        }
    }

    #[inline(always)]
    pub(crate) fn is_uniform(&self, arg: usize) -> bool {
        self.uniform_args >> arg & 1 != 0
    }
}

/// A shader as instructions.
#[derive(Debug, Default)]
pub(crate) struct Code {
    /// The setup, then the batch.
    pub(crate) instrs: Vec<Instr>,
    pub(crate) batch_start: usize,
    /// What the uniform registers hold at the start.
    pub(crate) uniforms: Vec<u32>,
    pub(crate) varying_count: usize,
    /// How many sets of waiting lanes there are. Lanes in the first are never taken out.
    pub(crate) room_count: usize,
    pub(crate) inputs: Vec<(Input, Register)>,
    pub(crate) loops: Vec<packing::Plan>,
    /// The arguments of each probe, which may be more than an instruction holds.
    pub(crate) probed: Vec<Box<[Register]>>,
}

/// A target past the end of any code.
pub(crate) const STOP: u32 = u32::MAX;

/// The regions that every shader has. The caller's buffers follow them.
pub(crate) mod regions {
    pub(crate) const NULL: u32 = 0;
    pub(crate) const PRIVATE: u32 = 1;
    pub(crate) const WORKGROUP: u32 = 2;
    pub(crate) const TABLES: u32 = 3;
    pub(crate) const FIRST_BUFFER: u32 = 4;
}

/// The state of one batch.
pub(crate) struct Machine<'a> {
    code: &'a Code,
    blocks: usize,
    varying: Box<[Block]>,
    uniforms: Box<[u32]>,
    active: Mask,
    /// The lanes that took the last jump that split the active ones.
    taken: Mask,
    /// The lanes that wait in each room, a word for each block.
    rooms: Box<[u32]>,
    occupied: Box<[bool]>,
    /// By region.
    resources: Vec<Resource<'a>>,
    textures: images::Textures,
    packing: packing::State,
    effort: Effort,
    /// The steps after which it pauses.
    allowance: u64,
    /// The repeat at which it has paused.
    paused: Option<usize>,
    watcher: Option<Box<dyn probe::Watcher + 'a>>,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(code: &'a Code, blocks: usize, resources: Vec<Resource<'a>>) -> Self {
        Self {
            code,
            blocks,
            varying: vec![Block::default(); code.varying_count * blocks].into(),
            uniforms: code.uniforms.as_slice().into(),
            active: Mask::new(blocks),
            taken: Mask::new(blocks),
            rooms: vec![0; code.room_count * blocks].into(),
            occupied: vec![false; code.room_count].into(),
            textures: images::Textures::new(resources.len()),
            resources,
            packing: packing::State::new(code),
            effort: Effort::default(),
            allowance: 0,
            paused: None,
            watcher: None,
        }
    }

    /// Sets every lane of a register, or a uniform one to what the first lane would get.
    pub(crate) fn fill(&mut self, register: Register, value: impl Fn(u32) -> u32) {
        match register {
            Register::Uniform(number) => self.uniforms[number as usize] = value(0),
            Register::Varying(number) => {
                let lanes = self.lanes(number);
                (0..self.blocks * BLOCK).for_each(|lane| lanes.lane(lane).set(value(lane as u32)));
            }
        }
    }

    /// Computes what is the same in every batch, once the inputs of that level are filled.
    pub(crate) fn run_setup(&mut self) {
        self.active.assign(std::iter::repeat_n(!0, self.blocks));
        self.run(0);
    }

    /// Runs one instruction, on the lanes of the first block that have a bit.
    #[cfg(native)]
    pub(crate) fn run_alone(&mut self, instr: &Instr, lanes: u32, uniforms: &[Cell<u32>]) {
        self.active.assign(std::iter::once(lanes));
        self.uniforms
            .iter_mut()
            .zip(uniforms)
            .for_each(|(own, given)| *own = given.get());
        instr.kernel.run(self, instr, 0);
        uniforms
            .iter()
            .zip(&self.uniforms)
            .for_each(|(given, &own)| given.set(own));
    }

    /// Each batch starts with zeros.
    pub(crate) fn clear_variables(&self) {
        self.region(regions::PRIVATE).clear();
        self.region(regions::WORKGROUP).clear();
    }

    /// Where the varying registers lie. They are cells, so they can be written through it.
    #[cfg(native)]
    pub(crate) fn varying_address(&self) -> usize {
        self.varying.as_ptr().expose_provenance()
    }

    fn run(&mut self, mut pc: usize) {
        let instrs = self.code.instrs.as_slice();
        while let Some(instr) = instrs.get(pc) {
            pc = instr.kernel.run(self, instr, pc);
        }
    }

    #[inline(always)]
    pub(crate) fn lanes(&self, number: u32) -> Lanes<'_> {
        Lanes(&self.varying[number as usize * self.blocks..][..self.blocks])
    }

    #[inline(always)]
    fn uniform(&self, number: u32) -> u32 {
        self.uniforms[number as usize]
    }

    /// An argument of either kind, for one lane.
    #[inline(always)]
    fn arg(&self, instr: &Instr, arg: usize, lane: usize) -> u32 {
        if instr.is_uniform(arg) {
            self.uniform(instr.args[arg])
        } else {
            self.lanes(instr.args[arg]).lane(lane).get()
        }
    }

    #[inline(always)]
    pub(crate) fn region(&self, number: u32) -> Region<'a> {
        let resource = self.resources.get(number as usize);
        resource.and_then(|it| it.memory).unwrap_or(Region::EMPTY)
    }
}
