//! Arithmetic on 64 bits. A number's two words are in two registers.

use std::marker::PhantomData;

use super::arithmetic::on_pair;
use super::operand::Operand;
use super::patterns::kernel_for;
use super::raw::{Isa, Vectorized};
use super::{Block, Chunk, Instr, Machine, Variants};
use crate::alu::{Alu, WideFunction, narrow, wide};

/// The low words of a chunk's numbers, and the high ones.
pub(super) type Pair = [Chunk; 2];

/// What is quick on the words as they lie is done there. Anything else has them joined first.
#[inline(always)]
pub(super) fn on_wide_lanes<I: Isa, F: WideFunction>(a: Pair, b: Pair, c: Pair) -> Pair {
    macro_rules! word {
        (($function:ident $a:tt $b:tt)) => {
            on_pair::<I, narrow::$function>(word!($a), word!($b))
        };
        ($chunk:ident) => {
            $chunk
        };
    }
    let ([a0, a1], [b0, b1]) = (a, b);
    // A condition is -1, so a carry is subtracted.
    match F::ALU {
        Alu::IAdd => [
            word!((IAdd a0 b0)),
            word!((ISub (IAdd a1 b1) (ULt (IAdd a0 b0) a0))),
        ],
        Alu::ISub => [word!((ISub a0 b0)), word!((IAdd (ISub a1 b1) (ULt a0 b0)))],
        Alu::IMul => [
            word!((IMul a0 b0)),
            word!((IAdd (UMulHigh a0 b0) (IAdd (IMul a0 b1) (IMul a1 b0)))),
        ],
        Alu::Eq => [word!((And (Eq a0 b0) (Eq a1 b1))); 2],
        Alu::Ne => [word!((Or (Ne a0 b0) (Ne a1 b1))); 2],
        Alu::ULt => [word!((Or (ULt a1 b1) (And (Eq a1 b1) (ULt a0 b0)))); 2],
        Alu::SLt => [word!((Or (SLt a1 b1) (And (Eq a1 b1) (ULt a0 b0)))); 2],
        Alu::ULe => [word!((Or (ULt a1 b1) (And (Eq a1 b1) (ULe a0 b0)))); 2],
        Alu::SLe => [word!((Or (SLt a1 b1) (And (Eq a1 b1) (ULe a0 b0)))); 2],
        Alu::ToHalf => {
            // Rounded to odd, as for one number.
            let (spare, kept) = ([(1 << 29) - 1; 8], [!0 << 29; 8]);
            let odd = [word!((And (Or a0 (IAdd (And a0 spare) spare)) kept)), a1];
            [
                I::to_halves(on_joined::<I, wide::ToSingle>(odd, b, c)[0]),
                [0; 8],
            ]
        }
        _ => on_joined::<I, F>(a, b, c),
    }
}

#[inline(always)]
fn on_joined<I: Isa, F: WideFunction>(a: Pair, b: Pair, c: Pair) -> Pair {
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
        let spares: [[Block; 2]; N] = std::array::from_fn(|_| Default::default());
        let first = Operand::new(machine, instr, 0, &spares[0][0]);
        let mut args = [[first; 2]; N];
        for at in 1..2 * N {
            args[at / 2][at % 2] = Operand::new(machine, instr, at, &spares[at / 2][at % 2]);
        }
        let lows = machine.lanes(instr.results[0]).0;
        let highs = machine.lanes(instr.results[1]).0;
        for &live in machine.active.blocks() {
            // An operand that the function does not take is another, and is optimised away.
            let blocks = |at: usize| [args[at % N][0].block(live), args[at % N][1].block(live)];
            let [a, b, c] = [blocks(0), blocks(1), blocks(2)];
            let (lows, highs) = (&lows[live.block as usize], &highs[live.block as usize]);
            for chunk in 0..4 {
                let get = |[low, high]: [&Block; 2]| [low.0[chunk].get(), high.0[chunk].get()];
                let [low, high] = on_wide_lanes::<I, F>(get(a), get(b), get(c));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Op;
    use crate::machine::{Build, Code, Register};

    /// Awkward numbers, as integers and as doubles. Many have a word in common.
    fn sample(arg: u32, lane: u32) -> u64 {
        let words = [0, 1, 33, !0, 1 << 31, 0x7FF0_0000, 0x3FF0_0200, 0xC3E0_0000];
        let mixed = u64::from(lane * 4 + arg + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mixed = (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        match mixed >> 62 {
            0 => ((mixed >> 20 & 0xF_FFFF) as f64 / 4096.0 - 100.0).to_bits(),
            1 => mixed.rotate_left(9),
            _ => words[(mixed >> 40) as usize % 8] << 32 | words[(mixed >> 50) as usize % 8],
        }
    }

    #[test]
    fn every_build_of_every_kernel_computes_its_operation() {
        let code = Code {
            uniforms: vec![0; 6],
            varying_count: 8,
            ..Code::default()
        };
        let kernels = Alu::ALL.iter().filter_map(|&alu| Some((alu, kernel(alu)?)));
        for (alu, variants) in kernels {
            for (build, uniform) in [
                (Build::Portable, 1),
                (Build::Best, 1),
                (Build::Portable, 3),
                (Build::Best, 3),
            ] {
                let mut machine = Machine::new(&code, 32, Vec::new());
                let args = [0, 1, 2, 3, 4, 5].map(|at| {
                    if at / 2 == uniform {
                        Register::Uniform(at)
                    } else {
                        Register::Varying(at)
                    }
                });
                for (at, register) in (0..).zip(args) {
                    machine.fill(register, |lane| {
                        (sample(at / 2, lane) >> (at % 2 * 32)) as u32
                    });
                }
                machine.run_setup();
                let instr = Instr::new(
                    variants.built(build),
                    Op::Fence,
                    &args,
                    &[6, 7].map(Register::Varying),
                );
                instr.kernel.run(&mut machine, &instr, 0);
                for lane in 0..1024 {
                    let [a, b, c] =
                        [0, 1, 2].map(|at| sample(at, if at == uniform { 0 } else { lane }));
                    let [low, high] = [6, 7].map(|it| machine.lanes(it).lane(lane as usize).get());
                    let (got, want) = (
                        u64::from(high) << 32 | u64::from(low),
                        alu.wide()(a, b, c, 0),
                    );
                    let is_nan = |bits| f64::from_bits(bits).is_nan();
                    let are_nans = alu >= Alu::FAdd && is_nan(got) && is_nan(want);
                    assert!(got == want || are_nans, "{alu:?} of {a:x}, {b:x} and {c:x}");
                }
            }
        }
    }
}
