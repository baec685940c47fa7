//! Vectors of words, for the kernels that are too long for the compiler to vectorise by itself.
//!
//! Such a kernel is written once, over [`Vector`], and built for each kind of [`Register`]. Every
//! operation gives the same bits in each.
//!
//! An operation must be inlined into a function that has its register's instructions. With no
//! optimisation that would give frames of megabytes, so then it is not.

mod portable;
mod transfer;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

use bytemuck::Pod;

use super::{Build, Kernel, Region};
use crate::machine::{BLOCK, Block, Instr, Machine};

/// Two registers of lanes, so that the steps of one fill the waits of the other.
///
/// Operators take the words as wrapping unsigned integers. A test gives a *mask*: all ones in the
/// lanes where it holds, and zero in the others.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Vector<R>([R; 2]);

/// A vector that any processor has.
#[cfg(native)]
pub(crate) type PortableVector = Vector<portable::Portable>;

/// Declares each operation for a register, and gives it to a vector.
macro_rules! operations {
    (
        operators { $($operator:ident $method:ident,)* }
        $($(#[$doc:meta])* $name:ident($($arg:ident),*);)*
    ) => {
        /// The operations on each lane of a register.
        pub(crate) trait Lanewise: Pod {
            $(fn $method(self, other: Self) -> Self;)*
            $(fn $name(self $(, $arg: Self)*) -> Self;)*
        }

        $(impl<R: Register> $operator for Vector<R> {
            type Output = Self;

            #[cfg_attr(optimized, inline(always))]
            fn $method(self, other: Self) -> Self {
                Self([self.0[0].$method(other.0[0]), self.0[1].$method(other.0[1])])
            }
        }

        impl<R: Register> $operator<u32> for Vector<R> {
            type Output = Self;

            #[cfg_attr(optimized, inline(always))]
            fn $method(self, other: u32) -> Self {
                self.$method(Self::splat(other))
            }
        })*

        /// What a formula on lanes is written in. A vector computes it, and native code traces it.
        pub(crate) trait Arithmetic:
            Copy + Not<Output = Self> $(+ $operator<Output = Self> + $operator<u32, Output = Self>)*
        {
            fn splat(word: u32) -> Self;

            /// The entries at these indexes, modulo 32.
            fn look_up(self, table: &[u32; 32]) -> Self;

            /// The entries at these indexes, modulo 256.
            fn look_up_byte(self, table: &[f32; 256]) -> Self;

            $($(#[$doc])* fn $name(self $(, $arg: Self)*) -> Self;)*

            #[cfg_attr(optimized, inline(always))]
            fn float(number: f32) -> Self {
                Self::splat(number.to_bits())
            }

            /// As unsigned integers.
            #[cfg_attr(optimized, inline(always))]
            fn at_most(self, other: Self) -> Self {
                self.unsigned_min(other).equals(self)
            }
        }

        impl<R: Register> Arithmetic for Vector<R> {
            #[cfg_attr(optimized, inline(always))]
            fn splat(word: u32) -> Self {
                Self([R::splat(word); 2])
            }

            #[cfg_attr(optimized, inline(always))]
            fn look_up(self, table: &[u32; 32]) -> Self {
                self.permuted(table)
            }

            #[cfg_attr(optimized, inline(always))]
            fn look_up_byte(self, table: &[f32; 256]) -> Self {
                let table = Region::read_only(bytemuck::cast_slice(table));
                ((self & 255) << 2).load::<1>(table, Self::ALL, false)[0]
            }

            $(#[cfg_attr(optimized, inline(always))]
            fn $name(self $(, $arg: Self)*) -> Self {
                Self([self.0[0].$name($($arg.0[0]),*), self.0[1].$name($($arg.0[1]),*)])
            })*
        }
    };
}

operations! {
    operators { Add add, Sub sub, Mul mul, BitAnd bitand, BitOr bitor, BitXor bitxor, Shl shl, Shr shr, }
    signed_shr(count);
    unsigned_min(other);
    signed_min(other);
    signed_max(other);
    equals(other);
    /// Of a mask: `then` where it is set, and `otherwise` elsewhere.
    select(then, otherwise);
    fadd(other);
    fsub(other);
    fmul(other);
    fdiv(other);
    /// It rounds once.
    fma(factor, addend);
    /// Gives `other` if either is a NaN.
    fmin(other);
    /// Gives `other` if either is a NaN.
    fmax(other);
    fless(other);
    fless_or_equal(other);
    fequals(other);
    floor();
    round_to_even();
    sqrt();
    /// Of a signed integer.
    signed_to_float();
    /// Toward zero. What does not fit gives the lowest integer.
    float_to_signed();
    /// Of the low 16 bits.
    half_to_float();
    float_to_half();
}

/// The lanes that one instruction of a processor takes.
pub(crate) trait Register: Lanewise {
    const LANES: usize = size_of::<Self>() / 4;
    /// Whether [`Register::permute`] is much cheaper than a load for each lane.
    const PERMUTES_FAST: bool;
    /// Whether so few processors need it that less code matters more than speed.
    const IS_LAST_RESORT: bool = false;

    fn splat(word: u32) -> Self;

    /// A bit for each lane of a mask.
    fn bits(self) -> u32;

    /// The lanes of these numbers in two registers. A number's higher bits are ignored.
    fn permute(self, from: [Self; 2]) -> Self;

    /// The 1, 2 or 4 words at `start` plus each lane's offset in bytes.
    ///
    /// # Safety
    ///
    /// They must all be readable.
    unsafe fn gather<const WORDS: usize>(offsets: &Self, start: *const u8) -> [Self; WORDS];

    /// Runs `work` as a function of its own that has this register's instructions. The closure
    /// must be `#[inline(always)]`.
    fn apart<T>(work: impl FnOnce() -> T) -> T;
}

/// The first lanes of a table.
#[cfg_attr(optimized, inline(always))]
fn first_of<R: Register>(table: &[u32]) -> R {
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&table[..R::LANES]))
}

/// The number of each lane.
const LANE_NUMBERS: [u32; 32] = {
    let (mut numbers, mut lane) = ([0; 32], 0);
    while lane < 32 {
        numbers[lane] = lane as u32;
        lane += 1;
    }
    numbers
};

impl<R: Register> Not for Vector<R> {
    type Output = Self;

    #[cfg_attr(optimized, inline(always))]
    fn not(self) -> Self {
        self ^ u32::MAX
    }
}

impl<R: Register> Vector<R> {
    pub(crate) const LANES: usize = 2 * R::LANES;
    /// How many of them a block holds.
    pub(crate) const PARTS: usize = BLOCK / Self::LANES;
    /// A bit for each lane.
    pub(crate) const ALL: u32 = u32::MAX >> (32 - Self::LANES);

    /// The mask of the lanes that have a bit.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn mask(bits: u32) -> Self {
        let numbers = Self([first_of(&LANE_NUMBERS), first_of(&LANE_NUMBERS[R::LANES..])]);
        let own = Self::splat(1) << numbers;
        (own & bits).equals(own)
    }

    /// A bit for each lane of a mask.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn bits(self) -> u32 {
        self.0[0].bits() | self.0[1].bits() << R::LANES
    }

    /// Whether a mask is set in all the lanes that have a bit.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn covers(self, lanes: u32) -> bool {
        lanes & !self.bits() == 0
    }

    #[cfg_attr(optimized, inline(always))]
    fn permuted(self, table: &[u32; 32]) -> Self {
        let (mut found, span) = (self, 2 * R::LANES);
        for start in (0..32).step_by(span) {
            let from = [
                first_of(&table[start..]),
                first_of(&table[start + R::LANES..]),
            ];
            let entries = Self([self.0[0].permute(from), self.0[1].permute(from)]);
            found = match start {
                0 => entries,
                _ => Self::splat(start as u32)
                    .at_most(self & 31)
                    .select(entries, found),
            };
        }
        found
    }

    /// The least word in the lanes that have a bit.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn least(self, mut lanes: u32) -> u32 {
        loop {
            let word = self.first(lanes);
            lanes &= !Self::splat(word).at_most(self).bits();
            if lanes == 0 {
                return word;
            }
        }
    }

    /// The word in the first lane that has a bit.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn first(self, lanes: u32) -> u32 {
        if lanes & 1 != 0 {
            return bytemuck::cast_slice(&self.0)[0];
        }
        let copy = self;
        bytemuck::cast_slice(&copy.0)[lanes.trailing_zeros() as usize % Self::LANES]
    }

    #[cfg_attr(optimized, inline(always))]
    fn place(block: &Block, part: usize) -> *mut Self {
        block
            .0
            .as_ptr()
            .cast::<Self>()
            .cast_mut()
            .wrapping_add(part % Self::PARTS)
    }

    /// One part of a block.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn read(block: &Block, part: usize) -> Self {
        // SAFETY: the part lies in the block, and any bits are a register.
        unsafe { Self::place(block, part).read_unaligned() }
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn write(self, block: &Block, part: usize) {
        // SAFETY: the part lies in the block, which is all cells.
        unsafe { Self::place(block, part).write_unaligned(self) }
    }
}

/// A kernel that is compiled once for each kind of register.
pub(crate) trait OverVectors {
    fn run<R: Register>(machine: &Machine, instr: &Instr);
}

impl Kernel {
    /// Each build that this processor can run, from the portable one to the fastest.
    pub(crate) fn builds_over_vectors<K: OverVectors>() -> impl Iterator<Item = Self> {
        let portable = Self::plain(|machine, instr, pc| {
            K::run::<portable::Portable>(machine, instr);
            pc + 1
        });
        let builds = std::iter::once(portable);
        #[cfg(target_arch = "x86_64")]
        let builds = builds.chain(x86::builds::<K>());
        builds
    }

    pub(crate) fn over_vectors<K: OverVectors>(build: Build) -> Self {
        let mut builds = Self::builds_over_vectors::<K>();
        let chosen = if build == Build::Portable {
            builds.next()
        } else {
            builds.last()
        };
        chosen.expect("every processor has the portable build")
    }
}
