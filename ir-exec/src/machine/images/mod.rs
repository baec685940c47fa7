//! The kernels that sample, fetch and write texels, a vector of lanes at a time.
//!
//! Each follows one set of rules for every kind of image, format and sampler. A shortcut that
//! depends on other lanes never changes a lane's bits.

mod channel;
mod edges;
mod sampling;
#[cfg(test)]
mod tests;
mod texels;
mod texture;

use self::texture::Texture;
pub(super) use self::texture::Textures;
use super::raw::vector::{OverVectors, Register, Vector};
use super::{Build, Instr, Kernel, Machine, Region};
use crate::graph::Texel;

/// Its arguments may be in registers of either kind.
pub(crate) fn kernel(texel: Texel, build: Build) -> Kernel {
    match texel {
        Texel::Fetch => Kernel::over_vectors::<texels::Fetch>(build),
        Texel::Write => Kernel::over_vectors::<texels::Write>(build),
        Texel::Sample { .. } => Kernel::over_vectors::<sampling::Sample>(build),
    }
}

/// An instruction on an image.
trait Operation {
    /// How many of its first arguments name resources.
    const RESOURCES: usize;
    const RESULTS: usize;

    /// `WORDS` is the least of 1, 2 and 4 that holds a texel.
    fn run<R: Register, const WORDS: usize>(call: &Call);
}

/// An instruction, for those lanes of one vector that name the same resources.
struct Call<'m> {
    machine: &'m Machine<'m>,
    instr: &'m Instr,
    block: usize,
    /// Which vector of the block it is.
    part: usize,
    lanes: u32,
    /// Other active lanes of the vector name other resources, and their words must be kept.
    is_shared: bool,
    /// The region of its sampler, if it takes one.
    sampler: u32,
    texture: &'m Texture,
    memory: Region<'m>,
}

impl Call<'_> {
    #[inline(always)]
    fn register(&self, number: u32) -> &super::Block {
        &self.machine.varying[number as usize * self.machine.blocks + self.block]
    }

    #[inline(always)]
    fn arg<R: Register>(&self, at: usize) -> Vector<R> {
        if self.instr.is_uniform(at) {
            Vector::splat(self.machine.uniform(self.instr.args[at]))
        } else {
            Vector::read(self.register(self.instr.args[at]), self.part)
        }
    }

    /// Whether these arguments are uniform zeros, as those that a shader leaves out are.
    #[inline(always)]
    fn lacks(&self, args: std::ops::Range<usize>) -> bool {
        let bits = (1 << args.end) - (1 << args.start);
        let word = |at: &u32| self.machine.uniform(*at);
        self.instr.uniform_args & bits == bits
            && self.instr.args[args].iter().map(word).fold(0, |a, b| a | b) == 0
    }

    /// The words at these offsets in the image, for some lanes.
    #[inline(always)]
    fn load<R: Register, const WORDS: usize>(
        &self,
        offsets: Vector<R>,
        lanes: u32,
    ) -> [Vector<R>; WORDS] {
        offsets.load(self.memory, lanes, self.texture.bytes >= 4)
    }

    /// A result may have the register of an argument, so every argument must be read by now.
    #[inline(always)]
    fn set<R: Register>(&self, result: usize, mut value: Vector<R>) {
        let register = self.register(self.instr.results[result]);
        if self.is_shared {
            value = Vector::mask(self.lanes).select(value, Vector::read(register, self.part));
        }
        value.write(register, self.part);
    }
}

impl<O: Operation> OverVectors for O {
    #[inline(always)]
    fn run<R: Register>(machine: &Machine, instr: &Instr) {
        for live in machine.active.blocks() {
            for part in 0..Vector::<R>::PARTS {
                let active = live.bits >> (part * Vector::<R>::LANES) & Vector::<R>::ALL;
                run_part::<O, R>(machine, instr, live.block as usize, part, active);
            }
        }
    }
}

/// Makes a call for each choice of resources among the active lanes of a vector.
#[inline(always)]
fn run_part<O: Operation, R: Register>(
    machine: &Machine,
    instr: &Instr,
    block: usize,
    part: usize,
    active: u32,
) {
    let (register, mut left) = (|number| &machine.lanes(number).0[block], active);
    while left != 0 {
        let (mut resources, mut lanes) = ([0; 2], left);
        for (at, resource) in resources.iter_mut().enumerate().take(O::RESOURCES) {
            if instr.is_uniform(at) {
                *resource = machine.uniform(instr.args[at]);
            } else {
                let named = Vector::<R>::read(register(instr.args[at]), part);
                *resource = named.first(left);
                lanes &= named.equals(Vector::splat(*resource)).bits();
            }
        }
        left &= !lanes;
        let Some(texture) = machine.texture(resources[0]) else {
            for &result in &instr.results[..O::RESULTS] {
                let kept = Vector::<R>::read(register(result), part) & !Vector::mask(lanes);
                kept.write(register(result), part);
            }
            continue;
        };
        let (is_shared, memory) = (lanes != active, machine.region(resources[0]));
        let call = &Call {
            machine,
            instr,
            block,
            part,
            lanes,
            is_shared,
            sampler: resources[1],
            texture,
            memory,
        };
        match texture.bytes {
            ..=4 => R::apart(
                #[inline(always)]
                move || O::run::<R, 1>(call),
            ),
            8 => R::apart(
                #[inline(always)]
                move || O::run::<R, 2>(call),
            ),
            _ => R::apart(
                #[inline(always)]
                move || O::run::<R, 4>(call),
            ),
        }
    }
}
