//! The enumerations and masks that are reached only through the grammar.

untyped! {
    KernelProfilingInfo { None = 0x0, CmdExecTime = 0x1 }
}
untyped! {
    RayFlags {
        NoneKHR = 0x0, OpaqueKHR = 0x1, NoOpaqueKHR = 0x2, TerminateOnFirstHitKHR = 0x4,
        SkipClosestHitShaderKHR = 0x8, CullBackFacingTrianglesKHR = 0x10,
        CullFrontFacingTrianglesKHR = 0x20, CullOpaqueKHR = 0x40, CullNoOpaqueKHR = 0x80,
        SkipTrianglesKHR = 0x100, SkipAABBsKHR = 0x200, ForceOpacityMicromap2StateEXT = 0x400,
    }
    aliases {
        SkipBuiltinPrimitivesNV = SkipTrianglesKHR,
        ForceOpacityMicromap2StateKHR = ForceOpacityMicromap2StateEXT,
    }
}
untyped! {
    FragmentShadingRate {
        Vertical2Pixels = 0x1, Vertical4Pixels = 0x2, Horizontal2Pixels = 0x4,
        Horizontal4Pixels = 0x8,
    }
}
untyped! {
    RawAccessChainOperands {
        None = 0x0, RobustnessPerComponentNV = 0x1, RobustnessPerElementNV = 0x2,
    }
}
untyped! {
    SamplerAddressingMode { None, ClampToEdge, Clamp, Repeat, RepeatMirrored }
}
untyped! {
    SamplerFilterMode { Nearest, Linear }
}
untyped! {
    ImageChannelOrder {
        R, A, RG, RA, RGB, RGBA, BGRA, ARGB, Intensity, Luminance, Rx, RGx, RGBx, Depth,
        DepthStencil, sRGB, sRGBx, sRGBA, sBGRA, ABGR,
    }
}
untyped! {
    ImageChannelDataType {
        SnormInt8, SnormInt16, UnormInt8, UnormInt16, UnormShort565, UnormShort555, UnormInt101010,
        SignedInt8, SignedInt16, SignedInt32, UnsignedInt8, UnsignedInt16, UnsignedInt32, HalfFloat,
        Float, UnormInt24, UnormInt101010_2, UnormInt10X6EXT, UnsignedIntRaw10EXT,
        UnsignedIntRaw12EXT, UnormInt2_101010EXT, UnsignedInt10X6EXT, UnsignedInt12X4EXT,
        UnsignedInt14X2EXT, UnormInt12X4EXT, UnormInt14X2EXT,
    }
}
untyped! {
    FPDenormMode { Preserve, FlushToZero }
}
untyped! {
    QuantizationModes { TRN, TRN_ZERO, RND, RND_ZERO, RND_INF, RND_MIN_INF, RND_CONV, RND_CONV_ODD }
}
untyped! {
    FPOperationMode { IEEE, ALT }
}
untyped! {
    OverflowModes { WRAP, SAT, SAT_ZERO, SAT_SYM }
}
untyped! {
    LinkageType { Export, Import, LinkOnceODR, WeakAMD = 3 }
}
untyped! {
    AccessQualifier { ReadOnly, WriteOnly, ReadWrite }
}
untyped! {
    HostAccessQualifier { NoneINTEL, ReadINTEL, WriteINTEL, ReadWriteINTEL }
}
untyped! {
    FunctionParameterAttribute {
        Zext, Sext, ByVal, Sret, NoAlias, NoCapture, NoWrite, NoReadWrite, RuntimeAlignedALTERA,
    }
    aliases { RuntimeAlignedINTEL = RuntimeAlignedALTERA }
}
untyped! {
    KernelEnqueueFlags { NoWait, WaitKernel, WaitWorkGroup }
}
untyped! {
    RayQueryIntersection { RayQueryCandidateIntersectionKHR, RayQueryCommittedIntersectionKHR }
}
untyped! {
    RayQueryCommittedIntersectionType {
        RayQueryCommittedIntersectionNoneKHR, RayQueryCommittedIntersectionTriangleKHR,
        RayQueryCommittedIntersectionGeneratedKHR,
    }
}
untyped! {
    RayQueryCandidateIntersectionType {
        RayQueryCandidateIntersectionTriangleKHR, RayQueryCandidateIntersectionAABBKHR,
    }
}
untyped! {
    PackedVectorFormat { PackedVectorFormat4x8Bit }
    aliases { PackedVectorFormat4x8BitKHR = PackedVectorFormat4x8Bit }
}
untyped! {
    CooperativeMatrixOperands {
        NoneKHR = 0x0, MatrixASignedComponentsKHR = 0x1, MatrixBSignedComponentsKHR = 0x2,
        MatrixCSignedComponentsKHR = 0x4, MatrixResultSignedComponentsKHR = 0x8,
        SaturatingAccumulationKHR = 0x10,
    }
}
untyped! {
    CooperativeMatrixLayout {
        RowMajorKHR, ColumnMajorKHR, RowBlockedInterleavedARM, ColumnBlockedInterleavedARM,
    }
}
untyped! {
    CooperativeMatrixUse { MatrixAKHR, MatrixBKHR, MatrixAccumulatorKHR }
}
untyped! {
    CooperativeMatrixReduce { Row = 0x1, Column = 0x2, Block2x2 as "2x2" = 0x4 }
}
untyped! {
    TensorClampMode { Undefined, Constant, ClampToEdge, Repeat, RepeatMirrored }
}
untyped! {
    TensorAddressingOperands {
        None = 0x0, TensorView = 0x1, DecodeFunc = 0x2, DecodeVectorFunc = 0x4,
    }
}
untyped! {
    InitializationModeQualifier { InitOnDeviceReprogramALTERA, InitOnDeviceResetALTERA }
    aliases {
        InitOnDeviceReprogramINTEL = InitOnDeviceReprogramALTERA,
        InitOnDeviceResetINTEL = InitOnDeviceResetALTERA,
    }
}
untyped! {
    LoadCacheControl {
        UncachedINTEL, CachedINTEL, StreamingINTEL, InvalidateAfterReadINTEL, ConstCachedINTEL,
    }
}
untyped! {
    StoreCacheControl { UncachedINTEL, WriteThroughINTEL, WriteBackINTEL, StreamingINTEL }
}
untyped! {
    NamedMaximumNumberOfRegisters { AutoINTEL }
}
untyped! {
    MatrixMultiplyAccumulateOperands {
        None = 0x0, MatrixASignedComponentsINTEL = 0x1, MatrixBSignedComponentsINTEL = 0x2,
        MatrixCBFloat16INTEL = 0x4, MatrixResultBFloat16INTEL = 0x8, MatrixAPackedInt8INTEL = 0x10,
        MatrixBPackedInt8INTEL = 0x20, MatrixAPackedInt4INTEL = 0x40, MatrixBPackedInt4INTEL = 0x80,
        MatrixATF32INTEL = 0x100, MatrixBTF32INTEL = 0x200, MatrixAPackedFloat16INTEL = 0x400,
        MatrixBPackedFloat16INTEL = 0x800, MatrixAPackedBFloat16INTEL = 0x1000,
        MatrixBPackedBFloat16INTEL = 0x2000,
    }
}
untyped! {
    CooperativeVectorMatrixLayout {
        RowMajorNV, ColumnMajorNV, InferencingOptimalNV, TrainingOptimalNV,
    }
}
untyped! {
    ComponentType {
        Float16NV, Float32NV, Float64NV, SignedInt8NV, SignedInt16NV, SignedInt32NV, SignedInt64NV,
        UnsignedInt8NV, UnsignedInt16NV, UnsignedInt32NV, UnsignedInt64NV, SignedInt8PackedNV,
        UnsignedInt8PackedNV, FloatE4M3NV, FloatE5M2NV,
    }
}
untyped! {
    TensorOperands {
        NoneARM = 0x0, NontemporalARM = 0x1, OutOfBoundsValueARM = 0x2,
        MakeElementAvailableARM = 0x4, MakeElementVisibleARM = 0x8, NonPrivateElementARM = 0x10,
    }
}
untyped! {
    DebugInfoFlags {
        None = 0x0, FlagIsProtected = 0x1, FlagIsPrivate = 0x2, FlagIsPublic = 0x3,
        FlagIsLocal = 0x4, FlagIsDefinition = 0x8, FlagFwdDecl = 0x10, FlagArtificial = 0x20,
        FlagExplicit = 0x40, FlagPrototyped = 0x80, FlagObjectPointer = 0x100,
        FlagStaticMember = 0x200, FlagIndirectVariable = 0x400, FlagLValueReference = 0x800,
        FlagRValueReference = 0x1000, FlagIsOptimized = 0x2000, FlagIsEnumClass = 0x4000,
        FlagTypePassByValue = 0x8000, FlagTypePassByReference = 0x10000,
    }
}
untyped! {
    DebugBaseTypeAttributeEncoding {
        Unspecified = 0, Address = 1, Boolean = 2, Float = 3, Signed = 4, SignedChar = 5,
        Unsigned = 6, UnsignedChar = 7,
    }
}
untyped! {
    DebugCompositeType { Class = 0, Structure = 1, Union = 2 }
}
untyped! {
    DebugTypeQualifier { ConstType = 0, VolatileType = 1, RestrictType = 2, AtomicType = 3 }
}
untyped! {
    DebugOperation {
        Deref = 0, Plus = 1, Minus = 2, PlusUconst = 3, BitPiece = 4, Swap = 5, Xderef = 6,
        StackValue = 7, Constu = 8, Fragment = 9,
    }
}
untyped! {
    DebugImportedEntity { ImportedModule = 0, ImportedDeclaration = 1 }
}
// The first `DebugInfo` set numbers its encodings in another way than its successors.
untyped! {
    LegacyDebugEncoding {
        Unspecified = 0, Address = 1, Boolean = 2, Float = 4, Signed = 5, SignedChar = 6,
        Unsigned = 7, UnsignedChar = 8,
    }
}
