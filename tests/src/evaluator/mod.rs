//! The reference evaluator: runs flat SPIR-V words, one invocation after another.
//!
//! It shares no code with the reader and knows nothing of structure: it ignores merge instructions
//! and follows branches. It takes valid modules with the interface of the control-flow cases and of
//! generated programs:
//!
//! - The one buffer is a struct of 64 words, which hold 0 to 63 at the start.
//! - An input is the invocation's index, from 0 to 63.
//! - An image is one row of [`IMAGE_WIDTH`] [`texel`]s. A sampler takes the nearest, and repeats.
//!
//! An undefined value spreads to whatever is computed from it. It is an error only when it decides
//! a branch or an address, or ends up in the buffer.

mod machine;
mod operations;
mod value;

use spirv::Op;

use machine::Machine;
use value::Value;

const INVOCATIONS: u32 = 64;

/// The texels of an image. It is a power of two, so that a column's coordinate is exact.
pub const IMAGE_WIDTH: u32 = 128;

/// Each component of a texel of the image at `binding`.
pub fn texel(binding: u32, column: u32) -> f32 {
    ((column + 50 * binding) % 256) as f32
}

/// What a run leaves behind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The buffer afterwards.
    pub words: Vec<u32>,
    /// Bit `i` is set if invocation `i` was killed.
    pub killed: u64,
}

/// Why a module has no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The module does something that has no defined result.
    #[error("undefined behaviour: {0}")]
    Undefined(&'static str),
    /// An invocation ran far longer than any generated program does.
    #[error("an invocation does not end")]
    Endless,
    /// The module is not valid.
    #[error("invalid module: {0}")]
    Invalid(&'static str),
    /// The evaluator lacks this instruction.
    #[error("the evaluator cannot run {0}")]
    Unsupported(String),
}

type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy)]
struct Instruction<'m> {
    op: Op,
    /// The words after the first.
    words: &'m [u32],
}

/// Runs the module's first entry point.
pub fn evaluate(module: &[u32]) -> Result<Outcome> {
    let [spirv::MAGIC_NUMBER, _, _, bound, _, ref stream @ ..] = *module else {
        return Err(Error::Invalid("no header"));
    };
    let code = split(stream)?;
    let words = (0..INVOCATIONS).map(Value::word).collect();
    let mut machine = Machine::new(
        &code,
        bound,
        Value::Composite(vec![Value::Composite(words)]),
    );
    let mut killed = 0;
    for invocation in 0..INVOCATIONS {
        killed |= u64::from(machine.run_invocation(invocation)?) << invocation;
    }
    let words = machine
        .buffer()
        .at(&[0])?
        .members()?
        .iter()
        .map(|word| Ok(word.bits()? as u32));
    Ok(Outcome {
        words: words.collect::<Result<_>>()?,
        killed,
    })
}

fn split(mut stream: &[u32]) -> Result<Vec<Instruction<'_>>> {
    let mut code = Vec::new();
    while let Some(first) = stream.first() {
        let (length, number) = (first >> 16, first & 0xffff);
        let words = stream
            .get(1..length as usize)
            .ok_or(Error::Invalid("a bad word count"))?;
        let op = Op::from_u32(number).ok_or(Error::Unsupported(format!("opcode {number}")))?;
        code.push(Instruction { op, words });
        stream = &stream[length as usize..];
    }
    Ok(code)
}
