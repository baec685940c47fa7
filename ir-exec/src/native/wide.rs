//! Operations on 64 bits. A number's two words lie in two vectors, and are joined into pairs of
//! lanes for an operation. One that follows another finds them joined.

use super::Isa;
use super::listing::{Action, Class};
use super::templates::test;
use super::vector_ops::VectorOp::{self, *};
use super::vectors::{Floats, Toward, Truth, Vector};
use crate::alu::Alu;

/// The low words and the high words, or else two vectors of pairs.
type Both<'a> = [Vector<'a>; 2];

/// The shuffles that take the even and the odd lanes of two vectors.
const EVEN: u8 = 0b10_00_10_00;
const ODD: u8 = 0b11_01_11_01;

fn join([low, high]: Both<'_>) -> Both<'_> {
    match (
        low.made_by(Shuffle),
        high.made_by(Shuffle),
        low.known().zip(high.known()),
    ) {
        (Some(([Some(a), Some(b)], EVEN)), Some(([Some(c), Some(d)], ODD)), _)
            if (a.var, b.var) == (c.var, d.var) =>
        {
            [a, b]
        }
        (.., Some((first, second))) => [low.pair(u64::from(second) << 32 | u64::from(first)); 2],
        _ => [InterleaveLow, InterleaveHigh].map(|op| low.apply(op, &[high])),
    }
}

fn split([a, b]: Both<'_>) -> Both<'_> {
    [EVEN, ODD].map(|lanes| a.apply_with(Shuffle, &[b], lanes))
}

fn high_words(pairs: Vector<'_>) -> Vector<'_> {
    pairs.apply_with(ShiftPairsRightBy, &[], 32)
}

fn to_high_words(pairs: Vector<'_>) -> Vector<'_> {
    pairs.apply_with(ShiftPairsLeftBy, &[], 32)
}

pub(super) fn multiply_high<'a>(a: Vector<'a>, b: Vector<'a>) -> Vector<'a> {
    let odd_factors = if b.known().is_some() {
        b
    } else {
        high_words(b)
    };
    let (even, odd) = (
        a.apply(MulLowWords, &[b]),
        high_words(a).apply(MulLowWords, &[odd_factors]),
    );
    even.apply_with(Shuffle, &[odd], ODD)
        .apply_with(PermuteInRows, &[], 0b11_01_10_00)
}

/// Of words, by way of doubles. A word under the bits of 2^52 is a double that is so much more.
pub(super) fn divide<'a>(a: Vector<'a>, b: Vector<'a>) -> Vector<'a> {
    let top = (1_u64 << 52) as f64;
    let doubles = |x: Vector<'a>| {
        join([x, x.int((top.to_bits() >> 32) as u32)])
            .map(|it| it.apply(SubDouble, &[x.pair(top.to_bits())]))
    };
    let (a, b) = (doubles(a), doubles(b));
    let quotient = |at: usize| {
        let whole =
            a[at]
                .apply(DivDouble, &[b[at]])
                .apply_with(RoundDouble, &[], Toward::Down as u8);
        whole.apply(AddDouble, &[whole.pair(top.to_bits())])
    };
    split([0, 1].map(quotient))[0]
}

/// A comparison of the first two words with the last two.
pub(super) fn compare<'a>(alu: Alu, args: &[Vector<'a>]) -> Option<Truth<'a>> {
    let of_words = |alu, at: usize| test(alu, args[at], args[at + 2]);
    let ordered =
        |high, low| Some(of_words(high, 1)? | (of_words(Alu::Eq, 1)? & of_words(low, 0)?));
    let of_doubles = |predicate: Floats| {
        let (b, [x, y]) = (args[0].b, [0, 2].map(|at| join([args[at], args[at + 1]])));
        let holds = |at: usize| {
            let truth = b.pure_truth(
                Action::vector(CompareDoubles, &[x[at].var, y[at].var]).with(predicate as u8),
            );
            match b.isa {
                Isa::Avx512 => {
                    b.vector(b.pure(Class::Vector, Action::vector(PairsFromMask, &[truth.var])))
                }
                Isa::Avx2 => truth.words(),
            }
        };
        Some(split([0, 1].map(holds))[0].signs())
    };
    match alu {
        Alu::Eq => Some(of_words(alu, 0)? & of_words(alu, 1)?),
        Alu::Ne => Some(of_words(alu, 0)? | of_words(alu, 1)?),
        Alu::ULt | Alu::ULe => ordered(Alu::ULt, alu),
        Alu::SLt => ordered(Alu::SLt, Alu::ULt),
        Alu::SLe => ordered(Alu::SLt, Alu::ULe),
        Alu::FEq => of_doubles(Floats::Equal),
        Alu::FLt => of_doubles(Floats::Less),
        Alu::FLe => of_doubles(Floats::LessOrEqual),
        _ => None,
    }
}

/// Any other operation, unless it is so rare that the interpreter does it.
pub(super) fn compute<'a>(alu: Alu, args: &[Vector<'a>]) -> Option<Both<'a>> {
    let isa = args[0].b.isa;
    let pairs = |number: usize| join([args[2 * number], args[2 * number + 1]]);
    let map = |each: &dyn Fn(Vector<'a>, usize) -> Vector<'a>| {
        split([0, 1].map(|at| each(pairs(0)[at], at)))
    };
    let binary = |op: VectorOp| map(&|a, at| a.apply(op, &[pairs(1)[at]]));
    let round = |toward: Toward| map(&|a, _| a.apply_with(RoundDouble, &[], toward as u8));
    let count = |at: usize| pairs(1)[at] & args[0].pair(63);
    let shift = |by_lane, by_constant| match args[2].known() {
        Some(count) => map(&|a, _| a.apply_with(by_constant, &[], count as u8 % 64)),
        None => map(&|a, at| a.apply(by_lane, &[count(at)])),
    };
    let extreme = |less: Alu, is_least: bool| {
        let is_less = compare(less, args)?;
        let (yes, no) = if is_least { (0, 2) } else { (2, 0) };
        Some([0, 1].map(|at| is_less.select(args[yes + at], args[no + at])))
    };
    Some(match alu {
        Alu::IAdd => binary(AddPairs),
        Alu::ISub => binary(SubPairs),
        Alu::IMul if [1, 3].map(|at| args[at].known()) == [Some(0); 2] => binary(MulLowWords),
        Alu::IMul if isa == Isa::Avx512 => binary(MulPairs),
        Alu::IMul => map(&|a, at| {
            let (b, product) = (pairs(1)[at], |x: Vector<'a>, y| x.apply(MulLowWords, &[y]));
            let crossed = product(high_words(a), b).apply(AddPairs, &[product(a, high_words(b))]);
            product(a, b).apply(AddPairs, &[to_high_words(crossed)])
        }),
        Alu::Shl => shift(ShiftPairsLeft, ShiftPairsLeftBy),
        Alu::Shr => shift(ShiftPairsRight, ShiftPairsRightBy),
        Alu::Sar if isa == Isa::Avx512 => map(&|a, at| a.apply(ShiftPairsSigned, &[count(at)])),
        Alu::Sar => map(&|a, at| {
            let sign = a.pair(1 << 63).apply(ShiftPairsRight, &[count(at)]);
            (a.apply(ShiftPairsRight, &[count(at)]) ^ sign).apply(SubPairs, &[sign])
        }),
        Alu::UMin | Alu::UMax => extreme(Alu::ULt, alu == Alu::UMin)?,
        Alu::SMin | Alu::SMax => extreme(Alu::SLt, alu == Alu::SMin)?,
        Alu::FAdd => binary(AddDouble),
        Alu::FSub => binary(SubDouble),
        Alu::FMul => binary(MulDouble),
        Alu::FDiv => binary(DivDouble),
        Alu::Fma => map(&|a, at| a.apply(FmaDouble, &[pairs(1)[at], pairs(2)[at]])),
        Alu::Sqrt => map(&|a, _| a.apply(SqrtDouble, &[])),
        Alu::Floor => round(Toward::Down),
        Alu::Ceil => round(Toward::Up),
        Alu::Trunc => round(Toward::Zero),
        Alu::RoundEven => round(Toward::Even),
        _ => return None,
    })
}
