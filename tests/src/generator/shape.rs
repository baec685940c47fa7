//! What a program holds, so that a dead branch of the generator shows.

use std::collections::BTreeMap;
use std::fmt;

use super::Program;

macro_rules! shapes {
    ($($name:ident: $text:literal,)*) => {
        /// Something that a program may hold. It counts only where control flow can reach it,
        /// unless it is about dead blocks.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Shape {
            $(#[doc = $text] $name,)*
        }

        impl Shape {
            /// Every shape.
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            fn description(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                }
            }
        }
    };
}

shapes! {
    If: "selection",
    BareExitArm: "selection header that branches straight to an exit",
    BreakWithoutMerge: "conditional break with no merge",
    ContinueWithoutMerge: "conditional continue with no merge",
    IfExitWithoutMerge: "conditional exit from a selection with no merge",
    SwitchBreakWithoutMerge: "conditional switch break with no merge",
    TwoExits: "conditional branch between two exits",
    SameTargets: "conditional branch with one target twice",
    Rejoin: "arms that meet before the merge",
    RejoinWithBypass: "arms that meet before the merge, with a bypass",
    RejoinInContinue: "arms that meet before the merge, in a continue construct",
    LenientBranch: "branch with no merge between two ordinary blocks",
    LenientInContinue: "the same, in a continue construct",
    Switch: "switch",
    LoopExitFromSwitch: "loop break or continue from inside a switch",
    Fallthrough: "fallthrough",
    ConditionalFallthrough: "conditional fallthrough",
    FallIntoDefault: "fallthrough into the default",
    FallOutOfDefault: "fallthrough out of the default",
    InterleavedLiterals: "case literals out of case order",
    Loop: "loop",
    HeaderSkipsBody: "loop header that branches to the continue target",
    BackEdgeIfTrue: "back edge taken when true",
    BackEdgeIfFalse: "back edge taken when false",
    SingleBlockLoop: "single-block loop",
    ContinueTargetIsHeader: "continue target that heads an inner loop",
    CaseIsHeader: "case that is a loop header",
    MergeIsHeader: "merge that is the next loop's header",
    ConstructInContinue: "construct inside a continue construct",
    DeadMerge: "unreachable merge",
    DeadContinue: "unreachable continue target",
    Orphan: "block that nothing names",
    DeadPhiInput: "dead block that feeds a live phi",
    Trap: "reachable block that ends in `OpUnreachable`",
    ShuffledBlocks: "shuffled block order",
    Phi: "phi at a join",
    LoopPhi: "phi at a loop header",
    PhiReadsPhi: "loop phi fed by another phi of its header",
    CompositePhi: "phi of a vector, array or struct",
    ValueEscapes: "value that leaves a construct by dominance alone",
    PointerEscapes: "pointer that leaves a construct by dominance alone",
    ImageEscapes: "image that leaves a construct by dominance alone",
    BodyToContinue: "body value used in the continue construct",
    SampledImage: "`OpSampledImage`",
    Call: "call",
    SecondCall: "second call of one function",
    PointerParameter: "pointer parameter",
    EarlyReturn: "return from inside a construct",
    Kill: "`OpKill`",
    KillInValueFunction: "`OpKill` in a function that returns a value",
    TerminateInvocation: "`OpTerminateInvocation`",
    MixedSignCore: "core opcode on mixed signedness, scalar",
    MixedSignCoreVector: "core opcode on mixed signedness, vector",
    MixedSignBuiltin: "GLSL.std.450 on mixed signedness, scalar",
    MixedSignBuiltinVector: "GLSL.std.450 on mixed signedness, vector",
    Float: "floating-point operation",
    FunctionVariable: "Function variable",
    PrivateVariable: "Private variable",
    Struct: "struct",
    DynamicIndex: "access chain with a dynamic index",
    ConstantCondition: "constant condition",
    SpecConstant: "specialization constant",
    RepeatedExpression: "repeated expression",
    Line: "`OpLine`",
}

/// In how many programs each shape occurs. It prints as a table.
#[derive(Debug, Default)]
pub struct Census {
    programs: usize,
    counts: BTreeMap<Shape, usize>,
}

impl Census {
    /// Counts one more program.
    pub fn add(&mut self, program: &Program) {
        self.programs += 1;
        for &shape in program.shapes() {
            *self.counts.entry(shape).or_default() += 1;
        }
    }

    /// How many programs hold `shape`.
    pub fn count(&self, shape: Shape) -> usize {
        self.counts.get(&shape).copied().unwrap_or(0)
    }
}

impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for &shape in Shape::ALL {
            let count = self.count(shape);
            let share = 100.0 * count as f64 / self.programs.max(1) as f64;
            writeln!(f, "{count:8} {share:5.1}%  {}", shape.description())?;
        }
        Ok(())
    }
}
