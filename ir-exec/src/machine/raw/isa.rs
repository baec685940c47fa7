//! What differs between kinds of processor, and the choice among the builds of a kernel.

use super::Elements;
#[cfg(target_arch = "x86_64")]
use super::avx2;
#[cfg(target_arch = "aarch64")]
use super::neon;
use crate::alu::narrow::{FromHalf, ToHalf};
use crate::machine::arithmetic::on_lanes;
use crate::machine::{Chunk, Instr, Machine};

/// What the compiler cannot find by itself for a kind of processor.
pub(crate) trait Isa {
    /// The top bit of each word.
    fn signs(chunk: Chunk) -> u32;

    /// The same words, which the compiler must hold in one register. Left to itself it takes a long
    /// computation apart into lanes.
    #[inline(always)]
    fn whole(chunk: Chunk) -> Chunk {
        chunk
    }

    #[inline(always)]
    fn is_zero(chunk: Chunk) -> bool {
        chunk.into_iter().fold(0, |all, word| all | word) == 0
    }

    /// `new` in the lanes of a block's chunk that have a bit, and `old` in the others.
    #[inline(always)]
    fn blend(bits: u32, chunk: usize, new: Chunk, old: Chunk) -> Chunk {
        let mut mixed = old;
        for lane in 0..8 {
            let mask = (bits >> (8 * chunk + lane) & 1).wrapping_neg();
            mixed[lane] ^= (new[lane] ^ old[lane]) & mask;
        }
        mixed
    }

    /// Each word of the records at these indexes, if all of them are inside.
    #[inline(always)]
    fn gather_records(records: Elements<'_, [u32; 4]>, indexes: Chunk) -> Option<[Chunk; 4]> {
        let rows = indexes
            .iter()
            .all(|&it| records.can_read(it))
            .then(|| indexes.map(|it| records.get(it)))?;
        Some(std::array::from_fn(|word| rows.map(|row| row[word])))
    }

    /// Each lane's four words.
    #[inline(always)]
    fn to_records(columns: [Chunk; 4]) -> [[u32; 4]; 8] {
        std::array::from_fn(|lane| columns.map(|column| column[lane]))
    }

    /// The first word of each pair, and the second.
    #[inline(always)]
    fn from_pairs(pairs: [[u32; 2]; 8]) -> [Chunk; 2] {
        [pairs.map(|it| it[0]), pairs.map(|it| it[1])]
    }

    #[inline(always)]
    fn to_pairs([firsts, seconds]: [Chunk; 2]) -> [[u32; 2]; 8] {
        std::array::from_fn(|lane| [firsts[lane], seconds[lane]])
    }

    /// The lanes at these indexes, modulo 8.
    #[inline(always)]
    fn permute(chunk: Chunk, indexes: Chunk) -> Chunk {
        indexes.map(|index| chunk[index as usize % 8])
    }

    /// The numbers that have these low and high words, in any order that `split` undoes.
    #[inline(always)]
    fn join([low, high]: [Chunk; 2]) -> [u64; 8] {
        std::array::from_fn(|lane| u64::from(high[lane]) << 32 | u64::from(low[lane]))
    }

    #[inline(always)]
    fn split(numbers: [u64; 8]) -> [Chunk; 2] {
        [
            numbers.map(|it| it as u32),
            numbers.map(|it| (it >> 32) as u32),
        ]
    }

    #[inline(always)]
    fn from_bytes(bytes: [u8; 8]) -> Chunk {
        bytes.map(u32::from)
    }

    #[inline(always)]
    fn to_bytes(chunk: Chunk) -> [u8; 8] {
        chunk.map(|word| word as u8)
    }

    #[inline(always)]
    fn from_shorts(shorts: [u16; 8]) -> Chunk {
        shorts.map(u32::from)
    }

    #[inline(always)]
    fn to_shorts(chunk: Chunk) -> [u16; 8] {
        chunk.map(|word| word as u16)
    }

    /// Singles from the halves in the low bits of these words.
    #[inline(always)]
    fn from_halves(halves: Chunk) -> Chunk {
        on_lanes::<FromHalf>(halves, [0; 8], [0; 8], [0; 8])
    }

    #[inline(always)]
    fn to_halves(singles: Chunk) -> Chunk {
        on_lanes::<ToHalf>(singles, [0; 8], [0; 8], [0; 8])
    }

    #[inline(always)]
    fn prefetch_for_write(_: *const u8) {}

    /// The entries at these indexes, modulo 16.
    #[inline(always)]
    fn look_up(table: &[u32; 16], indexes: Chunk) -> Chunk {
        indexes.map(|index| table[index as usize % 16])
    }
}

struct Portable;

impl Isa for Portable {
    #[cfg(target_arch = "aarch64")]
    #[inline(always)]
    fn from_halves(halves: Chunk) -> Chunk {
        neon::from_halves(halves)
    }

    #[cfg(target_arch = "aarch64")]
    #[inline(always)]
    fn to_halves(singles: Chunk) -> Chunk {
        neon::to_halves(singles)
    }

    #[cfg(target_arch = "aarch64")]
    #[inline(always)]
    fn prefetch_for_write(place: *const u8) {
        neon::prefetch_for_write(place)
    }

    #[inline(always)]
    fn signs(chunk: Chunk) -> u32 {
        let mut bits = 0;
        for (lane, word) in chunk.into_iter().enumerate() {
            bits |= (word.cast_signed() >> 31).cast_unsigned() & 1 << lane;
        }
        bits
    }
}

/// A kernel that is compiled once for each kind of processor.
pub(crate) trait Vectorized {
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize;
}

type Entry = unsafe fn(&mut Machine, &Instr, usize) -> usize;

/// The code of an instruction, which this processor can run. It returns the next instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernel(pub(super) Entry);

impl Kernel {
    pub(crate) const fn plain(run: fn(&mut Machine, &Instr, usize) -> usize) -> Self {
        Self(run)
    }

    #[inline(always)]
    pub(crate) fn run(self, machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        // SAFETY: a kernel is a safe function, or one whose features `Variants::built` has found.
        unsafe { self.0(machine, instr, pc) }
    }
}

/// Which build of the kernels a program takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Build {
    /// The fastest that this processor can run.
    Best,
    /// The one that every processor can run.
    Portable,
}

/// A kernel in all its builds.
#[derive(Clone, Copy)]
pub(crate) struct Variants {
    portable: Kernel,
    #[cfg(target_arch = "x86_64")]
    avx2: Entry,
}

impl Variants {
    pub(crate) const fn of<K: Vectorized>() -> Self {
        Self {
            portable: Kernel::plain(K::run::<Portable>),
            #[cfg(target_arch = "x86_64")]
            avx2: avx2::run::<K>,
        }
    }

    pub(crate) fn built(self, build: Build) -> Kernel {
        match build {
            #[cfg(target_arch = "x86_64")]
            Build::Best if avx2::is_present() => Kernel(self.avx2),
            _ => self.portable,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::Region;

    /// Comparing the builds would prove nothing if the choice were ignored.
    #[test]
    #[cfg(target_arch = "x86_64")]
    fn the_portable_build_is_never_the_avx2_one() {
        let variants = crate::machine::patterns::COPY;
        let is_avx2 = |build| std::ptr::fn_addr_eq(variants.built(build).0, variants.avx2);
        assert!(!is_avx2(Build::Portable));
        assert_eq!(is_avx2(Build::Best), avx2::is_present());
    }

    #[test]
    fn the_portable_build_moves_the_right_words() {
        let words = Vec::from_iter(100..140_u32);
        let region = Region::read_only(bytemuck::cast_slice(&words));
        let indexes = [3, 0, 9, 9, 1, 8, 2, 5];
        let columns = Portable::gather_records(region.elements(0, 16, 10), indexes).unwrap();
        assert_eq!(columns[2], indexes.map(|it| 102 + 4 * it));
        assert_eq!(Portable::to_records(columns)[0], [112, 113, 114, 115]);
        assert!(Portable::gather_records(region.elements(0, 16, 9), indexes).is_none());
        let blended = Portable::blend(0b1001 << 16, 2, [1; 8], [0; 8]);
        assert_eq!(blended, [1, 0, 0, 1, 0, 0, 0, 0]);
        assert!(Portable::is_zero([0; 8]) && !Portable::is_zero(blended));
    }
}
