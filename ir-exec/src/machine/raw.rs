//! All of the crate's `unsafe`: memory that threads share, and code for one kind of processor.
//!
//! A shader may race with itself, as on a GPU. So its memory is reached only through raw pointers,
//! as plain integers, and a number read from it is checked before it becomes an address.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, Ordering::SeqCst};

use bytemuck::Pod;

use super::{Chunk, Instr, Machine};

/// Bytes that a shader can reach.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Region<'a> {
    start: *mut u8,
    len: usize,
    writable: bool,
    borrow: PhantomData<&'a [u8]>,
}

// SAFETY: the bytes are borrowed for `'a`, exclusively if they can be written, and no reference to
// them is made while a region exists.
unsafe impl Send for Region<'_> {}
// SAFETY: as above.
unsafe impl Sync for Region<'_> {}

impl<'a> Region<'a> {
    pub(crate) const EMPTY: Self = Self::read_only(&[]);

    pub(crate) fn new(bytes: &'a mut [u8]) -> Self {
        Self {
            start: bytes.as_mut_ptr(),
            len: bytes.len(),
            writable: true,
            borrow: PhantomData,
        }
    }

    pub(crate) const fn read_only(bytes: &'a [u8]) -> Self {
        Self {
            start: bytes.as_ptr().cast_mut(),
            len: bytes.len(),
            writable: false,
            borrow: PhantomData,
        }
    }

    pub(crate) fn len(self) -> usize {
        self.len
    }

    pub(crate) fn is_writable(self) -> bool {
        self.writable
    }

    pub(crate) fn slice(self, range: Range<usize>) -> Option<Self> {
        (range.start <= range.end && range.end <= self.len).then(|| Self {
            start: self.start.wrapping_add(range.start),
            len: range.len(),
            ..self
        })
    }

    pub(crate) fn clear(self) {
        if self.writable {
            // SAFETY: all `len` bytes may be written.
            unsafe { self.start.write_bytes(0, self.len) }
        }
    }

    /// The `T`s at `origin + index * scale` that lie in the region and have `index < limit`.
    #[inline(always)]
    pub(crate) fn elements<T: Pod>(self, origin: u64, scale: u32, limit: u32) -> Elements<'a, T> {
        let end = origin.saturating_add(size_of::<T>() as u64);
        let count = match (self.len as u64).checked_sub(end) {
            None => 0,
            Some(room) if scale.is_power_of_two() => (room >> scale.trailing_zeros()) + 1,
            Some(room) => room.checked_div(scale.into()).map_or(u64::MAX, |it| it + 1),
        };
        let readable = count.min(limit.into()) as u32;
        Elements {
            start: self.start.wrapping_add(origin as usize),
            scale: scale as usize,
            readable,
            writable: if self.writable { readable } else { 0 },
            borrow: PhantomData,
        }
    }
}

/// Evenly spaced values in a region. Those past its counts read as zero, and ignore writes.
#[derive(Clone, Copy)]
pub(crate) struct Elements<'a, T> {
    start: *mut u8,
    scale: usize,
    readable: u32,
    writable: u32,
    borrow: PhantomData<&'a T>,
}

impl<T: Pod> Elements<'_, T> {
    #[inline(always)]
    fn at(self, index: u32) -> *mut T {
        let offset = (index as usize).wrapping_mul(self.scale);
        self.start.wrapping_add(offset).cast()
    }

    #[inline(always)]
    pub(crate) fn get(self, index: u32) -> T {
        if index >= self.readable {
            return T::zeroed();
        }
        // SAFETY: the element lies in the region, and any bits are a `T`.
        unsafe { self.at(index).read_unaligned() }
    }

    #[inline(always)]
    pub(crate) fn set(self, index: u32, value: T) {
        if index < self.writable {
            // SAFETY: the element lies in a writable region.
            unsafe { self.at(index).write_unaligned(value) }
        }
    }
}

impl<'a> Elements<'a, u32> {
    /// A view in which an index names the 8 words that start at its element, if the indexes of
    /// those words rise by `step` and are all in bounds.
    #[inline(always)]
    pub(crate) fn chunks(self, step: u32) -> Elements<'a, Chunk> {
        // The last word of such a chunk is itself an element, so the whole lies in the region.
        let dense = self.scale as u64 * u64::from(step) == 4;
        let shorten = |count: u32| {
            if dense {
                count.saturating_sub(7 * step)
            } else {
                0
            }
        };
        Elements {
            start: self.start,
            scale: self.scale,
            readable: shorten(self.readable),
            writable: shorten(self.writable),
            borrow: PhantomData,
        }
    }

    #[inline(always)]
    pub(crate) fn gather(self, indexes: Chunk) -> Chunk {
        let mut words = [0; 8];
        for lane in 0..8 {
            words[lane] = self.get(indexes[lane]);
        }
        words
    }
}

impl<T> Elements<'_, T> {
    #[inline(always)]
    pub(crate) fn can_read(&self, index: u32) -> bool {
        index < self.readable
    }

    #[inline(always)]
    pub(crate) fn can_write(&self, index: u32) -> bool {
        index < self.writable
    }
}

/// Stands in for the processor where an element is not aligned. Every thread finds the same
/// element unaligned, so they all come here for it.
static UNALIGNED: Mutex<()> = Mutex::new(());

macro_rules! atomics {
    ($($ty:ty: $atomic:ty),*) => {$(
        impl Elements<'_, $ty> {
            /// Atomically replaces an element, unless `update` gives `None`. Returns the old one.
            #[inline(always)]
            pub(crate) fn update(self, index: u32, update: impl Fn($ty) -> Option<$ty>) -> $ty {
                let place = self.at(index);
                if !self.can_write(index) {
                    self.get(index)
                } else if place.cast::<$atomic>().is_aligned() {
                    // SAFETY: the element is aligned, and lies in a writable region.
                    let atomic = unsafe { <$atomic>::from_ptr(place) };
                    atomic.fetch_update(SeqCst, SeqCst, update).unwrap_or_else(|old| old)
                } else {
                    let _guard = UNALIGNED.lock();
                    let old = self.get(index);
                    self.set(index, update(old).unwrap_or(old));
                    old
                }
            }
        }
    )*};
}

atomics!(u16: AtomicU16, u32: AtomicU32, u64: AtomicU64);

/// As `x as i32`, which the compiler does not turn into vector code.
#[inline(always)]
pub(crate) fn to_signed(x: f32) -> i32 {
    let inside = if x.abs() < 2_147_483_648.0 { x } else { 0.0 };
    // SAFETY: `inside` is a number in the range of `i32`.
    let whole: i32 = unsafe { inside.to_int_unchecked() };
    let whole = if x >= 2_147_483_648.0 {
        i32::MAX
    } else {
        whole
    };
    if x <= -2_147_483_648.0 {
        i32::MIN
    } else {
        whole
    }
}

/// As `x as u32`.
#[inline(always)]
pub(crate) fn to_unsigned(x: f32) -> u32 {
    let high = x >= 2_147_483_648.0;
    let low = to_signed(if high { x - 2_147_483_648.0 } else { x }).max(0);
    low as u32 | u32::from(high) << 31
}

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

    /// `new` in the lanes that have one of the low 8 bits, and `old` in the others.
    #[inline(always)]
    fn blend(bits: u32, new: Chunk, old: Chunk) -> Chunk {
        let mut mixed = old;
        for lane in 0..8 {
            let mask = (bits >> lane & 1).wrapping_neg();
            mixed[lane] ^= (new[lane] ^ old[lane]) & mask;
        }
        mixed
    }

    /// The words at these indexes, from elements that are 4 bytes apart.
    #[inline(always)]
    fn gather(words: Elements<'_, u32>, indexes: Chunk) -> Chunk {
        words.gather(indexes)
    }

    /// The same, and the words after them. A pair that is not inside gives any words.
    #[inline(always)]
    fn gather_pairs(words: Elements<'_, u32>, indexes: Chunk) -> [Chunk; 2] {
        [indexes, indexes.map(|index| index.wrapping_add(1))].map(|it| words.gather(it))
    }

    /// The entries at these indexes, which are below 16.
    #[inline(always)]
    fn look_up(table: &[u32; 16], indexes: Chunk) -> Chunk {
        indexes.map(|index| table[index as usize % 16])
    }
}

struct Portable;

impl Isa for Portable {
    #[inline(always)]
    fn signs(chunk: Chunk) -> u32 {
        let mut bits = 0;
        for (lane, word) in chunk.into_iter().enumerate() {
            bits |= (word.cast_signed() >> 31).cast_unsigned() & 1 << lane;
        }
        bits
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::asm;
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{Chunk, Elements, Instr, Isa, Machine, Vectorized};

    struct Avx2;

    #[inline]
    #[target_feature(enable = "avx")]
    fn in_register(mut vector: __m256) -> __m256 {
        // SAFETY: there is no instruction in it.
        unsafe {
            asm!("/* {0} */", inout(ymm_reg) vector, options(pure, nomem, nostack, preserves_flags));
        }
        vector
    }

    impl Isa for Avx2 {
        #[inline(always)]
        fn signs(chunk: Chunk) -> u32 {
            // SAFETY: only `run` names this type, and it has the feature.
            unsafe { _mm256_movemask_ps(bytemuck::cast(chunk)) as u32 }
        }

        #[inline(always)]
        fn whole(chunk: Chunk) -> Chunk {
            // SAFETY: the feature is there, as above.
            cast(unsafe { in_register(cast(chunk)) })
        }

        #[inline(always)]
        fn gather_pairs(words: Elements<'_, u32>, indexes: Chunk) -> [Chunk; 2] {
            let (4, Some(last)) = (words.scale, words.readable.checked_sub(2)) else {
                return [[0; 8]; 2];
            };
            // SAFETY: the feature is there, as above. No index is above `last`, so each pair lies
            // in the region.
            unsafe {
                let at: Chunk = cast(_mm256_min_epu32(cast(indexes), cast([last; 8])));
                let pair = |lane: usize| words.at(at[lane]).cast::<u64>().read_unaligned();
                let low = in_register(cast([pair(0), pair(1), pair(4), pair(5)]));
                let high = in_register(cast([pair(2), pair(3), pair(6), pair(7)]));
                let firsts = _mm256_shuffle_ps::<0b10_00_10_00>(low, high);
                cast([firsts, _mm256_shuffle_ps::<0b11_01_11_01>(low, high)])
            }
        }

        #[inline(always)]
        fn is_zero(chunk: Chunk) -> bool {
            // SAFETY: the feature is there, as above.
            unsafe { _mm256_testz_si256(cast(chunk), cast(chunk)) != 0 }
        }

        #[inline(always)]
        fn blend(bits: u32, new: Chunk, old: Chunk) -> Chunk {
            // SAFETY: the feature is there, as above.
            unsafe {
                let shifts = _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24);
                let signs = _mm256_sllv_epi32(_mm256_set1_epi32(bits as i32), shifts);
                cast(_mm256_blendv_ps(cast(old), cast(new), cast(signs)))
            }
        }

        #[inline(always)]
        fn gather(words: Elements<'_, u32>, indexes: Chunk) -> Chunk {
            let count = if words.scale == 4 {
                words.readable.min(i32::MAX as u32)
            } else {
                0
            };
            // SAFETY: the feature is there, as above. Only lanes whose index is at least 0 and
            // below the count are read, and those elements lie in the region.
            unsafe {
                let indexes = cast(indexes);
                let below = _mm256_cmpgt_epi32(_mm256_set1_epi32(count as i32), indexes);
                let inside = _mm256_andnot_si256(indexes, below);
                cast(_mm256_mask_i32gather_epi32::<4>(
                    _mm256_setzero_si256(),
                    words.start.cast(),
                    indexes,
                    inside,
                ))
            }
        }

        #[inline(always)]
        fn look_up(table: &[u32; 16], indexes: Chunk) -> Chunk {
            let [low, high]: [__m256; 2] = cast(*table);
            // SAFETY: the feature is there, as above.
            unsafe {
                let indexes = cast(indexes);
                let is_high = _mm256_castsi256_ps(_mm256_slli_epi32::<28>(indexes));
                let (low, high) = (
                    _mm256_permutevar8x32_ps(low, indexes),
                    _mm256_permutevar8x32_ps(high, indexes),
                );
                cast(_mm256_blendv_ps(low, high, is_high))
            }
        }
    }

    pub(super) fn is_present() -> bool {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
    }

    #[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt")]
    pub(super) fn run<K: Vectorized>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        K::run::<Avx2>(machine, instr, pc)
    }
}

/// A kernel that is compiled once for each kind of processor.
pub(crate) trait Vectorized {
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize;
}

type Entry = unsafe fn(&mut Machine, &Instr, usize) -> usize;

/// The code of an instruction, which this processor can run. It returns the next instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernel(Entry);

impl Kernel {
    pub(crate) const fn plain(run: fn(&mut Machine, &Instr, usize) -> usize) -> Self {
        Self(run)
    }

    #[inline(always)]
    pub(crate) fn run(self, machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        // SAFETY: a kernel is a safe function, or one whose features `Variants::best` has found.
        unsafe { self.0(machine, instr, pc) }
    }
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

    pub(crate) fn portable(self) -> Kernel {
        self.portable
    }

    pub(crate) fn best(self) -> Kernel {
        #[cfg(target_arch = "x86_64")]
        if avx2::is_present() {
            return Kernel(self.avx2);
        }
        self.portable()
    }
}
