//! Arithmetic on 64 bits. A number's two words are in two registers, and are joined for each operation.

use std::marker::PhantomData;

use super::operand::Operand;
use super::patterns::kernel_for;
use super::raw::{Isa, Vectorized};
use super::{Chunk, Instr, Machine, Variants};
use crate::alu::{Alu, WideFunction, wide};

/// The low words of a chunk's numbers, and the high ones.
pub(super) type Pair = [Chunk; 2];

#[inline(always)]
pub(super) fn on_wide_lanes<I: Isa, F: WideFunction>(a: Pair, b: Pair, c: Pair) -> Pair {
    let (mut a, b, c) = (I::join(a), I::join(b), I::join(c));
    let mut lane = 0;
    while lane < 8 {
        a[lane] = F::apply(a[lane], b[lane], c[lane], 0);
        lane += 1;
    }
    I::split(a)
}

/// A function of `N` numbers.
struct Map<F, const N: usize>(PhantomData<F>);

impl<F: WideFunction, const N: usize> Vectorized for Map<F, N> {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        // An operand that the function does not take is another, and is optimised away.
        macro_rules! each_word {
            (|$at:ident| $value:expr) => { each_word!($at, $value; 0 1 2 3 4 5) };
            ($at:ident, $value:expr; $($number:literal)*) => { [$({ let $at = $number % (2 * N); $value }),*] };
        }
        let args = each_word!(|at| Operand::new(machine, instr, at));
        let lows = machine.lanes(instr.results[0]).0;
        let highs = machine.lanes(instr.results[1]).0;
        for &live in machine.active.blocks() {
            let blocks = each_word!(|at| args[at].block(live));
            let (lows, highs) = (&lows[live.block as usize], &highs[live.block as usize]);
            for chunk in 0..4 {
                let [a, b, c]: [Pair; 3] =
                    bytemuck::cast(each_word!(|at| blocks[at].0[chunk].get()));
                let [low, high] = on_wide_lanes::<I, F>(a, b, c);
                lows.0[chunk].set(low);
                highs.0[chunk].set(high);
            }
        }
        pc + 1
    }
}

/// The kernel of an operation, unless it is a long computation that runs a lane at a time.
pub(crate) fn kernel(alu: Alu) -> Option<Variants> {
    let unary = kernel_for!(alu, |F| Variants::of::<Map<F, 1>>(), wide:
        BitCount BitReverse FindMsb Sqrt Floor Ceil Trunc RoundEven Significand Exponent
        FToS FToU SToF UToF SToSingle UToSingle FromSingle ToSingle ToHalf);
    let binary = kernel_for!(alu, |F| Variants::of::<Map<F, 2>>(), wide:
        IAdd ISub IMul UMulHigh UDiv SDiv Shl Shr Sar UMin UMax SMin SMax Eq Ne ULt ULe SLt SLe
        FAdd FSub FMul FDiv FMin FMax Flush FEq FLt FLe Ldexp);
    let ternary = kernel_for!(alu, |F| Variants::of::<Map<F, 3>>(), wide: Fma);
    unary.or(binary).or(ternary)
}
