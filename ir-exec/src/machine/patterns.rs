//! The expressions on words that have a kernel of their own. Any other runs a lane at a time.
//!
//! In a pattern, `v0` is the first argument in a varying register and `u1` the second in a uniform
//! one. A kernel is bound by its loads and its store, so an operation that joins a pattern is
//! nearly free. `Round` gives the single that is the nearest half.

use std::sync::LazyLock;

use super::arithmetic::{Apply, Expr, Map, Pattern, U, V, uniform_pair};
use super::control::{Split, branch};
use super::{Kernel, Variants};
use crate::alu::{Alu, narrow};

/// A pattern and its kernel.
pub(crate) type Rule = (&'static Pattern, Variants);

macro_rules! expr {
    (v0) => { V<0> };
    (v1) => { V<1> };
    (v2) => { V<2> };
    (v3) => { V<3> };
    (u0) => { U<0> };
    (u1) => { U<1> };
    (u2) => { U<2> };
    (u3) => { U<3> };
    ((Round $value:tt)) => { expr!((FromHalf (ToHalf $value))) };
    (($function:ident $($operand:tt)*)) => { Apply<narrow::$function, $(expr!($operand)),*> };
}

macro_rules! rules {
    ($kernel:ident: $($pattern:tt)*) => {
        &[$((<expr!($pattern)>::PATTERN, Variants::of::<$kernel<expr!($pattern)>>())),*]
    };
}

/// The first that fits is taken, so a pattern stands before those that are part of it, and a
/// uniform argument before a varying one.
#[rustfmt::skip]
const MAPS: &[Rule] = rules! { Map:
    // Products with sums. The divider works beside the other units.
    (FAdd (FMul v0 u1) u2) (FAdd (FMul v0 u1) v2) (FAdd (FMul v0 v1) u2) (FAdd (FMul v0 v1) v2)
    (FSub (FMul v0 u1) u2) (FSub (FMul v0 u1) v2) (FSub (FMul v0 v1) v2)
    (FSub u0 (FMul v1 u2)) (FSub v0 (FMul v1 u2)) (FSub u0 (FMul v1 v2)) (FSub v0 (FMul v1 v2))
    (FMul (FMul v0 u1) v2) (FMul (FMul v0 v1) u2) (FMul (FMul v0 v1) v2)
    (FMul (FAdd v0 u1) u2) (FMul (FAdd v0 v1) u2) (FMul (FAdd v0 v1) v2)
    (FMul (FSub v0 v1) u2) (FMul (FSub v0 v1) v2) (FMul (FSub u0 v1) v2)
    (FAdd (FAdd v0 u1) v2) (FAdd (FAdd v0 v1) v2) (FAdd (FSub v0 v1) v2)
    (FSub v0 (Floor v0)) (FMin (FMax v0 u1) u2)
    (FDiv (FMul v0 v1) v2) (FDiv u0 (FMul v1 v2)) (FDiv u0 (Sqrt v1)) (FSub (Sqrt v0) u1)

    // Waves and powers.
    (Sin (FMul v0 u1)) (Cos (FMul v0 u1)) (Exp2 (FMul v0 u1))

    // Indexes.
    (IAdd (IMul v0 u1) u2) (IAdd (IMul v0 u1) v2) (IAdd (IMul v0 v1) v2)
    (IAdd (Shl v0 u1) v2) (IAdd (IAdd v0 v1) u2) (IAdd (IAdd v0 u1) v2) (IAdd (IAdd v0 v1) v2)
    (SMin (SMax v0 u1) u2)
    (Offset u0 v1 u2 u3) (Offset v0 u1 u2 u3) (Offset v0 v1 u2 u3)
    (SignedOffset u0 v1 u2) (SignedOffset v0 u1 u2) (SignedOffset v0 v1 u2)

    // Hashes and bit fields.
    (Xor (Shr v0 u1) v0) (Xor (Shl v0 u1) v0) (Xor (Shr v0 u1) v2) (Xor (Shl v0 u1) v2)
    (Or (Shl v0 u1) (Shr v2 u3)) (Or (Shl v0 u1) v2) (And (Shr v0 u1) u2) (And (IAdd v0 u1) u2)
    (IMul (Xor v0 v1) u2) (IAdd (Xor v0 v1) u2) (IAdd (Xor v0 v1) v2)
    (Xor (IAdd v0 v1) v2) (Xor (Xor v0 v1) v2) (Xor (And v0 v1) v2)

    // Narrow numbers, which are computed in 32 bits and then cut.
    (And (IAdd v0 v1) u2) (And (ISub v0 v1) u2) (And (IMul v0 u1) u2) (And (IMul v0 v1) u2)
    (Sar (Shl v0 u1) u2)
    (Round (FAdd v0 v1)) (Round (FMul v0 u1)) (Round (FMul v0 v1)) (Round v0)
    (ToHalf (FAdd v0 v1)) (ToHalf (FMul v0 v1))

    // Choices.
    (Select (FLt v0 u1) v2 v3) (Select (FLt u0 v1) v2 v3) (Select (FLt v0 v1) v2 v3)
    (Select (Eq v0 u1) v2 v3)
    (Select v0 u1 u2) (Select v0 v1 u2) (Select v0 u1 v2) (Select u0 v1 v2) (Select v0 v1 v2)

    // Single operations.
    (IAdd v0 u1) (IAdd v0 v1) (ISub v0 u1) (ISub u0 v1) (ISub v0 v1) (IMul v0 u1) (IMul v0 v1)
    (UMulHigh v0 u1) (UMulHigh v0 v1) (UDiv v0 u1) (UDiv v0 v1) (SDiv v0 u1) (SDiv v0 v1)
    (And v0 u1) (And v0 v1) (Or v0 u1) (Or v0 v1) (Xor v0 u1) (Xor v0 v1)
    (Shl v0 u1) (Shl u0 v1) (Shl v0 v1) (Shr v0 u1) (Shr u0 v1) (Shr v0 v1) (Sar v0 u1) (Sar v0 v1)
    (UMin v0 u1) (UMin v0 v1) (UMax v0 u1) (UMax v0 v1)
    (SMin v0 u1) (SMin v0 v1) (SMax v0 u1) (SMax v0 v1)
    (Eq v0 u1) (Eq v0 v1) (Ne v0 u1) (Ne v0 v1)
    (ULt v0 u1) (ULt u0 v1) (ULt v0 v1) (ULe v0 v1) (SLt v0 u1) (SLt u0 v1) (SLt v0 v1) (SLe v0 v1)
    (BitCount v0) (BitReverse v0) (FindMsb v0)
    (FAdd v0 u1) (FAdd v0 v1) (FSub v0 u1) (FSub u0 v1) (FSub v0 v1) (FMul v0 u1) (FMul v0 v1)
    (FDiv v0 u1) (FDiv u0 v1) (FDiv v0 v1)
    (Fma v0 u1 u2) (Fma u0 v1 v2) (Fma v0 u1 v2) (Fma v0 v1 u2) (Fma v0 v1 v2)
    (FMin v0 u1) (FMin v0 v1) (FMax v0 u1) (FMax v0 v1) (Flush v0 u1)
    (FmaTowardZero v0 v1 v2)
    (FEq v0 u1) (FEq v0 v1) (FLt v0 u1) (FLt u0 v1) (FLt v0 v1) (FLe v0 u1) (FLe u0 v1) (FLe v0 v1)
    (Sqrt v0) (Floor v0) (Ceil v0) (Trunc v0) (RoundEven v0)
    (Sin v0) (Cos v0) (Exp2 v0) (Log2 v0) (Atan2 v0 v1) (Tanh v0)
    (Sinh v0) (Asinh v0) (Acosh v0) (Atanh v0) (FRem v0 v1) (Ldexp v0 v1) (Significand v0) (Exponent v0)
    (FToS v0) (FToU v0) (SToF v0) (UToF v0) (FromHalf v0) (ToHalf v0)
};

/// Conditions that go straight into a jump.
#[rustfmt::skip]
const SPLITS: &[Rule] = rules! { Split:
    (Eq (And v0 u1) u2) (Ne (And v0 u1) u2) (And (Ne v0 u1) u2)
    (FLt u0 (FAdd v1 v2))
    (Eq v0 u1) (Eq v0 v1) (Ne v0 u1) (Ne v0 v1)
    (ULt v0 u1) (ULt u0 v1) (ULt v0 v1) (ULe v0 u1) (ULe u0 v1) (ULe v0 v1)
    (SLt v0 u1) (SLt u0 v1) (SLt v0 v1) (SLe v0 u1) (SLe u0 v1) (SLe v0 v1)
    (FLt v0 u1) (FLt u0 v1) (FLt v0 v1) (FLe v0 u1) (FLe u0 v1) (FLe v0 v1)
};

pub(crate) const COPY: Variants = Variants::of::<Map<V<0>>>();
pub(crate) const SPLAT: Variants = Variants::of::<Map<U<0>>>();
pub(crate) const SPLIT: Variants = Variants::of::<Split<V<0>>>();

fn by_root(rules: &'static [Rule]) -> Vec<Vec<&'static Rule>> {
    let mut index = vec![Vec::new(); Alu::COUNT];
    for rule in rules {
        if let Pattern::Node(root, _) = rule.0 {
            index[*root as usize].push(rule);
        }
    }
    index
}

/// The rules for a varying value whose last operation is `root`.
pub(crate) fn maps(root: Alu) -> &'static [&'static Rule] {
    static INDEX: LazyLock<Vec<Vec<&Rule>>> = LazyLock::new(|| by_root(MAPS));
    &INDEX[root as usize]
}

/// The rules for a jump on a varying condition whose last operation is `root`.
pub(crate) fn splits(root: Alu) -> &'static [&'static Rule] {
    static INDEX: LazyLock<Vec<Vec<&Rule>>> = LazyLock::new(|| by_root(SPLITS));
    &INDEX[root as usize]
}

macro_rules! kernel_for {
    ($alu:expr, |$function:ident| $kernel:expr, $module:ident: $($name:ident)*) => {
        match $alu {
            $(Alu::$name => {
                type $function = $module::$name;
                Some($kernel)
            })*
            _ => None,
        }
    };
}
pub(super) use kernel_for;

pub(crate) fn uniform(alu: Alu) -> Option<Kernel> {
    kernel_for!(alu, |F| Kernel::plain(uniform_pair::<F>), narrow:
        IAdd ISub IMul And Or Xor Shl Shr Sar UMin SMin SMax Eq Ne ULt SLt FAdd FSub FMul)
}

/// A jump on a comparison of two uniform words.
pub(crate) fn uniform_branch(alu: Alu) -> Option<Kernel> {
    kernel_for!(alu, |F| Kernel::plain(branch::<F>), narrow: Eq Ne ULt ULe SLt SLe FLt FLe)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Op;
    use crate::machine::{Build, Code, Instr, Machine, Register};

    /// Awkward numbers, as integers and as floats.
    fn sample(arg: usize, lane: u32) -> u32 {
        let edges = [0, 1, 31, 33, !0, 1 << 31, 0x7F80_0000, 0x3FC0_0000];
        let mixed = (lane * 8 + arg as u32 + 1).wrapping_mul(0x9E37_79B1);
        match mixed >> 30 {
            0 => edges[(mixed >> 20) as usize % 8],
            1 => ((mixed >> 12 & 0xFFF) as f32 / 64.0 - 30.0).to_bits(),
            _ => mixed.rotate_left(9),
        }
    }

    fn meaning(pattern: &Pattern, lane: u32, seed: u32) -> u32 {
        match *pattern {
            Pattern::Varying(arg) => sample(arg, lane),
            Pattern::Uniform(arg) => sample(arg, seed),
            Pattern::Node(alu, operands) => {
                let [a, b, c, d] = [0, 1, 2, 3].map(|at| meaning(operands[at], lane, seed));
                alu.narrow()(a, b, c, d)
            }
            Pattern::Absent => 0,
        }
    }

    #[test]
    fn every_build_of_every_kernel_computes_its_pattern() {
        let code = Code {
            uniforms: vec![0; 6],
            varying_count: 7,
            room_count: 1,
            ..Code::default()
        };
        let rules = MAPS.iter().map(|rule| (rule, false));
        for ((pattern, variants), splits) in rules.chain(SPLITS.iter().map(|rule| (rule, true))) {
            let kernels = [Build::Portable, Build::Best].map(|it| variants.built(it));
            for (seed, kernel) in (0..8).zip(kernels.iter().cycle()) {
                let mut machine = Machine::new(&code, 4, Vec::new());
                let args = [0, 1, 2, 3, 4, 5].map(Register::Varying);
                for (arg, &register) in args.iter().enumerate() {
                    machine.fill(register, |lane| sample(arg, lane));
                    machine.fill(Register::Uniform(arg as u32), |_| sample(arg, seed));
                }
                machine.run_setup();
                let instr = Instr::new(*kernel, Op::Fence, &args, &[Register::Varying(6)]);
                kernel.run(&mut machine, &instr, 0);
                for lane in 0..128 {
                    let want = meaning(pattern, lane as u32, seed);
                    // A Boolean is all ones or zero, so a jump reads only its top bit.
                    let (got, want) = if splits {
                        (machine.rooms[lane / 32] >> (lane % 32) & 1, want >> 31)
                    } else {
                        (machine.lanes(6).lane(lane).get(), want)
                    };
                    let is_nan = |bits| f32::from_bits(bits).is_nan();
                    let floats = matches!(pattern, Pattern::Node(alu, _) if *alu >= Alu::FAdd);
                    assert!(
                        got == want || floats && is_nan(got) && is_nan(want),
                        "{pattern:?}"
                    );
                }
            }
        }
    }
}
