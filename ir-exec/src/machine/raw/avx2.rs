//! The build of the kernels for x86 processors with AVX2, FMA and F16C.

use std::arch::asm;
use std::arch::x86_64::*;

use bytemuck::cast;

use super::{Elements, Isa, Vectorized, read};
use crate::machine::{Chunk, Instr, Machine};

struct Avx2;

/// The order in which `join` puts the lanes. It is its own inverse.
const JOINED: Chunk = [0, 1, 4, 5, 2, 3, 6, 7];

#[inline]
#[target_feature(enable = "avx")]
fn in_register(mut vector: __m256) -> __m256 {
    // SAFETY: there is no instruction in it.
    unsafe {
        asm!("/* {0} */", inout(ymm_reg) vector, options(pure, nomem, nostack, preserves_flags));
    }
    vector
}

/// As `in_register`, for four numbers of 64 bits.
#[inline]
#[target_feature(enable = "avx")]
fn numbers_in_register(mut vector: __m256i) -> __m256i {
    // SAFETY: there is no instruction in it.
    unsafe {
        asm!("/* {0} */", inout(ymm_reg) vector, options(pure, nomem, nostack, preserves_flags));
    }
    vector
}

/// Transposes the lower halves as one square, and the upper halves as another.
#[inline]
#[target_feature(enable = "avx")]
fn transpose([a, b, c, d]: [__m256; 4]) -> [__m256; 4] {
    let (low_ab, high_ab) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
    let (low_cd, high_cd) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
    [
        in_register(_mm256_shuffle_ps::<0x44>(low_ab, low_cd)),
        in_register(_mm256_shuffle_ps::<0xEE>(low_ab, low_cd)),
        in_register(_mm256_shuffle_ps::<0x44>(high_ab, high_cd)),
        in_register(_mm256_shuffle_ps::<0xEE>(high_ab, high_cd)),
    ]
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
    fn is_zero(chunk: Chunk) -> bool {
        // SAFETY: the feature is there, as above.
        unsafe { _mm256_testz_si256(cast(chunk), cast(chunk)) != 0 }
    }

    #[inline(always)]
    fn blend(bits: u32, chunk: usize, new: Chunk, old: Chunk) -> Chunk {
        // SAFETY: the feature is there, as above.
        unsafe {
            let shifts = _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24);
            let shifts = _mm256_sub_epi32(shifts, _mm256_set1_epi32(8 * chunk as i32));
            let signs = _mm256_sllv_epi32(_mm256_set1_epi32(bits as i32), shifts);
            // Or it would become a masked store, which is slow on some processors.
            cast(in_register(_mm256_blendv_ps(
                cast(old),
                cast(new),
                cast(signs),
            )))
        }
    }

    #[inline(always)]
    fn gather_records(records: Elements<'_, [u32; 4]>, indexes: Chunk) -> Option<[Chunk; 4]> {
        let last = cast([records.readable.checked_sub(1)?; 8]);
        // SAFETY: the feature is there, as above. No index is above `last` when one is used.
        unsafe {
            if !Self::is_zero(cast(_mm256_xor_si256(
                _mm256_max_epu32(cast(indexes), last),
                last,
            ))) {
                return None;
            }
            let row = |lane: usize| read(records.at(indexes[lane]));
            Some(cast(transpose([
                in_register(cast([row(0), row(4)])),
                in_register(cast([row(1), row(5)])),
                in_register(cast([row(2), row(6)])),
                in_register(cast([row(3), row(7)])),
            ])))
        }
    }

    #[inline(always)]
    fn to_records(columns: [Chunk; 4]) -> [[u32; 4]; 8] {
        // SAFETY: the feature is there, as above.
        let [[r0, r4], [r1, r5], [r2, r6], [r3, r7]]: [[[u32; 4]; 2]; 4] =
            cast(unsafe { transpose(cast(columns)) });
        [r0, r1, r2, r3, r4, r5, r6, r7]
    }

    #[inline(always)]
    fn from_pairs(pairs: [[u32; 2]; 8]) -> [Chunk; 2] {
        let [firsts, seconds] = Self::split(cast(pairs));
        [
            Self::permute(firsts, JOINED),
            Self::permute(seconds, JOINED),
        ]
    }

    #[inline(always)]
    fn to_pairs([firsts, seconds]: [Chunk; 2]) -> [[u32; 2]; 8] {
        cast(Self::join([
            Self::permute(firsts, JOINED),
            Self::permute(seconds, JOINED),
        ]))
    }

    #[inline(always)]
    fn permute(chunk: Chunk, indexes: Chunk) -> Chunk {
        // SAFETY: the feature is there, as above.
        cast(unsafe { _mm256_permutevar8x32_epi32(cast(chunk), cast(indexes)) })
    }

    #[inline(always)]
    fn join([low, high]: [Chunk; 2]) -> [u64; 8] {
        // SAFETY: the feature is there, as above.
        unsafe {
            let (low, high) = (cast(low), cast(high));
            cast([
                numbers_in_register(_mm256_unpacklo_epi32(low, high)),
                numbers_in_register(_mm256_unpackhi_epi32(low, high)),
            ])
        }
    }

    #[inline(always)]
    fn split(numbers: [u64; 8]) -> [Chunk; 2] {
        // SAFETY: the feature is there, as above.
        unsafe {
            let [a, b]: [__m256i; 2] = cast(numbers);
            let (a, b) = (cast(numbers_in_register(a)), cast(numbers_in_register(b)));
            cast([
                _mm256_shuffle_ps::<0b10_00_10_00>(a, b),
                _mm256_shuffle_ps::<0b11_01_11_01>(a, b),
            ])
        }
    }

    #[inline(always)]
    fn from_bytes(bytes: [u8; 8]) -> Chunk {
        // SAFETY: the feature is there, as above.
        cast(unsafe { _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(cast(bytes))) })
    }

    #[inline(always)]
    fn to_bytes(chunk: Chunk) -> [u8; 8] {
        // SAFETY: the feature is there, as above.
        unsafe {
            let evens = _mm_set_epi64x(0, 0x0E0C_0A08_0604_0200);
            cast(_mm_cvtsi128_si64(_mm_shuffle_epi8(
                cast(Self::to_shorts(chunk)),
                evens,
            )))
        }
    }

    #[inline(always)]
    fn from_shorts(shorts: [u16; 8]) -> Chunk {
        // SAFETY: the feature is there, as above.
        cast(unsafe { _mm256_cvtepu16_epi32(cast(shorts)) })
    }

    #[inline(always)]
    fn to_shorts(chunk: Chunk) -> [u16; 8] {
        // SAFETY: the feature is there, as above.
        unsafe {
            let packed =
                _mm256_shuffle_epi8(cast(chunk), _mm256_set1_epi64x(0x0D0C_0908_0504_0100));
            cast(_mm256_castsi256_si128(_mm256_permute4x64_epi64::<0b10_00>(
                packed,
            )))
        }
    }

    #[inline(always)]
    fn from_halves(halves: Chunk) -> Chunk {
        // SAFETY: the feature is there, as above.
        cast(unsafe { _mm256_cvtph_ps(cast(Self::to_shorts(halves))) })
    }

    #[inline(always)]
    fn to_halves(singles: Chunk) -> Chunk {
        // SAFETY: the feature is there, as above.
        Self::from_shorts(cast(unsafe {
            _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(cast(singles))
        }))
    }

    #[inline(always)]
    fn prefetch_for_write(place: *const u8) {
        // SAFETY: a prefetch changes nothing, and cannot fault. Every processor with AVX2 runs this
        // one, or ignores it.
        unsafe {
            asm!("prefetchw [{}]", in(reg) place, options(readonly, nostack, preserves_flags))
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
        && is_x86_feature_detected!("f16c")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

#[target_feature(enable = "avx2,fma,f16c,bmi1,bmi2,popcnt")]
pub(super) fn run<K: Vectorized>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    K::run::<Avx2>(machine, instr, pc)
}
