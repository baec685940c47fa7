//! The register of any processor: plain words. It says what each operation means.

use bytemuck::{Pod, Zeroable};
use half::f16;

use super::{Lanewise, Register};
use crate::machine::raw::read;

/// Fewer lanes are less code.
const LANES: usize = if Portable::IS_LAST_RESORT { 4 } else { 8 };

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Portable([u32; LANES]);

// SAFETY: it is an array of integers.
unsafe impl Zeroable for Portable {}
// SAFETY: as above.
unsafe impl Pod for Portable {}

/// Each argument is seen as its type, and the result may be of any type of 32 bits.
macro_rules! lanewise {
    ($($name:ident($first:ident $(, $arg:ident)*: $ty:ty) => $value:expr;)*) => {
        impl Lanewise for Portable {$(
            // To inline a last resort would take most of a build's time.
            #[cfg_attr(target_arch = "x86_64", inline(never))]
            #[cfg_attr(not(target_arch = "x86_64"), inline)]
            fn $name(mut self $(, $arg: Self)*) -> Self {
                for lane in 0..LANES {
                    let $first: $ty = bytemuck::cast(self.0[lane]);
                    $(let $arg: $ty = bytemuck::cast($arg.0[lane]);)*
                    self.0[lane] = bytemuck::cast($value);
                }
                self
            }
        )*}
    };
}

lanewise! {
    add(a, b: u32) => a.wrapping_add(b);
    sub(a, b: u32) => a.wrapping_sub(b);
    mul(a, b: u32) => a.wrapping_mul(b);
    bitand(a, b: u32) => a & b;
    bitor(a, b: u32) => a | b;
    bitxor(a, b: u32) => a ^ b;
    shl(a, b: u32) => a.unbounded_shl(b);
    shr(a, b: u32) => a.unbounded_shr(b);
    signed_shr(a, b: i32) => a.unbounded_shr(b as u32);
    unsigned_min(a, b: u32) => a.min(b);
    signed_min(a, b: i32) => a.min(b);
    signed_max(a, b: i32) => a.max(b);
    equals(a, b: u32) => -i32::from(a == b);
    select(mask, a, b: u32) => mask & a | !mask & b;
    fadd(a, b: f32) => a + b;
    fsub(a, b: f32) => a - b;
    fmul(a, b: f32) => a * b;
    fdiv(a, b: f32) => a / b;
    fma(a, b, c: f32) => a.mul_add(b, c);
    fmin(a, b: f32) => if a < b { a } else { b };
    fmax(a, b: f32) => if a > b { a } else { b };
    fless(a, b: f32) => -i32::from(a < b);
    fless_or_equal(a, b: f32) => -i32::from(a <= b);
    fequals(a, b: f32) => -i32::from(a == b);
    floor(a: f32) => a.floor();
    round_to_even(a: f32) => a.round_ties_even();
    sqrt(a: f32) => a.sqrt();
    signed_to_float(a: i32) => a as f32;
    float_to_signed(a: f32) => if a < 2_147_483_648.0 { a as i32 } else { i32::MIN };
    half_to_float(a: u32) => f16::from_bits(a as u16).to_f32_const();
    float_to_half(a: f32) => u32::from(f16::from_f32_const(a).to_bits());
}

impl Register for Portable {
    const PERMUTES_FAST: bool = false;
    const IS_LAST_RESORT: bool = cfg!(target_arch = "x86_64");

    #[cfg_attr(optimized, inline(always))]
    fn splat(word: u32) -> Self {
        Self([word; LANES])
    }

    #[inline]
    fn bits(self) -> u32 {
        (0..LANES).fold(0, |bits, lane| bits | self.0[lane] & 1 << lane)
    }

    #[inline]
    fn permute(self, from: [Self; 2]) -> Self {
        Self(
            self.0
                .map(|at| from[at as usize / LANES % 2].0[at as usize % LANES]),
        )
    }

    #[inline]
    unsafe fn gather<const WORDS: usize>(offsets: &Self, start: *const u8) -> [Self; WORDS] {
        // SAFETY: the caller says that they can be read.
        let record = |offset| unsafe { read(start.add(offset as usize).cast::<[u32; WORDS]>()) };
        let records = offsets.0.map(record);
        std::array::from_fn(|word| Self(records.map(|it| it[word])))
    }

    #[inline(never)]
    fn apart<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}
