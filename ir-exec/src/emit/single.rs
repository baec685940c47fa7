//! One operation as an instruction of the interpreter, for native code to call.

use smallvec::SmallVec;

use super::select;
use crate::graph::{Access, Analysis, Builder, Input, Level, Lockstep, Op, Shape, Word};
use crate::machine::{Build, Instr, Register};

/// How many registers of each kind such an instruction may use.
pub(crate) const REGISTERS: usize = 16;
const FIRST_RESULT: u32 = 12;

pub(crate) struct Single {
    pub(crate) instr: Instr,
    /// The arguments that it reads, by their places among the operation's, and where it wants them.
    pub(crate) args: SmallVec<[(usize, Register); 4]>,
    pub(crate) results: SmallVec<[Register; 4]>,
}

/// Gives the kernel that a graph of just this operation would get.
pub(crate) fn single(op: Op, is_uniform: &[bool], results: usize) -> Single {
    let b = Builder::new(Lockstep::Batch);
    let input = |(at, &is_uniform): (u32, &bool)| {
        let shape = if is_uniform {
            Shape::Uniform
        } else {
            Shape::Varying
        };
        b.input(Input::FirstRegion(at), Level::SETUP, shape, u32::MAX)
    };
    let words = Vec::from_iter((0..).zip(is_uniform).map(input));
    let results = b.effect(op, &words, results);
    // Or it would be left out as needless.
    let kept = Access {
        bytes: 4,
        ..Access::default()
    };
    for &result in &results {
        b.effect(Op::Store(kept), &[result; 4], 0);
    }
    let graph = b.finish();
    let analysis = Analysis::of(&graph);
    let choices = select::choose(&graph, &analysis, Build::Best);
    let register =
        |word: Word, must_vary: bool, number| match analysis.is_uniform(word) && !must_vary {
            true => Register::Uniform(number),
            false => Register::Varying(number),
        };
    let arg = |(number, arg): (u32, &select::Arg)| {
        let at = words.iter().position(|&it| it == arg.word);
        (
            at.expect("it is an input"),
            register(arg.word, arg.varying, number),
        )
    };
    let args = SmallVec::<[_; 4]>::from_iter((0..).zip(&choices[0].args).map(arg));
    let results = (FIRST_RESULT..)
        .zip(results)
        .map(|(number, word)| register(word, false, number));
    let results = SmallVec::from_iter(results);
    let kernel = choices[0].kernel.expect("it has a kernel");
    let instr = Instr::new(
        kernel,
        op,
        &Vec::from_iter(args.iter().map(|it| it.1)),
        &results,
    );
    Single {
        instr,
        args,
        results,
    }
}
