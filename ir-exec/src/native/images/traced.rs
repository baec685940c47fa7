//! Turns the formulas of the interpreter's image kernels into instructions, by running them on
//! values that only record what is done.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

use crate::machine::{Arithmetic, PortableVector};
use crate::native::builder::Builder;
use crate::native::frame::Frame;
use crate::native::listing::{Action, Address, Class, Var};
use crate::native::vector_ops::VectorOp::{self, *};
use crate::native::vectors::{Floats, Toward, Vector};

/// The lanes of one part, with AVX2.
#[derive(Clone, Copy)]
pub(super) enum Traced<'a> {
    /// The same word in all. What is done to these alone leaves no instruction.
    Known(u32),
    Computed(Vector<'a>),
}

use Traced::{Computed, Known};

impl<'a> Traced<'a> {
    pub(super) fn vector(self, b: &'a Builder) -> Vector<'a> {
        match self {
            Known(word) => b.words(|_| word),
            Computed(vector) => vector,
        }
    }

    /// A bit for each lane of a mask.
    pub(super) fn bits(self, b: &Builder) -> Var {
        match self {
            Known(word) => b.constant(word >> 24),
            Computed(mask) => b.pure(Class::Scalar, Action::vector(Bits, &[mask.var])),
        }
    }

    /// The entries at these indexes, which are below the table's length, or else give any.
    pub(super) fn entry_of(self, table: &[u32]) -> Self {
        let entry = |at: usize| table.get(at).copied().unwrap_or(0);
        let at = match self {
            Known(at) => return Known(entry(at as usize)),
            Computed(at) => at,
        };
        let rows = 0..table.len().div_ceil(8).next_power_of_two();
        Computed(at.look_up(&Vec::from_iter(
            rows.map(|row| at.b.words(|lane| entry(8 * row + lane))),
        )))
    }

    fn operation<const N: usize>(
        args: [Self; N],
        fold: impl FnOnce([PortableVector; N]) -> PortableVector,
        build: impl FnOnce([Vector<'a>; N]) -> Vector<'a>,
    ) -> Self {
        let mut builder = None;
        let words = args.map(|it| match it {
            Known(word) => word,
            Computed(vector) => {
                builder = Some(vector.b);
                0
            }
        });
        match builder {
            Some(b) => Computed(build(args.map(|it| it.vector(b)))),
            None => Known(fold(words.map(PortableVector::splat)).first(1)),
        }
    }
}

fn shifted<'a>(
    a: Vector<'a>,
    count: Vector<'a>,
    [by_lane, by_constant]: [VectorOp; 2],
) -> Vector<'a> {
    match count.known() {
        Some(count) => a.apply_with(by_constant, &[], count.min(32) as u8),
        None => a.apply(by_lane, &[count]),
    }
}

/// Both halves of a word are sorted out at once.
fn from_half(a: Vector<'_>) -> Vector<'_> {
    let (words, is_high) = match a.made_by(ShiftRightBy) {
        Some(([Some(words), _], 16)) => (words, true),
        _ => (a, false),
    };
    let order =
        a.b.words(|lane| [0x0504_0100, 0x0D0C_0908, 0x0706_0302, 0x0F0E_0B0A][lane % 4]);
    let sorted = words
        .apply(PermuteBytes, &[order])
        .apply_with(PermutePairs, &[], 0b11_01_10_00);
    let halves = if is_high {
        sorted.apply_with(ExtractRow, &[], 1)
    } else {
        sorted
    };
    halves.apply(FromHalves, &[])
}

/// Each lists the cases that need no instruction, and then what the others do.
macro_rules! operators {
    ($($trait:ident $method:ident($a:ident, $b:ident) { $($case:pat => $result:expr,)* } $build:expr;)*) => {$(
        impl $trait for Traced<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                match (self, other) {
                    $($case => $result,)*
                    _ => Self::operation([self, other], |[a, b]| a.$method(b), |[$a, $b]| $build),
                }
            }
        }

        impl $trait<u32> for Traced<'_> {
            type Output = Self;

            fn $method(self, other: u32) -> Self {
                self.$method(Known(other))
            }
        }
    )*};
}

operators! {
    Add add(a, b) { (it, Known(0)) | (Known(0), it) => it, } a.plus(b);
    Sub sub(a, b) { (it, Known(0)) => it, } a.minus(b);
    Mul mul(a, b) { (_, Known(0)) | (Known(0), _) => Known(0), } a.times(b);
    BitAnd bitand(a, b) { (it, Known(u32::MAX)) | (Known(u32::MAX), it) => it, } a & b;
    BitOr bitor(a, b) { (it, Known(0)) | (Known(0), it) => it, } a | b;
    BitXor bitxor(a, b) { (it, Known(0)) => it, } a ^ b;
    Shl shl(a, b) { (it, Known(0)) => it, } shifted(a, b, [ShiftLeft, ShiftLeftBy]);
    Shr shr(a, b) { (it, Known(0)) => it, } shifted(a, b, [ShiftRight, ShiftRightBy]);
}

impl Not for Traced<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ u32::MAX
    }
}

macro_rules! methods {
    ($($name:ident($first:ident $(, $arg:ident)*) => $build:expr;)*) => {$(
        fn $name(self $(, $arg: Self)*) -> Self {
            Self::operation([self $(, $arg)*], |[$first $(, $arg)*]| $first.$name($($arg),*), |[$first $(, $arg)*]| $build)
        }
    )*};
}

impl Arithmetic for Traced<'_> {
    fn splat(word: u32) -> Self {
        Known(word)
    }

    fn look_up(self, table: &[u32; 32]) -> Self {
        (self & 31).entry_of(table)
    }

    fn look_up_byte(self, table: &[f32; 256]) -> Self {
        Self::operation(
            [self],
            |[at]| at.look_up_byte(table),
            |[at]| {
                let (b, offsets) = (at.b, Builder::address_of(at.b.slot(Frame::Gang, 32)));
                let table: Address = Builder::address_of(
                    b.layout.borrow_mut().constant(bytemuck::cast_slice(table)),
                );
                ((at & 255) << 2).store(offsets);
                b.load_by_lanes(&b.places(table, offsets), 1)[0]
            },
        )
    }

    fn select(self, then: Self, otherwise: Self) -> Self {
        match self {
            Known(0) => otherwise,
            Known(_) => then,
            Computed(mask) => Computed(
                mask.signs()
                    .select(then.vector(mask.b), otherwise.vector(mask.b)),
            ),
        }
    }

    methods! {
        signed_shr(a, b) => shifted(a, b, [ShiftSigned, ShiftSignedBy]);
        unsigned_min(a, b) => a.apply(MinUnsigned, &[b]);
        signed_min(a, b) => a.apply(MinSigned, &[b]);
        signed_max(a, b) => a.apply(MaxSigned, &[b]);
        equals(a, b) => a.equals(b).words();
        fadd(a, b) => a + b;
        fsub(a, b) => a - b;
        fmul(a, b) => a * b;
        fdiv(a, b) => a / b;
        fma(a, b, c) => a.mul_add(b, c);
        fmin(a, b) => a.apply(LessOrSecond, &[b]);
        fmax(a, b) => a.apply(GreaterOrSecond, &[b]);
        fless(a, b) => a.less(b).words();
        fless_or_equal(a, b) => a.is(Floats::LessOrEqual, b).words();
        fequals(a, b) => a.is(Floats::Equal, b).words();
        floor(a) => a.rounded(Toward::Down);
        round_to_even(a) => a.rounded(Toward::Even);
        sqrt(a) => a.apply(Sqrt, &[]);
        signed_to_float(a) => a.apply(FromSigned, &[]);
        float_to_signed(a) => a.apply(ToSigned, &[]);
        half_to_float(a) => from_half(a);
        float_to_half(a) => a.apply(ToHalves, &[]).apply(SpreadHalves, &[]);
    }
}
