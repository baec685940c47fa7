//! What every 64-bit ARM processor has, and the compiler does not find by itself.

use std::arch::aarch64::uint32x4_t;
use std::arch::asm;
use std::mem::transmute;

use crate::machine::Chunk;

#[inline(always)]
pub(super) fn from_halves(halves: Chunk) -> Chunk {
    // SAFETY: any bits are a chunk or two vectors, and the instructions touch only those.
    unsafe {
        let [mut low, mut high] = transmute::<Chunk, [uint32x4_t; 2]>(halves);
        asm!(
            "uzp1 {high:v}.8h, {low:v}.8h, {high:v}.8h",
            "fcvtl {low:v}.4s, {high:v}.4h",
            "fcvtl2 {high:v}.4s, {high:v}.8h",
            low = inout(vreg) low,
            high = inout(vreg) high,
            options(pure, nomem, nostack),
        );
        transmute::<[uint32x4_t; 2], Chunk>([low, high])
    }
}

#[inline(always)]
pub(super) fn to_halves(singles: Chunk) -> Chunk {
    // SAFETY: as above.
    unsafe {
        let [mut low, mut high] = transmute::<Chunk, [uint32x4_t; 2]>(singles);
        asm!(
            "fcvtn {low:v}.4h, {low:v}.4s",
            "fcvtn2 {low:v}.8h, {high:v}.4s",
            "uxtl2 {high:v}.4s, {low:v}.8h",
            "uxtl {low:v}.4s, {low:v}.4h",
            low = inout(vreg) low,
            high = inout(vreg) high,
            options(pure, nomem, nostack),
        );
        transmute::<[uint32x4_t; 2], Chunk>([low, high])
    }
}

#[inline(always)]
pub(super) fn prefetch_for_write(place: *const u8) {
    // SAFETY: a prefetch changes nothing, and cannot fault.
    unsafe {
        asm!("prfm pstl1keep, [{}]", in(reg) place, options(readonly, nostack, preserves_flags));
    }
}
