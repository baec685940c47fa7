//! All of the crate's `unsafe`: memory that threads share, and code for one kind of processor.
//!
//! A shader may race with itself, as on a GPU. So its memory is reached only through raw pointers,
//! as plain integers, and a number read from it is checked before it becomes an address.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
mod isa;

use std::cell::Cell;
use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, Ordering::SeqCst};

use bytemuck::Pod;

pub(crate) use self::isa::{Build, Isa, Kernel, Variants, Vectorized};
use super::{Block, Chunk};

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
                // SAFETY: the element lies in the region, and any bits are a `T`.
                chunk.set(spread(unsafe { self.at(index).read_unaligned() }));
            }
        }
        is_inside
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

impl Elements<'_, u32> {
    /// Sets the words of the lanes that have a bit. It has no branch to guess wrong.
    #[inline(always)]
    pub(crate) fn scatter(self, bits: u8, indexes: &[Cell<u32>; 8], values: Chunk) {
        let mut nowhere = 0;
        for (lane, (index, value)) in indexes.iter().zip(values).enumerate() {
            let is_wanted = (bits >> lane & 1 != 0) & self.can_write(index.get());
            let place = select_unpredictable(is_wanted, self.at(index.get()), &raw mut nowhere);
            // SAFETY: the place is an element in a writable region, or else a local variable.
            unsafe { place.write_unaligned(value) }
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
