//! The kernels that sample, fetch and write texels, a vector of lanes at a time.
//!
//! Each follows one set of rules for every kind of image, format and sampler. A shortcut that
//! depends on other lanes never changes a lane's bits.

/// Runs some work apart, with `WORDS` as the least of 1, 2 and 4 that holds a texel of a call.
macro_rules! by_words {
    ($call:expr, $work:expr) => {
        if const { R::IS_LAST_RESORT } {
            by_words!(4 => $work)
        } else {
            match $call.texture.bytes {
                ..=4 => by_words!(1 => $work),
                8 => by_words!(2 => $work),
                _ => by_words!(4 => $work),
            }
        }
    };
    ($words:literal => $work:expr) => {{
        const WORDS: usize = $words;
        R::apart(#[inline(always)] move || $work)
    }};
}

pub(crate) mod channel;
mod edges;
pub(crate) mod filtering;
mod sampling;
#[cfg(test)]
mod tests;
pub(crate) mod texels;
pub(crate) mod texture;

use self::texture::Texture;
pub(super) use self::texture::Textures;
use super::raw::vector::{Arithmetic, OverVectors, Register, Vector};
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
    /// The argument that the lanes of a call share, beside the image.
    const SECOND_KEY: usize;
    const RESULTS: usize;

    fn run<R: Register>(call: &Call);
}

/// An instruction, for those lanes of one vector that have the same image and second key.
struct Call<'m> {
    machine: &'m Machine<'m>,
    instr: &'m Instr,
    block: usize,
    /// Which vector of the block it is.
    part: usize,
    lanes: u32,
    /// Other active lanes of the vector are in other calls, and their words must be kept.
    is_shared: bool,
    second_key: u32,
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

    /// [`Vector::load`] from the image.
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

/// Makes a call for each pair of keys among the active lanes of a vector.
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
        let (mut keys, mut lanes) = ([0; 2], left);
        for (at, key) in [0, O::SECOND_KEY].into_iter().zip(&mut keys) {
            if instr.is_uniform(at) {
                *key = machine.uniform(instr.args[at]);
            } else {
                let named = Vector::<R>::read(register(instr.args[at]), part);
                *key = named.first(left);
                lanes &= named.equals(Vector::splat(*key)).bits();
            }
        }
        left &= !lanes;
        let Some(texture) = machine.texture(keys[0]) else {
            for &result in &instr.results[..O::RESULTS] {
                let kept = Vector::<R>::read(register(result), part) & !Vector::mask(lanes);
                kept.write(register(result), part);
            }
            continue;
        };
        let (is_shared, memory) = (lanes != active, machine.region(keys[0]));
        let call = &Call {
            machine,
            instr,
            block,
            part,
            lanes,
            is_shared,
            second_key: keys[1],
            texture,
            memory,
        };
        O::run::<R>(call);
    }
}
