//! The registers of AVX2 and AVX-512.
//!
//! Only [`builds`] names their types, and only where the processor has their instructions. That is
//! why the operations can be safe.

use std::arch::asm;
use std::arch::x86_64::*;

use bytemuck::{Pod, Zeroable};

use super::{Kernel, Lanewise, OverVectors, Register};
use crate::machine::raw::read;
use crate::machine::{Instr, Machine};

const NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC;
const DOWN: i32 = _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC;

/// The same bits as another type.
///
/// # Safety
///
/// Both types must be numbers, or arrays or vectors of them.
#[cfg_attr(optimized, inline(always))]
unsafe fn cast<A: Copy, B: Copy>(bits: A) -> B {
    const { assert!(size_of::<A>() == size_of::<B>()) };
    // SAFETY: they are of one size, and any bits are a `B`.
    unsafe { (&raw const bits).cast::<B>().read_unaligned() }
}

/// Defines a register. Each operation sees its arguments as the types that its instruction takes.
macro_rules! register {
    (
        $register:ident($bits:ty) in $class:ident, with [$($feature:tt)*];
        $($name:ident($first:ident $(, $arg:ident)*) => $value:expr;)*
    ) => {
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        struct $register($bits);

        // SAFETY: it is a vector of integers.
        unsafe impl Zeroable for $register {}
        // SAFETY: as above.
        unsafe impl Pod for $register {}

        impl $register {
            fn build<K: OverVectors>() -> Option<Kernel> {
                $(#[target_feature(enable = $feature)])*
                fn run<K: OverVectors>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
                    K::run::<$register>(machine, instr);
                    pc + 1
                }
                ($(is_x86_feature_detected!($feature))&&*).then_some(Kernel(run::<K>))
            }


            #[inline(never)]
            $(#[target_feature(enable = $feature)])*
            fn with_features<T>(work: impl FnOnce() -> T) -> T {
                work()
            }

            /// The same words, which the compiler must hold in a register and cannot see into.
            #[inline]
            $(#[target_feature(enable = $feature)])*
            fn opaque(mut bits: $bits) -> $bits {
                // SAFETY: there is no instruction in it.
                unsafe { asm!("/* {0} */", inout($class) bits, options(pure, nomem, nostack, preserves_flags)) };
                bits
            }
        }

        impl Lanewise for $register {$(
            #[cfg_attr(optimized, inline(always))]
            fn $name(self $(, $arg: Self)*) -> Self {
                // SAFETY: the processor has the instructions, which take and give vectors.
                unsafe {
                    let ($first, $($arg),*) = (cast(self), $(cast($arg)),*);
                    cast($value)
                }
            }
        )*}
    };
}

register! {
    Avx2(__m256i) in ymm_reg, with ["avx2" "fma" "f16c" "bmi1" "bmi2" "lzcnt"];
    add(a, b) => _mm256_add_epi32(a, b);
    sub(a, b) => _mm256_sub_epi32(a, b);
    mul(a, b) => _mm256_mullo_epi32(a, b);
    bitand(a, b) => _mm256_and_si256(a, b);
    bitor(a, b) => _mm256_or_si256(a, b);
    bitxor(a, b) => _mm256_xor_si256(a, b);
    shl(a, b) => _mm256_sllv_epi32(a, b);
    shr(a, b) => _mm256_srlv_epi32(a, b);
    signed_shr(a, b) => _mm256_srav_epi32(a, b);
    unsigned_min(a, b) => _mm256_min_epu32(a, b);
    signed_min(a, b) => _mm256_min_epi32(a, b);
    signed_max(a, b) => _mm256_max_epi32(a, b);
    equals(a, b) => _mm256_cmpeq_epi32(a, b);
    select(mask, a, b) => _mm256_blendv_ps(b, a, mask);
    fadd(a, b) => _mm256_add_ps(a, b);
    fsub(a, b) => _mm256_sub_ps(a, b);
    fmul(a, b) => _mm256_mul_ps(a, b);
    fdiv(a, b) => _mm256_div_ps(a, b);
    fma(a, b, c) => _mm256_fmadd_ps(a, b, c);
    fmin(a, b) => _mm256_min_ps(a, b);
    fmax(a, b) => _mm256_max_ps(a, b);
    fless(a, b) => _mm256_cmp_ps::<_CMP_LT_OQ>(a, b);
    fless_or_equal(a, b) => _mm256_cmp_ps::<_CMP_LE_OQ>(a, b);
    fequals(a, b) => _mm256_cmp_ps::<_CMP_EQ_OQ>(a, b);
    floor(a) => _mm256_round_ps::<DOWN>(a);
    round_to_even(a) => _mm256_round_ps::<NEAREST>(a);
    sqrt(a) => _mm256_sqrt_ps(a);
    signed_to_float(a) => _mm256_cvtepi32_ps(a);
    float_to_signed(a) => _mm256_cvttps_epi32(a);
    half_to_float(a) => {
        let low_halves = _mm256_shuffle_epi8(a, _mm256_set1_epi64x(0x0D0C_0908_0504_0100));
        _mm256_cvtph_ps(_mm256_castsi256_si128(_mm256_permute4x64_epi64::<0b10_00>(low_halves)))
    };
    float_to_half(a) => _mm256_cvtepu16_epi32(_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(a));
}

register! {
    Avx512(__m512i) in zmm_reg, with ["avx512f" "avx512dq" "avx512bw" "avx512vl" "bmi1" "bmi2" "lzcnt"];
    add(a, b) => _mm512_add_epi32(a, b);
    sub(a, b) => _mm512_sub_epi32(a, b);
    mul(a, b) => _mm512_mullo_epi32(a, b);
    bitand(a, b) => _mm512_and_si512(a, b);
    bitor(a, b) => _mm512_or_si512(a, b);
    bitxor(a, b) => _mm512_xor_si512(a, b);
    shl(a, b) => _mm512_sllv_epi32(a, b);
    shr(a, b) => _mm512_srlv_epi32(a, b);
    signed_shr(a, b) => _mm512_srav_epi32(a, b);
    unsigned_min(a, b) => _mm512_min_epu32(a, b);
    signed_min(a, b) => _mm512_min_epi32(a, b);
    signed_max(a, b) => _mm512_max_epi32(a, b);
    equals(a, b) => _mm512_movm_epi32(_mm512_cmpeq_epi32_mask(a, b));
    select(mask, a, b) => _mm512_mask_blend_epi32(_mm512_movepi32_mask(mask), b, a);
    fadd(a, b) => _mm512_add_ps(a, b);
    fsub(a, b) => _mm512_sub_ps(a, b);
    fmul(a, b) => _mm512_mul_ps(a, b);
    fdiv(a, b) => _mm512_div_ps(a, b);
    fma(a, b, c) => _mm512_fmadd_ps(a, b, c);
    fmin(a, b) => _mm512_min_ps(a, b);
    fmax(a, b) => _mm512_max_ps(a, b);
    fless(a, b) => _mm512_movm_epi32(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(a, b));
    fless_or_equal(a, b) => _mm512_movm_epi32(_mm512_cmp_ps_mask::<_CMP_LE_OQ>(a, b));
    fequals(a, b) => _mm512_movm_epi32(_mm512_cmp_ps_mask::<_CMP_EQ_OQ>(a, b));
    floor(a) => _mm512_roundscale_ps::<DOWN>(a);
    round_to_even(a) => _mm512_roundscale_ps::<NEAREST>(a);
    sqrt(a) => _mm512_sqrt_ps(a);
    signed_to_float(a) => _mm512_cvtepi32_ps(a);
    float_to_signed(a) => _mm512_cvttps_epi32(a);
    half_to_float(a) => _mm512_cvtph_ps(_mm512_cvtepi32_epi16(a));
    float_to_half(a) => _mm512_cvtepu16_epi32(_mm512_cvtps_ph::<NEAREST>(a));
}

/// The builds that this processor can run, with the fastest last.
pub(super) fn builds<K: OverVectors>() -> impl Iterator<Item = Kernel> {
    Avx2::build::<K>().into_iter().chain(Avx512::build::<K>())
}

/// Gathers by plain loads, which beat the gather instruction on many processors. Each 128 bits of
/// a register are loaded for four lanes, and then shuffled among themselves.
macro_rules! gather {
    ($shuffle:ident, $unpack_low:ident, $unpack_high:ident, $($quarter:literal)*) => {
        #[cfg_attr(optimized, inline(always))]
        unsafe fn gather<const WORDS: usize>(offsets: &Self, start: *const u8) -> [Self; WORDS] {
            let mut words = [*offsets; WORDS];
            // SAFETY: the processor has the instructions, and the caller says that the words can
            // be read.
            unsafe {
                // To read an offset back from memory is cheaper than to take it out of a register.
                let offsets = std::ptr::from_ref(offsets).cast::<u32>();
                let at = |lane: usize| start.add(offsets.add(lane).read_volatile() as usize);
                macro_rules! loaded {
                    ($ty:ty, $lanes:expr) => {
                        cast(Self::opaque(cast([$(
                            $lanes.map(#[inline(always)] |lane: usize| read(at(4 * $quarter + lane).cast::<$ty>()))
                        ),*])))
                    };
                }
                match &mut words[..] {
                    [only] => *only = loaded!(u32, [0, 1, 2, 3]),
                    [first, second] => {
                        let (a, b) = (loaded!(u64, [0, 1]), loaded!(u64, [2, 3]));
                        (*first, *second) = (cast($shuffle::<0x88>(a, b)), cast($shuffle::<0xDD>(a, b)));
                    }
                    all => {
                        let (a, b) = (loaded!(__m128, [0]), loaded!(__m128, [1]));
                        let (c, d) = (loaded!(__m128, [2]), loaded!(__m128, [3]));
                        let (low_ab, high_ab) = ($unpack_low(a, b), $unpack_high(a, b));
                        let (low_cd, high_cd) = ($unpack_low(c, d), $unpack_high(c, d));
                        all.copy_from_slice(&[
                            cast($shuffle::<0x44>(low_ab, low_cd)),
                            cast($shuffle::<0xEE>(low_ab, low_cd)),
                            cast($shuffle::<0x44>(high_ab, high_cd)),
                            cast($shuffle::<0xEE>(high_ab, high_cd)),
                        ]);
                    }
                }
            }
            words
        }

        #[cfg_attr(optimized, inline(always))]
        fn apart<T>(work: impl FnOnce() -> T) -> T {
            // SAFETY: the processor has the instructions.
            unsafe { Self::with_features(work) }
        }
    };
}

impl Register for Avx2 {
    const PERMUTES_FAST: bool = true;

    #[cfg_attr(optimized, inline(always))]
    fn splat(word: u32) -> Self {
        // SAFETY: the processor has the instruction.
        Self(unsafe { _mm256_set1_epi32(word as i32) })
    }

    #[cfg_attr(optimized, inline(always))]
    fn bits(self) -> u32 {
        // SAFETY: the processor has the instruction.
        unsafe { _mm256_movemask_ps(cast(self)) as u32 }
    }

    #[cfg_attr(optimized, inline(always))]
    fn permute(self, [low, high]: [Self; 2]) -> Self {
        // SAFETY: the processor has the instructions.
        unsafe {
            cast(_mm256_blendv_ps(
                _mm256_permutevar8x32_ps(cast(low), self.0),
                _mm256_permutevar8x32_ps(cast(high), self.0),
                cast(_mm256_slli_epi32::<28>(self.0)),
            ))
        }
    }

    gather!(_mm256_shuffle_ps, _mm256_unpacklo_ps, _mm256_unpackhi_ps, 0 1);
}

impl Register for Avx512 {
    const PERMUTES_FAST: bool = true;

    #[cfg_attr(optimized, inline(always))]
    fn splat(word: u32) -> Self {
        // SAFETY: the processor has the instruction.
        Self(unsafe { _mm512_set1_epi32(word as i32) })
    }

    #[cfg_attr(optimized, inline(always))]
    fn bits(self) -> u32 {
        // SAFETY: the processor has the instruction.
        unsafe { _mm512_movepi32_mask(self.0).into() }
    }

    #[cfg_attr(optimized, inline(always))]
    fn permute(self, [low, high]: [Self; 2]) -> Self {
        // SAFETY: the processor has the instruction.
        Self(unsafe { _mm512_permutex2var_epi32(low.0, self.0, high.0) })
    }

    gather!(_mm512_shuffle_ps, _mm512_unpacklo_ps, _mm512_unpackhi_ps, 0 1 2 3);
}
