//! What an instruction does, and what it takes.

use spirv_syntax::Opcode;

use crate::{BuiltinFn, Construct, Function, If, Loop, MultiInBlock, Switch, Symbol, Type, Value};

/// One operand. Every instruction, type and decoration has a flat list of these, so a pass can
/// walk operands without knowing the opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A value.
    Value(Value),
    /// A type.
    Type(Type),
    /// A function.
    Function(Function),
    /// One word of a number, enumerant or mask. A 64-bit number takes two, low word first.
    Literal(u32),
    /// A literal string.
    String(Symbol),
}

impl Operand {
    /// The value, if this is one.
    #[inline]
    pub fn value(self) -> Option<Value> {
        if let Self::Value(value) = self {
            Some(value)
        } else {
            None
        }
    }

    /// The type, if this is one.
    #[inline]
    pub fn ty(self) -> Option<Type> {
        if let Self::Type(ty) = self {
            Some(ty)
        } else {
            None
        }
    }

    /// The function, if this is one.
    #[inline]
    pub fn function(self) -> Option<Function> {
        if let Self::Function(function) = self {
            Some(function)
        } else {
            None
        }
    }

    /// The literal word, if this is one.
    #[inline]
    pub fn literal(self) -> Option<u32> {
        if let Self::Literal(word) = self {
            Some(word)
        } else {
            None
        }
    }

    /// The string, if this is one.
    #[inline]
    pub fn string(self) -> Option<Symbol> {
        if let Self::String(symbol) = self {
            Some(symbol)
        } else {
            None
        }
    }
}

macro_rules! wraps {
    ($outer:ident: $($variant:ident($inner:ty)),*) => {$(
        impl From<$inner> for $outer {
            #[inline]
            fn from(inner: $inner) -> Self {
                Self::$variant(inner)
            }
        }
    )*};
}
pub(crate) use wraps;

wraps!(Operand: Value(Value), Type(Type), Function(Function), String(Symbol));
wraps!(Op: Ordinary(InstKind), Terminator(Terminator));

/// What an instruction does. Ordinary instructions and terminators are separate types, so that
/// code for one never has to speak of the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// An instruction that another can follow.
    Ordinary(InstKind),
    /// The last instruction of a block.
    Terminator(Terminator),
}

/// An ordinary instruction. Each variant lists its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InstKind {
    /// `condition`
    If(If),
    /// The first value of each of the body's parameters.
    Loop(Loop),
    /// `selector`, then the values that cases start with: see [`Module::initial_value`].
    ///
    /// [`Module::initial_value`]: crate::Module::initial_value
    Switch(Switch),
    /// `condition, arguments…`: jumps if the condition equals `when`, and goes on otherwise.
    BranchIf {
        /// The value of the condition that takes the jump.
        when: bool,
        /// Where it goes.
        jump: Jump,
    },
    /// Ends the invocation as `OpKill` does. Only `ret` or `unreachable` may follow.
    Discard,
    /// Makes the invocation a helper, which goes on running.
    Demote,
    /// `initializer?`: a variable, whose result's pointer type gives the storage class. It stands
    /// at module level or in a function's top block.
    Var,
    /// `pointer, memory operands…`
    Load,
    /// `pointer, value, memory operands…`
    Store,
    /// `base, indices…`: a pointer to a part of what `base` points to.
    Access {
        /// Whether the indices are promised to be in bounds.
        in_bounds: bool,
    },
    /// `function, arguments…`
    Call,
    /// `arguments…`: a function of GLSL.std.450, whose operand types give its signedness.
    Builtin(BuiltinFn),
    /// Any other instruction, with the operands that SPIR-V gives it after its result.
    Spirv(Opcode),
}

impl InstKind {
    /// The kind that stands for `opcode`, which has no part in control flow.
    #[inline]
    pub fn from_opcode(opcode: Opcode) -> Self {
        match opcode {
            Opcode::Variable => Self::Var,
            Opcode::Load => Self::Load,
            Opcode::Store => Self::Store,
            Opcode::AccessChain => Self::Access { in_bounds: false },
            Opcode::InBoundsAccessChain => Self::Access { in_bounds: true },
            Opcode::FunctionCall => Self::Call,
            Opcode::DemoteToHelperInvocation => Self::Demote,
            _ => Self::Spirv(opcode),
        }
    }

    /// The one SPIR-V opcode that this is written as. Control flow has none.
    #[inline]
    pub fn opcode(self) -> Option<Opcode> {
        Some(match self {
            Self::If(_) | Self::Loop(_) | Self::Switch(_) => return None,
            Self::BranchIf { .. } | Self::Discard => return None,
            Self::Demote => Opcode::DemoteToHelperInvocation,
            Self::Var => Opcode::Variable,
            Self::Load => Opcode::Load,
            Self::Store => Opcode::Store,
            Self::Access { in_bounds: false } => Opcode::AccessChain,
            Self::Access { in_bounds: true } => Opcode::InBoundsAccessChain,
            Self::Call => Opcode::FunctionCall,
            Self::Builtin(_) => Opcode::ExtInst,
            Self::Spirv(opcode) => opcode,
        })
    }
}

/// A forward jump, which names what it leaves. Its arguments become the values of a
/// [`Join`](crate::Join).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Jump {
    /// Leaves an `If`, from one of its own two blocks.
    ExitIf(If),
    /// Leaves the innermost `Switch`, and may cross `If`s.
    ExitSwitch(Switch),
    /// Leaves the innermost `Loop` from its body, and may cross `If`s and `Switch`es.
    ExitLoop(Loop),
    /// Goes from the innermost loop's body to its continuing block, and may cross the same.
    Continue(Loop),
    /// Goes from a case's own block into the given case, which is the next one.
    Fallthrough(MultiInBlock),
}

/// The end of a block. Each variant lists its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Terminator {
    /// `value?`
    Return,
    /// `arguments…`
    Jump(Jump),
    /// `arguments…`: ends a continuing block, and starts the body again.
    NextIteration(Loop),
    /// `condition, the body's arguments…, the loop's results…`: ends a continuing block. It leaves
    /// the loop if the condition equals `when`, and starts the body again otherwise.
    BreakIf {
        /// The value of the condition that leaves the loop.
        when: bool,
        /// The loop.
        target: Loop,
    },
    /// `OpTerminateInvocation`.
    TerminateInvocation,
    /// Control never gets here.
    Unreachable,
    /// Any other opcode that ends the invocation, with SPIR-V's operands.
    EndInvocation(Opcode),
}

impl Terminator {
    /// Whether `opcode` is one that [`Terminator::EndInvocation`] holds.
    #[inline]
    pub fn ends_invocation(opcode: Opcode) -> bool {
        matches!(
            opcode,
            Opcode::IgnoreIntersectionKHR
                | Opcode::TerminateRayKHR
                | Opcode::EmitMeshTasksEXT
                | Opcode::AbortKHR
        )
    }
}

impl From<Opcode> for Op {
    #[inline]
    fn from(opcode: Opcode) -> Self {
        InstKind::from_opcode(opcode).into()
    }
}

impl From<BuiltinFn> for Op {
    #[inline]
    fn from(builtin: BuiltinFn) -> Self {
        InstKind::Builtin(builtin).into()
    }
}

impl From<Jump> for Op {
    #[inline]
    fn from(jump: Jump) -> Self {
        Terminator::Jump(jump).into()
    }
}

impl Op {
    /// The construct, if this is an `If`, `Loop` or `Switch`.
    #[inline]
    pub fn construct(self) -> Option<Construct> {
        match self {
            Self::Ordinary(InstKind::If(construct)) => Some(construct.into()),
            Self::Ordinary(InstKind::Loop(construct)) => Some(construct.into()),
            Self::Ordinary(InstKind::Switch(construct)) => Some(construct.into()),
            Self::Ordinary(_) | Self::Terminator(_) => None,
        }
    }

    /// The jump, if this is one, with or without a condition.
    #[inline]
    pub fn jump(self) -> Option<Jump> {
        match self {
            Self::Ordinary(InstKind::BranchIf { jump, .. })
            | Self::Terminator(Terminator::Jump(jump)) => Some(jump),
            Self::Ordinary(_) | Self::Terminator(_) => None,
        }
    }

    /// The opcode of an ordinary instruction: see [`InstKind::opcode`].
    #[inline]
    pub fn opcode(self) -> Option<Opcode> {
        match self {
            Self::Ordinary(kind) => kind.opcode(),
            Self::Terminator(_) => None,
        }
    }
}
