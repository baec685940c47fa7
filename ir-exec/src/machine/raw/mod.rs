//! All of the interpreter's `unsafe`: memory that threads share, and code for one kind of processor.
//!
//! A shader may race with itself, as on a GPU. Its memory is reached only through raw pointers, by
//! [`read`], [`write`] and the atomics. See [`read`] for what
//! that assumes.
#![allow(unsafe_code)]

mod atomic;
#[cfg(target_arch = "x86_64")]
mod avx2;
mod isa;
#[cfg(target_arch = "aarch64")]
mod neon;
mod scattered;
pub(super) mod vector;

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;

pub(crate) use self::atomic::{Atomic, Direct};
pub(crate) use self::isa::{Build, Isa, Kernel, Variants, Vectorized};
pub(crate) use self::scattered::Unit;
use super::{BLOCK, Block, Chunk};

/// Reads memory that another thread may be writing, if the shader races with itself.
///
/// Rust leaves such a race undefined, and has no atomic access that is unaligned or as wide as a
/// vector. So this ASSUMES that the compiler makes a racing access an ordinary load or store, which
/// gives each byte some value that it has held. The host's safety rests on no more than that. Any
/// bits are a `T`, and what is read is only data to the kernel that reads it: it goes to a register
/// that this thread owns, and only a later kernel can take it from there, check it, and make it an
/// address. So nothing is checked and then read again from here, even if the load is repeated.
///
/// # Safety
///
/// The `T` must lie in a region.
#[inline(always)]
unsafe fn read<T: Pod>(place: *const T) -> T {
    // SAFETY: the bytes are borrowed, and no reference to them exists. For races, see above.
    unsafe { place.read_unaligned() }
}

/// Writes memory that another thread may be using, on the assumption of [`read`].
///
/// # Safety
///
/// The `T` must lie in a writable region.
#[inline(always)]
unsafe fn write<T: Pod>(place: *mut T, value: T) {
    // SAFETY: the bytes are borrowed exclusively, and no reference to them exists.
    unsafe { place.write_unaligned(value) }
}

/// Bytes that a shader can reach.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Region<'a> {
    start: *mut u8,
    len: usize,
    writable: bool,
    borrow: PhantomData<&'a [u8]>,
}

// SAFETY: the bytes are borrowed for `'a`, exclusively if they can be written, and no reference to
// them is made while a region exists. Threads may race for them, which `read` speaks of.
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

    pub(crate) fn address(self) -> usize {
        self.start.expose_provenance()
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

    /// For memory that no other thread can reach.
    pub(crate) fn clear(self) {
        if self.writable {
            // SAFETY: all `len` bytes may be written.
            unsafe { self.start.write_bytes(0, self.len) }
        }
    }

    /// A copy of its bytes, while nothing runs.
    pub(crate) fn to_vec(self) -> Vec<u8> {
        let mut copy = Vec::<u8>::with_capacity(self.len);
        // SAFETY: all `len` bytes may be read, and they fill memory that is new.
        unsafe {
            self.start
                .copy_to_nonoverlapping(copy.as_mut_ptr(), self.len);
            copy.set_len(self.len);
        }
        copy
    }

    /// Puts back such a copy.
    pub(crate) fn restore(self, copy: &[u8]) {
        let bytes = self.elements::<u8>(0, 1, u32::MAX);
        (0..).zip(copy).for_each(|(at, &it)| bytes.set(at, it));
    }

    /// The `T`s at `origin + index * scale` that lie in the region and have `index < limit`.
    #[inline(always)]
    pub(crate) fn elements<T: Pod>(self, origin: u64, scale: u32, limit: u32) -> Elements<'a, T> {
        let end = origin.saturating_add(size_of::<T>() as u64);
        let count = match (self.len as u64).checked_sub(end) {
            None => 0,
            Some(rest) if scale.is_power_of_two() => (rest >> scale.trailing_zeros()) + 1,
            Some(rest) => rest.checked_div(scale.into()).map_or(u64::MAX, |it| it + 1),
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
        // SAFETY: the element lies in the region.
        unsafe { read(self.at(index)) }
    }

    /// Fills a block's chunks from four elements, if all of them are inside, and says if so.
    #[inline(always)]
    pub(crate) fn fill(
        self,
        block: &Block,
        indexes: [u32; 4],
        spread: impl Fn(T) -> Chunk,
    ) -> bool {
        let is_inside = indexes.iter().all(|&index| index < self.readable);
        if is_inside {
            for (chunk, index) in block.0.iter().zip(indexes) {
                // SAFETY: the element lies in the region.
                chunk.set(spread(unsafe { read(self.at(index)) }));
            }
        }
        is_inside
    }

    #[inline(always)]
    pub(crate) fn set(self, index: u32, value: T) {
        if index < self.writable {
            // SAFETY: the element lies in a writable region.
            unsafe { write(self.at(index), value) }
        }
    }
}

impl<'a, T: Pod> Elements<'a, T> {
    /// A view in which an index names the 8 neighbouring values that start at its element, and the
    /// step from the index of one to the next. That is 0 if elements are never neighbours.
    #[inline(always)]
    pub(crate) fn chunks(self) -> (Elements<'a, [T; 8]>, u32) {
        let step = match self.scale {
            1 => size_of::<T>() as u32,
            scale => (scale == size_of::<T>()).into(),
        };
        // The last value of such a chunk is itself an element, so the whole lies in the region.
        let shorten = |count: u32| count.saturating_sub(7 * step) * u32::from(step != 0);
        let chunks = Elements {
            start: self.start,
            scale: self.scale,
            readable: shorten(self.readable),
            writable: shorten(self.writable),
            borrow: PhantomData,
        };
        (chunks, step)
    }

    /// Starts to bring an element's cache line to this core.
    #[inline(always)]
    pub(crate) fn expect_write<I: Isa>(self, index: u32) {
        if self.can_write(index) {
            I::prefetch_for_write(self.at(index).cast());
        }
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

/// A block's lanes in one row. The compiler would work out a chunk and a place in it for each.
#[inline(always)]
pub(super) fn cells(block: &Block) -> &[Cell<u32>; BLOCK] {
    let chunks: &[Cell<[u32; 8]>; BLOCK / 8] = &block.0;
    // SAFETY: a cell has the layout of what it holds, and a cell of an array is an array of cells.
    unsafe { &*std::ptr::from_ref(chunks).cast() }
}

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
