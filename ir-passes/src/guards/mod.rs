//! The guards that give WGSL's results where SPIR-V leaves a result open.
//!
//! This is the one place that knows their shapes. Each function takes scalars or vectors, and
//! leaves out what a constant operand makes needless.
//!
//! | WGSL | IR |
//! | --- | --- |
//! | `a / b` | `a / d`, where `d` is `select(b == 0 \|\| (a == MIN && b == -1), 1, b)` |
//! | `a % b` | `a % d` if unsigned, and `a - a / d * d` if signed |
//! | `a << b`, `a >> b` | `a << (b & 31)` |
//! | `i32(f)`, `u32(f)` | a conversion of `n_clamp(f, lowest, highest)` |
//! | `extractBits`, `insertBits` | an offset of `o = min(offset, 32)`, a count of `min(count, 32 - o)` |
//! | `clamp(e, low, high)` | `min(max(e, low), high)` of integers, and `clamp(e, min(low, high), high)` of floats |

mod build;
mod constants;
mod mentions;
mod shapes;

pub use self::build::{
    clamp, divide, extract_bits, float_to_integer, insert_bits, remainder, shift_left, shift_right,
};
pub(crate) use self::constants::{numeric_of, splat};
pub use self::mentions::{Mentions, is_mention, mention, remove_mentions};
pub use self::shapes::{Plain, plain};
pub(crate) use self::shapes::{plain_divisor, remainder_of};
