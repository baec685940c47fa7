//! What an instruction does besides giving its result. One table says it for every opcode.

use spirv_syntax::{ImageOperands, MemoryAccess, Opcode};

use crate::conventions::{ImageArgs, ImageOp, MemoryOperands};
use crate::{BuiltinFn, Inst, InstKind, Module, Op};

/// What an instruction depends on and changes, apart from its operands and its result.
///
/// ```
/// use ir_core::{Effects, Opcode};
///
/// assert!(Effects::of(Opcode::FMul).is_pure());
/// let sample = Effects::of(Opcode::ImageSampleImplicitLod);
/// assert!(sample.reads_memory() && sample.depends_on_active_set() && !sample.has_effects());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Effects {
    reads: bool,
    active_set: bool,
    writes: bool,
}

impl Effects {
    const PURE: Self = Self::new(false, false);
    const READS: Self = Self::new(true, false);
    const ACTIVE_SET: Self = Self::new(false, true);
    const READS_WITH_ACTIVE_SET: Self = Self::new(true, true);
    const ANY: Self = Self {
        writes: true,
        ..Self::READS_WITH_ACTIVE_SET
    };

    const fn new(reads: bool, active_set: bool) -> Self {
        Self {
            reads,
            active_set,
            writes: false,
        }
    }

    /// Whether the result depends on the operands alone, and nothing else happens.
    #[inline]
    pub fn is_pure(self) -> bool {
        self == Self::PURE
    }

    /// Whether the result may depend on memory, an image or other state.
    #[inline]
    pub fn reads_memory(self) -> bool {
        self.reads
    }

    /// Whether it may matter which invocations run it together, as for a derivative, a subgroup
    /// operation or a barrier. Such an instruction must not be merged or cross control flow.
    #[inline]
    pub fn depends_on_active_set(self) -> bool {
        self.active_set
    }

    /// Whether it must run even if nothing uses its result. Such an instruction is also taken to
    /// read memory and to depend on the active set.
    #[inline]
    pub fn has_effects(self) -> bool {
        self.writes
    }

    /// What an opcode does at least. One that is not in the table has effects.
    #[inline]
    pub fn of(opcode: Opcode) -> Self {
        macro_rules! table {
            ($($effects:ident { $($opcode:ident),* $(,)? })*) => {
                match opcode {
                    $($(Opcode::$opcode)|* => Self::$effects,)*
                    _ => Self::ANY,
                }
            };
        }
        table! {
            PURE {
                Nop, Undef, ImageTexelPointer, AccessChain, InBoundsAccessChain, PtrAccessChain,
                InBoundsPtrAccessChain, ArrayLength, VectorExtractDynamic, VectorInsertDynamic,
                VectorShuffle, CompositeConstruct, CompositeExtract, CompositeInsert, CopyObject,
                Transpose, SampledImage, Image, ImageQuerySizeLod, ImageQuerySize, ImageQueryLevels,
                ImageQuerySamples, ConvertFToU, ConvertFToS, ConvertSToF, ConvertUToF, UConvert,
                SConvert, FConvert, QuantizeToF16, ConvertPtrToU, ConvertUToPtr, Bitcast, SNegate,
                FNegate, IAdd, FAdd, ISub, FSub, IMul, FMul, UDiv, SDiv, FDiv, UMod, SRem, SMod,
                FRem, FMod, VectorTimesScalar, MatrixTimesScalar, VectorTimesMatrix,
                MatrixTimesVector, MatrixTimesMatrix, OuterProduct, Dot, IAddCarry, ISubBorrow,
                UMulExtended, SMulExtended, Any, All, IsNan, IsInf, IsFinite, IsNormal, SignBitSet,
                LessOrGreater, Ordered, Unordered, LogicalEqual, LogicalNotEqual, LogicalOr,
                LogicalAnd, LogicalNot, Select, IEqual, INotEqual, UGreaterThan, SGreaterThan,
                UGreaterThanEqual, SGreaterThanEqual, ULessThan, SLessThan, ULessThanEqual,
                SLessThanEqual, FOrdEqual, FUnordEqual, FOrdNotEqual, FUnordNotEqual, FOrdLessThan,
                FUnordLessThan, FOrdGreaterThan, FUnordGreaterThan, FOrdLessThanEqual,
                FUnordLessThanEqual, FOrdGreaterThanEqual, FUnordGreaterThanEqual,
                ShiftRightLogical, ShiftRightArithmetic, ShiftLeftLogical, BitwiseOr, BitwiseXor,
                BitwiseAnd, Not, BitFieldInsert, BitFieldSExtract, BitFieldUExtract, BitReverse,
                BitCount, ImageSparseTexelsResident, GroupNonUniformBallotBitExtract, CopyLogical,
                PtrEqual, PtrNotEqual, PtrDiff, UntypedAccessChainKHR,
                UntypedInBoundsAccessChainKHR, UntypedPtrAccessChainKHR,
                UntypedInBoundsPtrAccessChainKHR, UntypedArrayLengthKHR, FmaKHR,
                ConvertUToAccelerationStructureKHR, SDot, UDot, SUDot, SDotAccSat, UDotAccSat,
                SUDotAccSat, CooperativeMatrixLengthKHR, CooperativeMatrixLengthNV,
                CompositeConstructReplicateEXT, ExpectKHR, CreateTensorLayoutNV,
                TensorLayoutSetDimensionNV, TensorLayoutSetStrideNV, TensorLayoutSliceNV,
                TensorLayoutSetClampValueNV, CreateTensorViewNV, TensorViewSetDimensionNV,
                TensorViewSetStrideNV, TensorViewSetClipNV, TensorLayoutSetBlockSizeNV,
                ConvertUToImageNV, ConvertUToSamplerNV, ConvertImageToUNV, ConvertSamplerToUNV,
                ConvertUToSampledImageNV, ConvertSampledImageToUNV, RawAccessChainNV,
                TensorQuerySizeARM,
            }
            READS {
                Load, ImageSampleExplicitLod, ImageSampleDrefExplicitLod,
                ImageSampleProjExplicitLod, ImageSampleProjDrefExplicitLod,
                ImageSparseSampleExplicitLod, ImageSparseSampleDrefExplicitLod,
                ImageSparseSampleProjExplicitLod, ImageSparseSampleProjDrefExplicitLod, ImageFetch,
                ImageGather, ImageDrefGather, ImageRead, ImageSparseFetch, ImageSparseGather,
                ImageSparseDrefGather, ImageSparseRead, FragmentMaskFetchAMD, FragmentFetchAMD,
                IsHelperInvocationEXT, ColorAttachmentReadEXT, DepthAttachmentReadEXT,
                StencilAttachmentReadEXT, RayQueryGetIntersectionTypeKHR,
                RayQueryGetIntersectionTriangleVertexPositionsKHR,
                RayQueryGetIntersectionClusterIdNV, RayQueryGetIntersectionSpherePositionNV,
                RayQueryGetIntersectionSphereRadiusNV, RayQueryGetIntersectionLSSPositionsNV,
                RayQueryGetIntersectionLSSRadiiNV, RayQueryGetIntersectionLSSHitValueNV,
                RayQueryIsSphereHitNV, RayQueryIsLSSHitNV, RayQueryGetRayTMinKHR,
                RayQueryGetRayFlagsKHR, RayQueryGetIntersectionTKHR,
                RayQueryGetIntersectionInstanceCustomIndexKHR, RayQueryGetIntersectionInstanceIdKHR,
                RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR,
                RayQueryGetIntersectionGeometryIndexKHR, RayQueryGetIntersectionPrimitiveIndexKHR,
                RayQueryGetIntersectionBarycentricsKHR, RayQueryGetIntersectionFrontFaceKHR,
                RayQueryGetIntersectionCandidateAABBOpaqueKHR,
                RayQueryGetIntersectionObjectRayDirectionKHR,
                RayQueryGetIntersectionObjectRayOriginKHR, RayQueryGetWorldRayDirectionKHR,
                RayQueryGetWorldRayOriginKHR, RayQueryGetIntersectionObjectToWorldKHR,
                RayQueryGetIntersectionWorldToObjectKHR,
            }
            ACTIVE_SET {
                DPdx, DPdy, Fwidth, DPdxFine, DPdyFine, FwidthFine, DPdxCoarse, DPdyCoarse,
                FwidthCoarse, ImageQueryLod, GroupAll, GroupAny, GroupBroadcast, GroupIAdd,
                GroupFAdd, GroupFMin, GroupUMin, GroupSMin, GroupFMax, GroupUMax, GroupSMax,
                GroupNonUniformElect, GroupNonUniformAll, GroupNonUniformAny,
                GroupNonUniformAllEqual, GroupNonUniformBroadcast, GroupNonUniformBroadcastFirst,
                GroupNonUniformBallot, GroupNonUniformInverseBallot, GroupNonUniformBallotBitCount,
                GroupNonUniformBallotFindLSB, GroupNonUniformBallotFindMSB, GroupNonUniformShuffle,
                GroupNonUniformShuffleXor, GroupNonUniformShuffleUp, GroupNonUniformShuffleDown,
                GroupNonUniformIAdd, GroupNonUniformFAdd, GroupNonUniformIMul, GroupNonUniformFMul,
                GroupNonUniformSMin, GroupNonUniformUMin, GroupNonUniformFMin, GroupNonUniformSMax,
                GroupNonUniformUMax, GroupNonUniformFMax, GroupNonUniformBitwiseAnd,
                GroupNonUniformBitwiseOr, GroupNonUniformBitwiseXor, GroupNonUniformLogicalAnd,
                GroupNonUniformLogicalOr, GroupNonUniformLogicalXor, GroupNonUniformQuadBroadcast,
                GroupNonUniformQuadSwap, SubgroupBallotKHR, SubgroupFirstInvocationKHR,
                SubgroupAllKHR, SubgroupAnyKHR, SubgroupAllEqualKHR, SubgroupReadInvocationKHR,
                GroupNonUniformRotateKHR, GroupNonUniformQuadAllKHR, GroupNonUniformQuadAnyKHR,
                GroupNonUniformPartitionEXT, GroupIAddNonUniformAMD, GroupFAddNonUniformAMD,
                GroupFMinNonUniformAMD, GroupUMinNonUniformAMD, GroupSMinNonUniformAMD,
                GroupFMaxNonUniformAMD, GroupUMaxNonUniformAMD, GroupSMaxNonUniformAMD,
                CooperativeMatrixMulAddKHR, CooperativeMatrixMulAddNV, CooperativeMatrixConvertNV,
                CooperativeMatrixTransposeNV,
            }
            READS_WITH_ACTIVE_SET {
                ImageSampleImplicitLod, ImageSampleDrefImplicitLod, ImageSampleProjImplicitLod,
                ImageSampleProjDrefImplicitLod, ImageSparseSampleImplicitLod,
                ImageSparseSampleDrefImplicitLod, ImageSparseSampleProjImplicitLod,
                ImageSparseSampleProjDrefImplicitLod,
            }
        }
    }
}

impl Module {
    /// What an instruction does. Control flow, calls and variables count as having effects, and
    /// so does a read whose own operands make it volatile or part of synchronisation.
    ///
    /// This looks at the instruction alone. A read of memory that is *decorated* `Volatile` must
    /// be kept too.
    #[inline]
    pub fn effects(&self, inst: Inst) -> Effects {
        let Op::Ordinary(kind) = self.op(inst) else {
            return Effects::ANY;
        };
        let ordered_access = MemoryAccess::Volatile
            | MemoryAccess::MakePointerVisible
            | MemoryAccess::NonPrivatePointer;
        let ordered_texel = ImageOperands::VolatileTexel
            | ImageOperands::MakeTexelVisible
            | ImageOperands::NonPrivateTexel;
        match kind {
            InstKind::Load if MemoryOperands::of(self, inst).read.0 & ordered_access.0 != 0 => {
                Effects::ANY
            }
            InstKind::Spirv(opcode @ (Opcode::ImageRead | Opcode::ImageSparseRead))
                if let Some(op) = ImageOp::of(opcode)
                    && ImageArgs::of(self, inst, op).mask.0 & ordered_texel.0 != 0 =>
            {
                Effects::ANY
            }
            // These two store a second result through a pointer.
            InstKind::Builtin(BuiltinFn::Modf | BuiltinFn::Frexp) => Effects::ANY,
            InstKind::Builtin(
                BuiltinFn::InterpolateAtCentroid
                | BuiltinFn::InterpolateAtSample
                | BuiltinFn::InterpolateAtOffset,
            ) => Effects::READS_WITH_ACTIVE_SET,
            InstKind::Builtin(_) => Effects::PURE,
            _ => kind.opcode().map_or(Effects::ANY, Effects::of),
        }
    }

    /// Whether an instruction only describes the source to a debugger. Its operands are not uses
    /// that keep a value alive. `debugPrintfEXT` is not one: it has effects.
    #[inline]
    pub fn is_debug_info(&self, inst: Inst) -> bool {
        self.extended_inst(inst)
            .is_some_and(|(set, _)| is_debug_set(set))
    }
}

/// Whether the extended set of this name describes the source to a debugger.
#[inline]
pub(crate) fn is_debug_set(name: &[u8]) -> bool {
    name.starts_with(b"NonSemantic.Shader.DebugInfo.")
        || matches!(name, b"OpenCL.DebugInfo.100" | b"DebugInfo")
}
