//! The build of the kernels for x86 processors with AVX2 and FMA.

use std::arch::asm;
use std::arch::x86_64::*;

use bytemuck::cast;

use super::{Elements, Isa, Vectorized};
use crate::machine::{Chunk, Instr, Machine};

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
    fn gather(words: Elements<'_, u32>, indexes: Chunk) -> Chunk {
        // The processor takes offsets of 31 bits.
        if (words.readable as usize).saturating_mul(words.scale) > i32::MAX as usize {
            return words.gather(indexes);
        }
        // SAFETY: the feature is there, as above. Only lanes whose index is below the count are
        // read. Those elements lie in the region, and their offsets do not overflow.
        unsafe {
            let (indexes, count) = (cast(indexes), cast([words.readable; 8]));
            let outside = _mm256_cmpeq_epi32(_mm256_max_epu32(indexes, count), indexes);
            let inside = _mm256_xor_si256(outside, _mm256_set1_epi32(-1));
            cast(_mm256_mask_i32gather_epi32::<1>(
                _mm256_setzero_si256(),
                words.start.cast(),
                _mm256_mullo_epi32(indexes, _mm256_set1_epi32(words.scale as i32)),
                inside,
            ))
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
            let row = |lane: usize| records.at(indexes[lane]).read_unaligned();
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
