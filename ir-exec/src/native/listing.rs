//! Machine instructions on any number of variables, before those get registers.

use super::frame::{Frame, Slot, thread};
use super::vector_ops::VectorOp;

/// What one register could hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Var(pub(super) u32);

impl Var {
    /// These have a register each for good: both frames, and the bits of the active lanes.
    pub(super) const THREAD: Self = Self(0);
    pub(super) const GANG: Self = Self(1);
    pub(super) const ACTIVE: Self = Self(2);
    pub(super) const PINNED: usize = 3;

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A kind of register. A scalar has 64 bits, and a word in one is zero-extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Class {
    Scalar,
    Vector,
    Mask,
}

/// Where a variable can be read without any instruction having to put it there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    None,
    /// A scalar constant.
    Immediate(u64),
    Slot(Slot),
    /// A vector whose lanes all have the word in this slot.
    Repeated(Slot),
}

#[derive(Clone, Copy)]
pub(super) struct VarData {
    pub(super) class: Class,
    pub(super) home: Home,
    /// Whether an instruction copies it from its home, in case a register is free.
    pub(super) is_held: bool,
}

/// A place in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Mark(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Width {
    Word,
    Pointer,
}

/// Shifts take their count modulo the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum ScalarOp {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftSigned,
    /// The low bits of the first argument, moved to where the second has its bits.
    Deposit,
    CountOnes,
    LowestOne,
    HighestOne,
    WithoutLowestOne,
}

/// How one scalar stands to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Relation {
    Equal,
    NotEqual,
    Below,
    NotBelow,
    Less,
    NotLess,
}

impl Relation {
    pub(super) fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Below => Self::NotBelow,
            Self::NotBelow => Self::Below,
            Self::Less => Self::NotLess,
            Self::NotLess => Self::Less,
        }
    }
}

/// The immediate of an instruction is a number that its operation gives a meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    Copy,
    Scalar(ScalarOp, Width),
    /// `a, b, yes, no`
    Choose(Relation, Width),
    /// So many bytes.
    Load(u8),
    Store(u8),
    /// Starts to bring a line to this core. It cannot fault.
    Prefetch {
        for_write: bool,
    },
    /// Combines a word with one in memory, as one step for all threads. A sum gives the old word.
    Locked(ScalarOp),
    /// A scalar's word in every lane.
    Repeat,
    Vector(VectorOp),
    Mark(Mark),
    Jump(Mark),
    /// `a, b`
    Branch(Relation, Width, Mark),
    /// These bracket a loop, and are no code.
    LoopStart,
    LoopEnd,
    /// Counts a step, and goes to the mark unless the allowance is used up.
    Step(Mark),
    /// Returns to Rust, from the loop of this number, to go on after it later.
    Pause(u32),
    /// Gives the next gang its turn.
    Barrier,
    /// Runs the interpreter's instruction of this number.
    Call(u32),
}

impl Op {
    /// Whether it leaves anything in every register.
    pub(super) fn spoils_registers(self) -> bool {
        matches!(self, Self::Pause(_) | Self::Barrier | Self::Call(_))
    }
}

/// `base + (index << shift) + offset`. For a gather, the index is a vector of signed words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Address {
    pub(super) base: Var,
    pub(super) index: Option<Var>,
    pub(super) shift: u8,
    pub(super) offset: u32,
}

impl Address {
    pub(super) fn at(base: Var, offset: u32) -> Self {
        Self {
            base,
            index: None,
            shift: 0,
            offset,
        }
    }

    pub(super) fn plus(self, bytes: u32) -> Self {
        Self {
            offset: self.offset + bytes,
            ..self
        }
    }

    pub(super) fn indexed(self, index: Var, shift: u8) -> Self {
        Self {
            index: Some(index),
            shift,
            ..self
        }
    }
}

/// What an instruction does, and to what.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Action {
    pub(super) op: Op,
    pub(super) args: [Option<Var>; 4],
    /// The lanes that it is for. The others of a vector result are zero, except in a blend.
    pub(super) mask: Option<Var>,
    /// It stands for the last argument, or for the result if there is none.
    pub(super) address: Option<Address>,
    pub(super) immediate: u8,
}

impl Action {
    pub(super) fn new(op: Op, args: &[Var]) -> Self {
        Self {
            op,
            args: std::array::from_fn(|at| args.get(at).copied()),
            mask: None,
            address: None,
            immediate: 0,
        }
    }

    pub(super) fn vector(op: VectorOp, args: &[Var]) -> Self {
        Self::new(Op::Vector(op), args)
    }

    pub(super) fn at(self, address: Address) -> Self {
        Self {
            address: Some(address),
            ..self
        }
    }

    pub(super) fn under(self, mask: Var) -> Self {
        Self {
            mask: Some(mask),
            ..self
        }
    }

    pub(super) fn with(self, immediate: u8) -> Self {
        Self { immediate, ..self }
    }

    pub(super) fn reads(&self) -> impl Iterator<Item = Var> + use<> {
        let ([a, b, c, d], address) = (self.args, self.address);
        [
            a,
            b,
            c,
            d,
            self.mask,
            address.map(|it| it.base),
            address.and_then(|it| it.index),
        ]
        .into_iter()
        .flatten()
    }

    pub(super) fn rename(&mut self, mut new: impl FnMut(Var) -> Var) {
        let address = self
            .address
            .iter_mut()
            .flat_map(|it| [Some(&mut it.base), it.index.as_mut()]);
        let others = self
            .args
            .iter_mut()
            .chain([&mut self.mask])
            .map(Option::as_mut);
        others
            .chain(address)
            .flatten()
            .for_each(|var| *var = new(*var));
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Inst {
    pub(super) action: Action,
    pub(super) result: Option<Var>,
    /// It does no more than give its result its only value, so it can move or go.
    pub(super) is_definition: bool,
    /// It is seldom run, and so is laid out after all the rest.
    pub(super) is_cold: bool,
    /// The part of the gang that it was made for.
    pub(super) part: u8,
}

impl Inst {
    /// The vector and its slot, if it moves an argument or a result of an image instruction.
    pub(super) fn passed(&self) -> Option<(Var, Slot)> {
        let var = match self.action.op {
            Op::Vector(VectorOp::Load) => self.result?,
            Op::Vector(VectorOp::Store) => self.action.args[0]?,
            _ => return None,
        };
        let Address {
            base,
            index,
            offset,
            ..
        } = self.action.address?;
        (base == Var::THREAD && index.is_none() && (thread::PASSED..thread::END).contains(&offset))
            .then_some((
                var,
                Slot {
                    frame: Frame::Thread,
                    offset,
                },
            ))
    }
}

pub(super) struct Listing {
    pub(super) vars: Vec<VarData>,
    /// What a thread runs once. Each of its variables has a home.
    pub(super) setup: Vec<Inst>,
    /// What each gang runs.
    pub(super) body: Vec<Inst>,
    pub(super) mark_count: u32,
}
