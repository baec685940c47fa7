//! The kinds of operand.

use rspirv::grammar as source;

use crate::enumerants::untyped::*;
use crate::enumerants::*;

/// What an operand's words mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperandKind {
    /// One word that names a result. Scopes and memory semantics are ids too.
    Id,
    /// One word that is an unsigned integer.
    Integer,
    /// One word that is a 32-bit float.
    Float,
    /// Bytes ended by a zero, padded to whole words.
    String,
    /// A number whose type is the result's (`OpConstant`) or the selector's (`OpSwitch`).
    Number,
    /// One word that chooses an instruction of an extended set, whose operands follow.
    ExtInstruction,
    /// One word that is the opcode within `OpSpecConstantOp`, whose operands follow.
    SpecOpcode,
    /// One word that is an enumerant or a mask. Its parameters follow.
    Enum(EnumKind),
}

/// How often an operand occurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    /// Once.
    One,
    /// Once, unless the instruction ends before it.
    Optional,
    /// Any number of times, until the instruction ends.
    Repeated,
    /// Together with the next operand, any number of times.
    RepeatedPair,
}

/// One entry in the operand list of an instruction or an enumerant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OperandInfo {
    /// What the words mean.
    pub kind: OperandKind,
    /// How often they occur.
    pub quantifier: Quantifier,
}

impl OperandInfo {
    pub(super) const fn new(kind: OperandKind, quantifier: Quantifier) -> Self {
        Self { kind, quantifier }
    }

    /// Whether the instruction may end before this operand.
    pub fn is_optional(self) -> bool {
        self.quantifier != Quantifier::One
    }
}

impl std::fmt::Display for OperandKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Id => "an id",
            Self::Integer => "an integer",
            Self::Float => "a float",
            Self::String => "a string",
            Self::Number => "a number",
            Self::ExtInstruction => "an extended instruction",
            Self::SpecOpcode => "an opcode",
            Self::Enum(kind) => return write!(f, "a value of {kind:?}"),
        })
    }
}

macro_rules! enum_kinds {
    (
        masks { $($mask:ident),* $(,)? }
        values { $($value:ident),* $(,)? }
        debug { $($debug:ident),* $(,)? }
    ) => {
        /// An enumeration or a mask of the specification or of an extended set.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        #[non_exhaustive]
        pub enum EnumKind {
            $($mask,)* $($value,)* $($debug,)*
        }

        impl EnumKind {
            pub(super) const ALL: &[Self] = &[$(Self::$mask,)* $(Self::$value,)* $(Self::$debug,)*];

            /// Whether a value is a set of bits, each an enumerant.
            pub fn is_mask(self) -> bool {
                matches!(self, $(Self::$mask)|* | Self::DebugInfoFlags)
            }

            pub(super) fn names(self) -> &'static Names {
                match self {
                    $(Self::$mask => $mask::names(),)*
                    $(Self::$value => $value::names(),)*
                    $(Self::$debug => $debug::names(),)*
                }
            }

            fn of_core(kind: source::OperandKind) -> Option<Self> {
                match kind {
                    $(source::OperandKind::$mask => Some(Self::$mask),)*
                    $(source::OperandKind::$value => Some(Self::$value),)*
                    _ => None,
                }
            }

            /// The value as an operand of rspirv, if rspirv knows it.
            pub(crate) fn to_rspirv(self, value: u32) -> Option<rspirv::dr::Operand> {
                use rspirv::dr::Operand;
                match self {
                    $(Self::$mask => spirv::$mask::from_bits(value).map(Operand::$mask),)*
                    $(Self::$value => spirv::$value::from_u32(value).map(Operand::$value),)*
                    $(Self::$debug)|* => None,
                }
            }
        }
    };
}

enum_kinds! {
    masks {
        ImageOperands, FPFastMathMode, SelectionControl, LoopControl, FunctionControl,
        MemorySemantics, MemoryAccess, KernelProfilingInfo, RayFlags, FragmentShadingRate,
        RawAccessChainOperands, CooperativeMatrixOperands, CooperativeMatrixReduce,
        TensorAddressingOperands, MatrixMultiplyAccumulateOperands, TensorOperands,
    }
    values {
        SourceLanguage, ExecutionModel, AddressingModel, MemoryModel, ExecutionMode, StorageClass,
        Dim, SamplerAddressingMode, SamplerFilterMode, ImageFormat, ImageChannelOrder,
        ImageChannelDataType, FPRoundingMode, FPDenormMode, QuantizationModes, FPOperationMode,
        OverflowModes, LinkageType, AccessQualifier, HostAccessQualifier,
        FunctionParameterAttribute, Decoration, BuiltIn, Scope, GroupOperation, KernelEnqueueFlags,
        Capability, RayQueryIntersection, RayQueryCommittedIntersectionType,
        RayQueryCandidateIntersectionType, PackedVectorFormat, CooperativeMatrixLayout,
        CooperativeMatrixUse, TensorClampMode, InitializationModeQualifier, LoadCacheControl,
        StoreCacheControl, NamedMaximumNumberOfRegisters, FPEncoding, CooperativeVectorMatrixLayout,
        ComponentType,
    }
    debug {
        DebugInfoFlags, DebugBaseTypeAttributeEncoding, DebugCompositeType, DebugTypeQualifier,
        DebugOperation, DebugImportedEntity, LegacyDebugEncoding,
    }
}

/// Appends an operand list of rspirv in our terms: no result type, no result, and pairs split.
pub(super) fn import_operands(operands: &[source::LogicalOperand], out: &mut Vec<OperandInfo>) {
    use OperandKind::{Id, Integer, Number};
    use source::OperandKind as Source;

    for operand in operands {
        let pair = |first, second| {
            [
                OperandInfo::new(first, Quantifier::RepeatedPair),
                OperandInfo::new(second, Quantifier::One),
            ]
        };
        let quantifier = match operand.quantifier {
            source::OperandQuantifier::One => Quantifier::One,
            source::OperandQuantifier::ZeroOrOne => Quantifier::Optional,
            source::OperandQuantifier::ZeroOrMore => Quantifier::Repeated,
        };
        match operand.kind {
            Source::IdResultType | Source::IdResult => {}
            Source::PairLiteralIntegerIdRef => out.extend(pair(Number, Id)),
            Source::PairIdRefLiteralInteger => out.extend(pair(Id, Integer)),
            Source::PairIdRefIdRef => out.extend(pair(Id, Id)),
            kind => out.push(OperandInfo::new(import_kind(kind), quantifier)),
        }
    }
}

fn import_kind(kind: source::OperandKind) -> OperandKind {
    use source::OperandKind as Source;
    use source::debuginfo::ExtOperandKind as Legacy;
    use source::opencl_debuginfo_100::ExtOperandKind as OpenCl;

    OperandKind::Enum(match kind {
        Source::IdRef | Source::IdScope | Source::IdMemorySemantics => return OperandKind::Id,
        Source::LiteralInteger => return OperandKind::Integer,
        Source::LiteralFloat => return OperandKind::Float,
        Source::LiteralString => return OperandKind::String,
        Source::LiteralContextDependentNumber => return OperandKind::Number,
        Source::LiteralExtInstInteger => return OperandKind::ExtInstruction,
        Source::LiteralSpecConstantOpInteger => return OperandKind::SpecOpcode,
        Source::Debuginfo(kind) => match kind {
            Legacy::DebugInfoFlags => EnumKind::DebugInfoFlags,
            Legacy::DebugBaseTypeAttributeEncoding => EnumKind::LegacyDebugEncoding,
            Legacy::DebugCompositeType => EnumKind::DebugCompositeType,
            Legacy::DebugTypeQualifier => EnumKind::DebugTypeQualifier,
            Legacy::DebugOperation => EnumKind::DebugOperation,
        },
        Source::OpenclDebuginfo100(kind) => match kind {
            OpenCl::DebugInfoFlags => EnumKind::DebugInfoFlags,
            OpenCl::DebugBaseTypeAttributeEncoding => EnumKind::DebugBaseTypeAttributeEncoding,
            OpenCl::DebugCompositeType => EnumKind::DebugCompositeType,
            OpenCl::DebugTypeQualifier => EnumKind::DebugTypeQualifier,
            OpenCl::DebugOperation => EnumKind::DebugOperation,
            OpenCl::DebugImportedEntity => EnumKind::DebugImportedEntity,
        },
        kind => EnumKind::of_core(kind).expect("a test imports all of rspirv's tables"),
    })
}
