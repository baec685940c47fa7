//! The families of opcodes. Each member is named, since a run of opcode numbers says nothing of
//! what is in it, and extensions add members far away.

use crate::Opcode;

macro_rules! families {
    ($($(#[$doc:meta])* $family:ident { $($opcode:ident),* $(,)? })*) => {
        /// A group of opcodes that consumers treat alike.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Family {
            $($(#[$doc])* $family,)*
            /// Any other opcode.
            Other,
        }

        impl Family {
            /// The family of an opcode.
            #[inline(always)]
            pub fn of(opcode: Opcode) -> Self {
                // Every walk asks this of most instructions, and those are of core SPIR-V.
                static CORE: [Family; 512] = {
                    let (mut table, mut index) = ([Family::Other; 512], 0);
                    while index < table.len() {
                        table[index] = Family::search(Opcode(index as u16));
                        index += 1;
                    }
                    table
                };
                match CORE.get(usize::from(opcode.0)) {
                    Some(&family) => family,
                    None => Self::search(opcode),
                }
            }

            #[inline(never)]
            const fn search(opcode: Opcode) -> Self {
                match opcode {
                    $($(Opcode::$opcode)|* => Self::$family,)*
                    _ => Self::Other,
                }
            }
        }
    };
}

families! {
    /// A constant that is known before specialization.
    Constant {
        ConstantTrue, ConstantFalse, Constant, ConstantComposite, ConstantSampler, ConstantNull,
        ConstantCompositeReplicateEXT,
    }
    /// A specialization constant, or a constant that is made from some.
    SpecConstant {
        SpecConstantTrue, SpecConstantFalse, SpecConstant, SpecConstantComposite, SpecConstantOp,
        SpecConstantCompositeReplicateEXT,
    }
    /// It moves the parts of values about, and computes nothing.
    Composite {
        VectorExtractDynamic, VectorInsertDynamic, VectorShuffle, CompositeConstruct,
        CompositeExtract, CompositeInsert, CopyObject, CopyLogical, CompositeConstructReplicateEXT,
    }
    /// It converts each component of a number.
    Conversion {
        ConvertFToU, ConvertFToS, ConvertSToF, ConvertUToF, UConvert, SConvert, FConvert,
        QuantizeToF16,
    }
    /// It gives the same bits another type.
    Cast { Bitcast, ConvertPtrToU, ConvertUToPtr }
    /// Arithmetic on each component, which is defined for all operands.
    Arithmetic {
        SNegate, FNegate, IAdd, FAdd, ISub, FSub, IMul, FMul, FDiv, VectorTimesScalar, FmaKHR,
    }
    /// An integer quotient or any remainder, which is not defined for a divisor of zero.
    Division { UDiv, SDiv, UMod, SRem, SMod, FRem, FMod }
    /// Integer arithmetic whose result is a struct of a low and a high part.
    WideArithmetic { IAddCarry, ISubBorrow, UMulExtended, SMulExtended }
    /// An operation on matrices, or a dot product of floats.
    LinearAlgebra {
        MatrixTimesScalar, VectorTimesMatrix, MatrixTimesVector, MatrixTimesMatrix, OuterProduct,
        Dot, Transpose,
    }
    /// A dot product of integers.
    IntegerDot { SDot, UDot, SUDot, SDotAccSat, UDotAccSat, SUDotAccSat }
    /// It makes one truth of a vector of them.
    AnyOrAll { Any, All }
    /// An operation on each component that takes truths.
    Logic { LogicalEqual, LogicalNotEqual, LogicalOr, LogicalAnd, LogicalNot, Select }
    /// It compares or classifies each component of numbers.
    Comparison {
        IsNan, IsInf, IEqual, INotEqual, UGreaterThan, SGreaterThan, UGreaterThanEqual,
        SGreaterThanEqual, ULessThan, SLessThan, ULessThanEqual, SLessThanEqual, FOrdEqual,
        FUnordEqual, FOrdNotEqual, FUnordNotEqual, FOrdLessThan, FUnordLessThan, FOrdGreaterThan,
        FUnordGreaterThan, FOrdLessThanEqual, FUnordLessThanEqual, FOrdGreaterThanEqual,
        FUnordGreaterThanEqual,
    }
    /// A shift, or logic on each bit.
    Bitwise {
        ShiftRightLogical, ShiftRightArithmetic, ShiftLeftLogical, BitwiseOr, BitwiseXor,
        BitwiseAnd, Not,
    }
    /// It moves, reverses or counts runs of bits.
    BitField { BitFieldInsert, BitFieldSExtract, BitFieldUExtract, BitReverse, BitCount }
    /// A difference between the neighbours in a quad.
    Derivative {
        DPdx, DPdy, Fwidth, DPdxFine, DPdyFine, FwidthFine, DPdxCoarse, DPdyCoarse, FwidthCoarse,
    }
    /// It makes a pointer from another, to a part or a neighbour of what that points to.
    AccessChain {
        AccessChain, InBoundsAccessChain, PtrAccessChain, InBoundsPtrAccessChain,
        UntypedAccessChainKHR, UntypedInBoundsAccessChainKHR, UntypedPtrAccessChainKHR,
        UntypedInBoundsPtrAccessChainKHR, RawAccessChainNV,
    }
    /// An atomic operation. Its first operand is the pointer.
    Atomic {
        AtomicLoad, AtomicStore, AtomicExchange, AtomicCompareExchange, AtomicCompareExchangeWeak,
        AtomicIIncrement, AtomicIDecrement, AtomicIAdd, AtomicISub, AtomicSMin, AtomicUMin,
        AtomicSMax, AtomicUMax, AtomicAnd, AtomicOr, AtomicXor, AtomicFAddEXT, AtomicFMinEXT,
        AtomicFMaxEXT,
    }
    /// A barrier.
    Barrier { ControlBarrier, MemoryBarrier }
    /// An operation across a subgroup, whose first operand is its scope.
    Subgroup {
        GroupNonUniformElect, GroupNonUniformAll, GroupNonUniformAny, GroupNonUniformAllEqual,
        GroupNonUniformBroadcast, GroupNonUniformBroadcastFirst, GroupNonUniformBallot,
        GroupNonUniformShuffle, GroupNonUniformShuffleXor, GroupNonUniformShuffleUp,
        GroupNonUniformShuffleDown, GroupNonUniformIAdd, GroupNonUniformFAdd, GroupNonUniformIMul,
        GroupNonUniformFMul, GroupNonUniformSMin, GroupNonUniformUMin, GroupNonUniformFMin,
        GroupNonUniformSMax, GroupNonUniformUMax, GroupNonUniformFMax, GroupNonUniformBitwiseAnd,
        GroupNonUniformBitwiseOr, GroupNonUniformBitwiseXor, GroupNonUniformLogicalAnd,
        GroupNonUniformLogicalOr, GroupNonUniformLogicalXor, GroupNonUniformQuadBroadcast,
        GroupNonUniformQuadSwap, GroupNonUniformRotateKHR,
    }
    /// It reads the result of a ballot. Its first operand is its scope too.
    BallotQuery {
        GroupNonUniformInverseBallot, GroupNonUniformBallotBitExtract,
        GroupNonUniformBallotBitCount, GroupNonUniformBallotFindLSB, GroupNonUniformBallotFindMSB,
    }
    /// An operation across a subgroup or quad that takes no scope.
    UnscopedSubgroup {
        SubgroupBallotKHR, SubgroupFirstInvocationKHR, SubgroupAllKHR, SubgroupAnyKHR,
        SubgroupAllEqualKHR, SubgroupReadInvocationKHR, GroupNonUniformQuadAllKHR,
        GroupNonUniformQuadAnyKHR, GroupNonUniformPartitionEXT,
    }
    /// An operation across a subgroup or workgroup, of the kind that came before SPIR-V 1.3.
    Group {
        GroupAll, GroupAny, GroupBroadcast, GroupIAdd, GroupFAdd, GroupFMin, GroupUMin, GroupSMin,
        GroupFMax, GroupUMax, GroupSMax, GroupIAddNonUniformAMD, GroupFAddNonUniformAMD,
        GroupFMinNonUniformAMD, GroupUMinNonUniformAMD, GroupSMinNonUniformAMD,
        GroupFMaxNonUniformAMD, GroupUMaxNonUniformAMD, GroupSMaxNonUniformAMD,
    }
    /// It ends a block of SPIR-V.
    Terminator {
        Branch, BranchConditional, Switch, Kill, Return, ReturnValue, Unreachable,
        TerminateInvocation, IgnoreIntersectionKHR, TerminateRayKHR, EmitMeshTasksEXT, AbortKHR,
    }
}

impl Family {
    /// Whether its opcodes compute a value from the numbers or truths that they are given, and
    /// from nothing else.
    #[inline]
    pub fn is_computation(self) -> bool {
        matches!(
            self,
            Self::Conversion
                | Self::Cast
                | Self::Arithmetic
                | Self::Division
                | Self::WideArithmetic
                | Self::LinearAlgebra
                | Self::IntegerDot
                | Self::AnyOrAll
                | Self::Logic
                | Self::Comparison
                | Self::Bitwise
                | Self::BitField
        )
    }

    /// Whether its opcodes can tell which invocations share a subgroup.
    #[inline]
    pub fn sees_subgroups(self) -> bool {
        matches!(
            self,
            Self::Subgroup | Self::BallotQuery | Self::UnscopedSubgroup | Self::Group
        )
    }
}
