//! Arithmetic. A kernel is made from an expression that is spelled as a type, so one that stands
//! for several operations keeps what lies between them in the processor's registers.

use std::marker::PhantomData;

use super::raw::{Isa, Vectorized};
use super::{Block, Chunk, Instr, Machine};
use crate::alu::{Alu, Function, WideFunction};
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
    fn eval(bound: Self::Bound<'_>, block: usize, chunk: usize) -> Chunk;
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
    fn eval(blocks: &[Block], block: usize, chunk: usize) -> Chunk {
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
    fn eval(word: u32, _: usize, _: usize) -> Chunk {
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
    fn eval((): (), _: usize, _: usize) -> Chunk {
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
    fn eval((a, b, c, d): Self::Bound<'_>, block: usize, chunk: usize) -> Chunk {
        let (a, b) = (A::eval(a, block, chunk), B::eval(b, block, chunk));
        let (c, d) = (C::eval(c, block, chunk), D::eval(d, block, chunk));
        on_lanes::<F>(a, b, c, d)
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
                results[block].0[chunk].set(E::eval(bound, block, chunk));
                chunk += 1;
            }
        }
        pc + 1
    }
}

/// A 64-bit function of `N` varying pairs.
pub(crate) struct MapWide<F, const N: usize>(PhantomData<F>);

impl<F: WideFunction, const N: usize> Vectorized for MapWide<F, N> {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let args: [_; 4] = std::array::from_fn(|at| machine.lanes(instr.args[at % (2 * N)]).0);
        let results = [0, 1].map(|at| machine.lanes(instr.results[at]).0);
        for live in machine.active.blocks() {
            let block = live.block as usize;
            for chunk in 0..4 {
                let read = |at: usize| args[at][block].0[chunk].get();
                let (mut low, mut high, other_low, other_high) =
                    (read(0), read(1), read(2), read(3));
                for lane in 0..8 {
                    let a = u64::from(high[lane]) << 32 | u64::from(low[lane]);
                    let b = u64::from(other_high[lane]) << 32 | u64::from(other_low[lane]);
                    let bits = F::apply(a, b, 0, 0);
                    (low[lane], high[lane]) = (bits as u32, (bits >> 32) as u32);
                }
                results[0][block].0[chunk].set(low);
                results[1][block].0[chunk].set(high);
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

/// The value of any operation in one lane, and whether it has two words.
#[inline(always)]
fn evaluate(machine: &Machine, instr: &Instr, lane: usize) -> (u64, bool) {
    let arg = |at: usize, wide| {
        let given = at < usize::from(instr.arg_count);
        if given {
            machine.number(instr, at, wide, lane)
        } else {
            0
        }
    };
    match instr.op {
        Op::Alu(alu) => {
            let word = |at| arg(at, false) as u32;
            let bits = alu.narrow()(word(0), word(1), word(2), word(3));
            (bits.into(), false)
        }
        Op::Wide(alu) => (
            alu.wide()(arg(0, true), arg(2, true), arg(4, true), 0),
            true,
        ),
        Op::Measure(measure) => (
            machine
                .measure(measure, arg(0, false) as u32, arg(1, false) as u32)
                .into(),
            false,
        ),
        _ => unreachable!("the instruction computes a number"),
    }
}

/// Any operation on uniform arguments.
pub(crate) fn any_uniform(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    let (bits, wide) = evaluate(machine, instr, 0);
    machine.uniforms[instr.results[0] as usize] = bits as u32;
    if wide {
        machine.uniforms[instr.results[1] as usize] = (bits >> 32) as u32;
    }
    pc + 1
}

/// Any operation, a lane at a time. It fills whole chunks, as shapes promise.
pub(crate) fn any_varying(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    for live in machine.active.blocks() {
        let lanes = (0..super::BLOCK).filter(|lane| (live.bits >> (lane & !7)) as u8 != 0);
        for lane in lanes.map(|lane| live.block as usize * super::BLOCK + lane) {
            let (bits, wide) = evaluate(machine, instr, lane);
            machine.set_number(instr, wide, lane, bits);
        }
    }
    pc + 1
}
