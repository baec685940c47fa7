//! Arithmetic. A kernel is made from an expression that is spelled as a type, so one that stands
//! for several operations keeps what lies between them in the processor's registers.

use std::marker::PhantomData;

use super::operand::Operand;
use super::raw::{Isa, Vectorized};
use super::{Block, Chunk, Instr, Machine};
use crate::alu::{Alu, Function, narrow, short_remainder};
use crate::graph::Op;

/// An expression as data, for choosing a kernel.
#[derive(Debug)]
pub(crate) enum Pattern {
    /// The instruction's argument of this number, in a varying register.
    Varying(usize),
    /// The same, in a uniform register.
    Uniform(usize),
    Node(Alu, &'static [&'static Pattern]),
    Absent,
}

pub(crate) trait Expr {
    const PATTERN: &'static Pattern;
    /// The expression with its registers looked up.
    type Bound<'m>: Copy;
    fn bind<'m>(machine: &'m Machine, instr: &Instr) -> Self::Bound<'m>;
    fn eval<I: Isa>(bound: Self::Bound<'_>, block: usize, chunk: usize) -> Chunk;
}

/// A varying argument.
pub(crate) struct V<const ARG: usize>;

impl<const ARG: usize> Expr for V<ARG> {
    const PATTERN: &'static Pattern = &Pattern::Varying(ARG);
    type Bound<'m> = &'m [Block];

    #[inline(always)]
    fn bind<'m>(machine: &'m Machine, instr: &Instr) -> &'m [Block] {
        machine.lanes(instr.args[ARG]).0
    }

    #[inline(always)]
    fn eval<I: Isa>(blocks: &[Block], block: usize, chunk: usize) -> Chunk {
        blocks[block].0[chunk].get()
    }
}

/// A uniform argument.
pub(crate) struct U<const ARG: usize>;

impl<const ARG: usize> Expr for U<ARG> {
    const PATTERN: &'static Pattern = &Pattern::Uniform(ARG);
    type Bound<'m> = u32;

    #[inline(always)]
    fn bind(machine: &Machine, instr: &Instr) -> u32 {
        machine.uniform(instr.args[ARG])
    }

    #[inline(always)]
    fn eval<I: Isa>(word: u32, _: usize, _: usize) -> Chunk {
        [word; 8]
    }
}

/// An operand that the function does not take.
impl Expr for () {
    const PATTERN: &'static Pattern = &Pattern::Absent;
    type Bound<'m> = ();

    #[inline(always)]
    fn bind(_: &Machine, _: &Instr) {}

    #[inline(always)]
    fn eval<I: Isa>((): (), _: usize, _: usize) -> Chunk {
        [0; 8]
    }
}

/// A function of expressions.
pub(crate) struct Apply<F, A, B = (), C = (), D = ()>(PhantomData<(F, A, B, C, D)>);

impl<F: Function, A: Expr, B: Expr, C: Expr, D: Expr> Expr for Apply<F, A, B, C, D> {
    const PATTERN: &'static Pattern =
        &Pattern::Node(F::ALU, &[A::PATTERN, B::PATTERN, C::PATTERN, D::PATTERN]);
    type Bound<'m> = (A::Bound<'m>, B::Bound<'m>, C::Bound<'m>, D::Bound<'m>);

    #[inline(always)]
    fn bind<'m>(machine: &'m Machine, instr: &Instr) -> Self::Bound<'m> {
        (
            A::bind(machine, instr),
            B::bind(machine, instr),
            C::bind(machine, instr),
            D::bind(machine, instr),
        )
    }

    #[inline(always)]
    fn eval<I: Isa>((a, b, c, d): Self::Bound<'_>, block: usize, chunk: usize) -> Chunk {
        let (a, b) = (A::eval::<I>(a, block, chunk), B::eval::<I>(b, block, chunk));
        let (c, d) = (C::eval::<I>(c, block, chunk), D::eval::<I>(d, block, chunk));
        match F::ALU {
            Alu::FromHalf => I::from_halves(a),
            Alu::ToHalf => I::to_halves(a),
            Alu::FRem => remainders::<I>(a, b),
            _ => on_lanes::<F>(a, b, c, d),
        }
    }
}

#[inline(always)]
pub(super) fn on_lanes<F: Function>(mut a: Chunk, b: Chunk, c: Chunk, d: Chunk) -> Chunk {
    let mut lane = 0;
    while lane < 8 {
        a[lane] = F::apply(a[lane], b[lane], c[lane], d[lane]);
        lane += 1;
    }
    a
}

/// Only a lane whose quotient is long needs the long computation.
#[inline(always)]
fn remainders<I: Isa>(a: Chunk, b: Chunk) -> Chunk {
    let (mut rests, divisors) = (I::whole(a), I::whole(b));
    for lane in 0..8 {
        let [a, b] = [rests[lane], divisors[lane]].map(f32::from_bits);
        rests[lane] = short_remainder(a, b).to_bits();
    }
    let mut rests = I::whole(rests);
    let done = I::signs(on_pair::<I, narrow::FEq>(rests, rests));
    if done != 0xFF {
        std::hint::cold_path();
        for lane in (0..8).filter(|lane| done >> lane & 1 == 0) {
            rests[lane] = narrow::FRem::apply(a[lane], b[lane], 0, 0);
        }
    }
    rests
}

/// A function of two chunks, each of which stays in one of the processor's registers.
#[inline(always)]
pub(super) fn on_pair<I: Isa, F: Function>(a: Chunk, b: Chunk) -> Chunk {
    I::whole(on_lanes::<F>(I::whole(a), I::whole(b), [0; 8], [0; 8]))
}

/// Puts an expression's value in a varying register.
pub(crate) struct Map<E>(PhantomData<E>);

impl<E: Expr> Vectorized for Map<E> {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let (bound, results) = (E::bind(machine, instr), machine.lanes(instr.results[0]).0);
        for live in machine.active.blocks() {
            let block = live.block as usize;
            let mut chunk = 0;
            while chunk < 4 {
                results[block].0[chunk].set(E::eval::<I>(bound, block, chunk));
                chunk += 1;
            }
        }
        pc + 1
    }
}

/// A function of two uniform arguments.
pub(crate) fn uniform_pair<F: Function>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    let (a, b) = (
        machine.uniform(instr.args[0]),
        machine.uniform(instr.args[1]),
    );
    machine.uniforms[instr.results[0] as usize] = F::apply(a, b, 0, 0);
    pc + 1
}

pub(crate) fn copy_uniform(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    machine.uniforms[instr.results[0] as usize] = machine.uniform(instr.args[0]);
    pc + 1
}

/// The value of any operation on these words, and whether it has two itself. It ignores those that
/// it does not take.
#[inline(always)]
fn evaluate(machine: &Machine, instr: &Instr, word: impl Fn(usize) -> u32) -> (u64, bool) {
    let number = |at: usize| u64::from(word(2 * at + 1)) << 32 | u64::from(word(2 * at));
    match instr.op {
        Op::Alu(alu) => (
            alu.narrow()(word(0), word(1), word(2), word(3)).into(),
            false,
        ),
        Op::Wide(alu) => (alu.wide()(number(0), number(1), number(2), 0), true),
        Op::Measure(measure) => {
            let level = if instr.arg_count > 1 { word(1) } else { 0 };
            (machine.measure(measure, word(0), level).into(), false)
        }
        _ => unreachable!("the instruction computes a number"),
    }
}

/// Any operation on uniform arguments.
pub(crate) fn any_uniform(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    let (bits, wide) = evaluate(machine, instr, |at| machine.uniform(instr.args[at]));
    machine.uniforms[instr.results[0] as usize] = bits as u32;
    if wide {
        machine.uniforms[instr.results[1] as usize] = (bits >> 32) as u32;
    }
    pc + 1
}

/// A long computation, or a rare one, a lane at a time. It fills whole chunks, as shapes promise.
pub(crate) fn any_varying(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    let (last, spares) = (usize::from(instr.arg_count) - 1, <[Block; 6]>::default());
    let args: [_; 6] =
        std::array::from_fn(|at| Operand::new(machine, instr, at.min(last), &spares[at]));
    for &live in machine.active.blocks() {
        let args = args.map(|it| it.block(live));
        let results = |at: usize| &machine.lanes(instr.results[at]).0[live.block as usize];
        let (lows, highs) = (results(0), results(1));
        for lane in live.chunks().flat_map(|chunk| 8 * chunk..8 * chunk + 8) {
            let (bits, wide) = evaluate(machine, instr, |at| args[at].lane(lane).get());
            lows.lane(lane).set(bits as u32);
            if wide {
                highs.lane(lane).set((bits >> 32) as u32);
            }
        }
    }
    pc + 1
}
