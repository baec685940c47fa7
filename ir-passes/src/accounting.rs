//! What each decoration, execution mode and access operand means to a rewrite.
//!
//! Each is honoured, or is listed with the reason why a rewrite may ignore it. One on no list may
//! mean anything, so the passes leave alone what carries it.

use ir_core::{
    Annotated, Annotation, AnnotationKind, Decoration, ExecutionMode, ImageOperands, MemoryAccess,
    Module, Value,
};

/// What a decoration asks of a rewrite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It describes a declaration to the pipeline or to a tool. It stays with its target, and
    /// what the code computes does not depend on it.
    Description,
    /// It says what an image or sampler is for, on the pointer that it is loaded through. So an
    /// argument takes it from the parameter that it replaces.
    Purpose,
    /// It lets a driver do less, or promises something of one variable or pointer. A program is
    /// still right without it, so it may vanish with its target, and is never given to another.
    Licence,
    /// `RelaxedPrecision`: a licence that is worth handing on to the values of a variable.
    Relaxed,
    /// `NonUniform`: whatever stands for its value must have it too.
    NonUniform,
    /// `NoContraction`: the operation is done as it is written.
    Precise,
    /// It changes what one operation gives, or holds only where that runs. The operation is not
    /// rewritten or moved, and merges only with one that is decorated alike.
    Modifier,
    /// Every access of the memory stays.
    Volatile,
    /// It is on no list. Its target is not removed, rewritten, merged, inlined or looked through.
    Unknown,
}

impl Role {
    pub(crate) fn of(decoration: Decoration) -> Self {
        macro_rules! table {
            ($($role:ident { $($name:ident),* $(,)? })*) => {
                match decoration {
                    $($(Decoration::$name)|* => Self::$role,)*
                    _ => Self::Unknown,
                }
            };
        }
        table! {
            Description {
                // Layout. No pass changes a type or turns an index into an offset.
                Block, BufferBlock, RowMajor, ColMajor, ArrayStride, ArrayStrideIdEXT, MatrixStride,
                GLSLShared, GLSLPacked, CPacked, Offset, OffsetIdEXT, MemberOffsetNV,
                // Where a resource is and what it is for. Resources stay, used or not.
                Binding, DescriptorSet, InputAttachmentIndex, SpecId, CounterBuffer, BankNV,
                BindlessSamplerNV, BindlessImageNV, BoundSamplerNV, BoundImageNV,
                HitObjectShaderRecordBufferNV, HitObjectShaderRecordBufferEXT,
                // Inputs and outputs, which stay too. `sample_shading` keeps a use of those whose
                // use matters, and `memory` knows the builtins that change.
                BuiltIn, Location, Component, Index, NoPerspective, Flat, Patch, Centroid, Sample,
                Stream, XfbBuffer, XfbStride, ExplicitInterpAMD, OverrideCoverageNV, PassthroughNV,
                ViewportRelativeNV, SecondaryViewportRelativeNV, PerPrimitiveEXT, PerViewNV,
                PerTaskNV, PerVertexKHR,
                // No float arithmetic is reordered, and the same constants always fold alike.
                Invariant,
                // An export is a root, and its memory counts as anyone's.
                LinkageAttributes,
                // Any two buffers or pointer parameters are taken to overlap anyway.
                Aliased, AliasedPointer,
                // Text for tools.
                UserSemantic, UserTypeGOOGLE, UTFEncodedKHR,
            }
            Purpose { WeightTextureQCOM, BlockMatchTextureQCOM, BlockMatchSamplerQCOM }
            Licence {
                Restrict, RestrictPointer, Constant, NonWritable, NonReadable, Uniform, UniformId,
                Alignment, AlignmentId, MaxByteOffset, MaxByteOffsetId,
            }
            Relaxed { RelaxedPrecision }
            NonUniform { NonUniform }
            Precise { NoContraction }
            Modifier {
                FPRoundingMode, FPFastMathMode, SaturatedConversion,
                SaturatedToLargestFloat8NormalConversionEXT, NoSignedWrap, NoUnsignedWrap,
            }
            // `Coherent` counts too, since shaders poll such memory.
            Volatile { Volatile, Coherent }
        }
    }

    /// `None` for a name or an execution mode.
    pub(crate) fn of_annotation(annotation: &Annotation) -> Option<Self> {
        match annotation.kind() {
            AnnotationKind::Decoration(decoration) => Some(Self::of(decoration)),
            AnnotationKind::Name(_) | AnnotationKind::ExecutionMode(_) => None,
        }
    }

    /// Whether it stays true when its operation is rewritten, or runs where it did not.
    pub(crate) fn survives_rewriting(self) -> bool {
        matches!(self, Self::Relaxed | Self::NonUniform | Self::Precise)
    }
}

/// The role of each decoration of `target` and of its members.
#[inline]
pub(crate) fn roles(module: &Module, target: impl Into<Annotated>) -> impl Iterator<Item = Role> {
    let annotations = module.annotations(target).iter();
    annotations.filter_map(Role::of_annotation)
}

/// Whether `target` has a decoration that is on no list.
#[inline]
pub(crate) fn is_pinned(module: &Module, target: impl Into<Annotated>) -> bool {
    roles(module, target).any(|it| it == Role::Unknown)
}

/// Whether every access of the memory that `target` names or lays out must stay.
#[inline]
pub(crate) fn is_volatile(module: &Module, target: impl Into<Annotated>) -> bool {
    roles(module, target).any(|it| matches!(it, Role::Volatile | Role::Unknown))
}

/// Whether a rule may use the operands of `value`'s instruction in place of `value`.
#[inline]
pub(crate) fn is_transparent(module: &Module, value: Value) -> bool {
    roles(module, value).all(|it| it == Role::Relaxed)
}

/// Whether an entry point has an execution mode that is on no list. That may bear on any
/// instruction, so the passes for speed and size then leave all code as it is.
pub(crate) fn has_unknown_mode(module: &Module) -> bool {
    // Many entry points can share one function.
    let annotations = module.functions().iter();
    let mut annotations = annotations.flat_map(|&function| module.annotations(function));
    annotations.any(|it| matches!(it.kind(), AnnotationKind::ExecutionMode(it) if !is_known(it)))
}

fn is_known(mode: ExecutionMode) -> bool {
    macro_rules! is_one_of {
        ($($name:ident),* $(,)?) => { matches!(mode, $(ExecutionMode::$name)|*) };
    }
    is_one_of! {
        // Honoured by `fold::FloatModes`.
        RoundingModeRTZ, DenormFlushToZero, FPFastMathDefault, ContractionOff,
        // Folding and the identities are exact in these ways already.
        RoundingModeRTE, DenormPreserve, SignedZeroInfNanPreserve,
        // These say which invocations run together. No instruction that can tell is merged or
        // moved across control flow, and no loop is peeled or unrolled.
        MaximallyReconvergesKHR, SubgroupUniformControlFlowKHR, QuadDerivativesKHR,
        RequireFullQuadsKHR, DerivativeGroupQuadsKHR, DerivativeGroupLinearKHR,
        // The instructions that bound a critical section have effects, so no access crosses them.
        PixelInterlockOrderedEXT, PixelInterlockUnorderedEXT, SampleInterlockOrderedEXT,
        SampleInterlockUnorderedEXT, ShadingRateInterlockOrderedEXT,
        ShadingRateInterlockUnorderedEXT,
        // Reads of attachments are never merged.
        NonCoherentColorAttachmentReadEXT, NonCoherentDepthAttachmentReadEXT,
        NonCoherentStencilAttachmentReadEXT, NonCoherentTileAttachmentReadQCOM,
        // No pass computes an offset.
        Shader64BitIndexingEXT,
        // How many invocations there are. `ranges` takes a fixed size as the limit of their ids.
        LocalSize, LocalSizeId, LocalSizeHint, LocalSizeHintId, Invocations, SubgroupSize,
        SubgroupsPerWorkgroup, SubgroupsPerWorkgroupId, SubgroupSizeHalfQCOM, SubgroupSizeFullQCOM,
        TileShadingRateQCOM,
        // What the pipeline does before and after the shader, which sees the same outputs.
        SpacingEqual, SpacingFractionalEven, SpacingFractionalOdd, VertexOrderCw, VertexOrderCcw,
        PointMode, Xfb, InputPoints, InputLines, InputLinesAdjacency, Triangles,
        InputTrianglesAdjacency, Quads, Isolines, OutputVertices, OutputPoints, OutputLineStrip,
        OutputTriangleStrip, OutputLinesEXT, OutputTrianglesEXT, OutputPrimitivesEXT,
        PixelCenterInteger, OriginUpperLeft, OriginLowerLeft, EarlyFragmentTests,
        EarlyAndLateFragmentTestsAMD, PostDepthCoverage, DepthReplacing, DepthGreater, DepthLess,
        DepthUnchanged, StencilRefReplacingEXT, StencilRefUnchangedFrontAMD,
        StencilRefGreaterFrontAMD, StencilRefLessFrontAMD, StencilRefUnchangedBackAMD,
        StencilRefGreaterBackAMD, StencilRefLessBackAMD, OpacityMicromapIdKHR,
    }
}

/// Whether a load or store with these operands may be removed or merged. `Aligned` is a promise and
/// `Nontemporal` a hint. The others make it volatile or part of synchronisation, or are unknown.
pub(crate) fn is_plain_access(mask: MemoryAccess) -> bool {
    mask.0 & !(MemoryAccess::Aligned | MemoryAccess::Nontemporal).0 == 0
}

/// The same for a read of an image. These operands only say which texel and how to convert it, and
/// two reads merge only if all their operands agree.
pub(crate) fn is_plain_texel_access(mask: ImageOperands) -> bool {
    use ImageOperands as I;
    let place = I::ConstOffset | I::Offset | I::ConstOffsets | I::Offsets | I::Sample;
    let level = I::Bias | I::Lod | I::Grad | I::MinLod;
    mask.0 & !(place | level | I::SignExtend | I::ZeroExtend | I::Nontemporal).0 == 0
}
