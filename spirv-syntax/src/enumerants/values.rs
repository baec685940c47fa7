//! The value enumerations that have a type of their own.

enumeration! {
    /// The language that a module was compiled from.
    SourceLanguage(u32) from SourceLanguage {
        Unknown, ESSL, GLSL, OpenCL_C, OpenCL_CPP, HLSL, CPP_for_OpenCL, SYCL, HERO_C, NZSL, WGSL,
        Slang, Zig, Rust, Pred = 14, ApilaJai = 15,
    }
}

enumeration! {
    /// The pipeline stage of an entry point.
    ExecutionModel(u32) from ExecutionModel {
        Vertex, TessellationControl, TessellationEvaluation, Geometry, Fragment, GLCompute, Kernel,
        TaskNV, MeshNV, RayGenerationKHR, IntersectionKHR, AnyHitKHR, ClosestHitKHR, MissKHR,
        CallableKHR, TaskEXT, MeshEXT,
    }
    aliases {
        RayGenerationNV = RayGenerationKHR, IntersectionNV = IntersectionKHR, AnyHitNV = AnyHitKHR,
        ClosestHitNV = ClosestHitKHR, MissNV = MissKHR, CallableNV = CallableKHR,
    }
}

enumeration! {
    /// What pointers may be and do.
    AddressingModel(u32) from AddressingModel {
        Logical, Physical32, Physical64, PhysicalStorageBuffer64,
    }
    aliases { PhysicalStorageBuffer64EXT = PhysicalStorageBuffer64 }
}

enumeration! {
    /// The rules for ordering memory accesses.
    MemoryModel(u32) from MemoryModel { Simple, GLSL450, OpenCL, Vulkan }
    aliases { VulkanKHR = Vulkan }
}

enumeration! {
    /// A setting of an entry point.
    ExecutionMode(u32) from ExecutionMode {
        Invocations, SpacingEqual, SpacingFractionalEven, SpacingFractionalOdd, VertexOrderCw,
        VertexOrderCcw, PixelCenterInteger, OriginUpperLeft, OriginLowerLeft, EarlyFragmentTests,
        PointMode, Xfb, DepthReplacing, DepthGreater, DepthLess, DepthUnchanged, LocalSize,
        LocalSizeHint, InputPoints, InputLines, InputLinesAdjacency, Triangles,
        InputTrianglesAdjacency, Quads, Isolines, OutputVertices, OutputPoints, OutputLineStrip,
        OutputTriangleStrip, VecTypeHint, ContractionOff, Initializer, Finalizer, SubgroupSize,
        SubgroupsPerWorkgroup, SubgroupsPerWorkgroupId, LocalSizeId, LocalSizeHintId,
        NonCoherentColorAttachmentReadEXT, NonCoherentDepthAttachmentReadEXT,
        NonCoherentStencilAttachmentReadEXT, SubgroupUniformControlFlowKHR, PostDepthCoverage,
        DenormPreserve, DenormFlushToZero, SignedZeroInfNanPreserve, RoundingModeRTE,
        RoundingModeRTZ, NonCoherentTileAttachmentReadQCOM, TileShadingRateQCOM,
        SubgroupSizeHalfQCOM = 4507, SubgroupSizeFullQCOM = 4508, EarlyAndLateFragmentTestsAMD,
        StencilRefReplacingEXT, CoalescingAMDX, IsApiEntryAMDX, MaxNodeRecursionAMDX,
        StaticNumWorkgroupsAMDX, ShaderIndexAMDX, MaxNumWorkgroupsAMDX, StencilRefUnchangedFrontAMD,
        StencilRefGreaterFrontAMD, StencilRefLessFrontAMD, StencilRefUnchangedBackAMD,
        StencilRefGreaterBackAMD, StencilRefLessBackAMD, QuadDerivativesKHR, RequireFullQuadsKHR,
        SharesInputWithAMDX, ArithmeticPoisonKHR = 5157, OutputLinesEXT, OutputPrimitivesEXT,
        DerivativeGroupQuadsKHR, DerivativeGroupLinearKHR, OutputTrianglesEXT,
        PixelInterlockOrderedEXT, PixelInterlockUnorderedEXT, SampleInterlockOrderedEXT,
        SampleInterlockUnorderedEXT, ShadingRateInterlockOrderedEXT,
        ShadingRateInterlockUnorderedEXT, Shader64BitIndexingEXT, SharedLocalMemorySizeINTEL,
        RoundingModeRTPINTEL, RoundingModeRTNINTEL, FloatingPointModeALTINTEL,
        FloatingPointModeIEEEINTEL, MaxWorkgroupSizeINTEL, MaxWorkDimINTEL, NoGlobalOffsetINTEL,
        NumSIMDWorkitemsINTEL, SchedulerTargetFmaxMhzINTEL, MaximallyReconvergesKHR,
        FPFastMathDefault, OpacityMicromapIdKHR = 6031, StreamingInterfaceINTEL,
        RegisterMapInterfaceINTEL, NamedBarrierCountINTEL, MaximumRegistersINTEL,
        MaximumRegistersIdINTEL, NamedMaximumRegistersINTEL,
    }
    aliases {
        OutputLinesNV = OutputLinesEXT, OutputPrimitivesNV = OutputPrimitivesEXT,
        DerivativeGroupQuadsNV = DerivativeGroupQuadsKHR,
        DerivativeGroupLinearNV = DerivativeGroupLinearKHR, OutputTrianglesNV = OutputTrianglesEXT,
    }
}

enumeration! {
    /// Where the memory behind a pointer lives.
    StorageClass(u32) from StorageClass {
        UniformConstant, Input, Uniform, Output, Workgroup, CrossWorkgroup, Private, Function,
        Generic, PushConstant, AtomicCounter, Image, StorageBuffer, TileImageEXT,
        TileAttachmentQCOM, NodePayloadAMDX, CallableDataKHR, IncomingCallableDataKHR,
        RayPayloadKHR, HitAttributeKHR, IncomingRayPayloadKHR, ShaderRecordBufferKHR,
        PhysicalStorageBuffer, HitObjectAttributeNV, TaskPayloadWorkgroupEXT, HitObjectAttributeEXT,
        CodeSectionINTEL, DeviceOnlyALTERA, HostOnlyALTERA,
    }
    aliases {
        CallableDataNV = CallableDataKHR, IncomingCallableDataNV = IncomingCallableDataKHR,
        RayPayloadNV = RayPayloadKHR, HitAttributeNV = HitAttributeKHR,
        IncomingRayPayloadNV = IncomingRayPayloadKHR, ShaderRecordBufferNV = ShaderRecordBufferKHR,
        PhysicalStorageBufferEXT = PhysicalStorageBuffer, DeviceOnlyINTEL = DeviceOnlyALTERA,
        HostOnlyINTEL = HostOnlyALTERA,
    }
}

enumeration! {
    /// The dimensionality of an image. `1D`, `2D` and `3D` are spelled `Dim1D` and so on.
    Dim(u32) from Dim {
        Dim1D as "1D", Dim2D as "2D", Dim3D as "3D", Cube = spirv::Dim::DimCube,
        Rect = spirv::Dim::DimRect, Buffer = spirv::Dim::DimBuffer,
        SubpassData = spirv::Dim::DimSubpassData,
        TileImageDataEXT = spirv::Dim::DimTileImageDataEXT,
    }
}

enumeration! {
    /// The texel format of a storage image.
    ImageFormat(u32) from ImageFormat {
        Unknown, Rgba32f, Rgba16f, R32f, Rgba8, Rgba8Snorm, Rg32f, Rg16f, R11fG11fB10f, R16f,
        Rgba16, Rgb10A2, Rg16, Rg8, R16, R8, Rgba16Snorm, Rg16Snorm, Rg8Snorm, R16Snorm, R8Snorm,
        Rgba32i, Rgba16i, Rgba8i, R32i, Rg32i, Rg16i, Rg8i, R16i, R8i, Rgba32ui, Rgba16ui, Rgba8ui,
        R32ui, Rgb10a2ui, Rg32ui, Rg16ui, Rg8ui, R16ui, R8ui, R64ui, R64i,
    }
}

enumeration! {
    /// How a floating-point conversion rounds.
    FPRoundingMode(u32) from FPRoundingMode { RTE, RTZ, RTP, RTN }
}

enumeration! {
    /// A property attached to an id or a struct member.
    Decoration(u32) from Decoration {
        RelaxedPrecision, SpecId, Block, BufferBlock, RowMajor, ColMajor, ArrayStride, MatrixStride,
        GLSLShared, GLSLPacked, CPacked, BuiltIn, NoPerspective, Flat, Patch, Centroid, Sample,
        Invariant, Restrict, Aliased, Volatile, Constant, Coherent, NonWritable, NonReadable,
        Uniform, UniformId, SaturatedConversion, Stream, Location, Component, Index, Binding,
        DescriptorSet, Offset, XfbBuffer, XfbStride, FuncParamAttr, FPRoundingMode, FPFastMathMode,
        LinkageAttributes, NoContraction, InputAttachmentIndex, Alignment, MaxByteOffset,
        AlignmentId, MaxByteOffsetId, SaturatedToLargestFloat8NormalConversionEXT, NoSignedWrap,
        NoUnsignedWrap, WeightTextureQCOM, BlockMatchTextureQCOM, BlockMatchSamplerQCOM,
        ExplicitInterpAMD, NodeSharesPayloadLimitsWithAMDX, NodeMaxPayloadsAMDX,
        TrackFinishWritingAMDX, PayloadNodeNameAMDX, PayloadNodeBaseIndexAMDX,
        PayloadNodeSparseArrayAMDX, PayloadNodeArraySizeAMDX, PayloadDispatchIndirectAMDX,
        ArrayStrideIdEXT, OffsetIdEXT, UTFEncodedKHR = 5145, OverrideCoverageNV, PassthroughNV,
        ViewportRelativeNV, SecondaryViewportRelativeNV, PerPrimitiveEXT, PerViewNV, PerTaskNV,
        PerVertexKHR, NonUniform, RestrictPointer, AliasedPointer, MemberOffsetNV,
        HitObjectShaderRecordBufferNV, HitObjectShaderRecordBufferEXT, BankNV, BindlessSamplerNV,
        BindlessImageNV, BoundSamplerNV, BoundImageNV, CooperativeMatrixTransposeEXT = 5440,
        SIMTCallINTEL, ReferencedIndirectlyINTEL, ClobberINTEL, SideEffectsINTEL,
        VectorComputeVariableINTEL, FuncParamIOKindINTEL, VectorComputeFunctionINTEL,
        StackCallINTEL, GlobalVariableOffsetINTEL, CounterBuffer, UserSemantic, UserTypeGOOGLE,
        FunctionRoundingModeINTEL, FunctionDenormModeINTEL, RegisterALTERA, MemoryALTERA,
        NumbanksALTERA, BankwidthALTERA, MaxPrivateCopiesALTERA, SinglepumpALTERA, DoublepumpALTERA,
        MaxReplicatesALTERA, SimpleDualPortALTERA, MergeALTERA, BankBitsALTERA,
        ForcePow2DepthALTERA, StridesizeALTERA, WordsizeALTERA, TrueDualPortALTERA,
        BurstCoalesceALTERA, CacheSizeALTERA, DontStaticallyCoalesceALTERA, PrefetchALTERA,
        StallEnableALTERA, FuseLoopsInFunctionALTERA, MathOpDSPModeALTERA, AliasScopeINTEL,
        NoAliasINTEL, InitiationIntervalALTERA, MaxConcurrencyALTERA, PipelineEnableALTERA,
        BufferLocationALTERA, IOPipeStorageALTERA, FunctionFloatingPointModeINTEL,
        SingleElementVectorINTEL, VectorComputeCallableFunctionINTEL, MediaBlockIOINTEL,
        StallFreeALTERA, FPMaxErrorDecorationINTEL, LatencyControlLabelALTERA,
        LatencyControlConstraintALTERA, ConduitKernelArgumentALTERA,
        RegisterMapKernelArgumentALTERA, MMHostInterfaceAddressWidthALTERA,
        MMHostInterfaceDataWidthALTERA, MMHostInterfaceLatencyALTERA,
        MMHostInterfaceReadWriteModeALTERA, MMHostInterfaceMaxBurstALTERA,
        MMHostInterfaceWaitRequestALTERA, StableKernelArgumentALTERA, HostAccessINTEL,
        InitModeALTERA, ImplementInRegisterMapALTERA, ConditionalINTEL, CacheControlLoadINTEL,
        CacheControlStoreINTEL, IntrinsicSAMSUNG = 7040,
    }
    aliases {
        PerPrimitiveNV = PerPrimitiveEXT, PerVertexNV = PerVertexKHR, NonUniformEXT = NonUniform,
        RestrictPointerEXT = RestrictPointer, AliasedPointerEXT = AliasedPointer,
        HlslCounterBufferGOOGLE = CounterBuffer, HlslSemanticGOOGLE = UserSemantic,
        RegisterINTEL = RegisterALTERA, MemoryINTEL = MemoryALTERA, NumbanksINTEL = NumbanksALTERA,
        BankwidthINTEL = BankwidthALTERA, MaxPrivateCopiesINTEL = MaxPrivateCopiesALTERA,
        SinglepumpINTEL = SinglepumpALTERA, DoublepumpINTEL = DoublepumpALTERA,
        MaxReplicatesINTEL = MaxReplicatesALTERA, SimpleDualPortINTEL = SimpleDualPortALTERA,
        MergeINTEL = MergeALTERA, BankBitsINTEL = BankBitsALTERA,
        ForcePow2DepthINTEL = ForcePow2DepthALTERA, StridesizeINTEL = StridesizeALTERA,
        WordsizeINTEL = WordsizeALTERA, TrueDualPortINTEL = TrueDualPortALTERA,
        BurstCoalesceINTEL = BurstCoalesceALTERA, CacheSizeINTEL = CacheSizeALTERA,
        DontStaticallyCoalesceINTEL = DontStaticallyCoalesceALTERA, PrefetchINTEL = PrefetchALTERA,
        StallEnableINTEL = StallEnableALTERA, FuseLoopsInFunctionINTEL = FuseLoopsInFunctionALTERA,
        MathOpDSPModeINTEL = MathOpDSPModeALTERA,
        InitiationIntervalINTEL = InitiationIntervalALTERA,
        MaxConcurrencyINTEL = MaxConcurrencyALTERA, PipelineEnableINTEL = PipelineEnableALTERA,
        BufferLocationINTEL = BufferLocationALTERA, IOPipeStorageINTEL = IOPipeStorageALTERA,
        StallFreeINTEL = StallFreeALTERA, LatencyControlLabelINTEL = LatencyControlLabelALTERA,
        LatencyControlConstraintINTEL = LatencyControlConstraintALTERA,
        ConduitKernelArgumentINTEL = ConduitKernelArgumentALTERA,
        RegisterMapKernelArgumentINTEL = RegisterMapKernelArgumentALTERA,
        MMHostInterfaceAddressWidthINTEL = MMHostInterfaceAddressWidthALTERA,
        MMHostInterfaceDataWidthINTEL = MMHostInterfaceDataWidthALTERA,
        MMHostInterfaceLatencyINTEL = MMHostInterfaceLatencyALTERA,
        MMHostInterfaceReadWriteModeINTEL = MMHostInterfaceReadWriteModeALTERA,
        MMHostInterfaceMaxBurstINTEL = MMHostInterfaceMaxBurstALTERA,
        MMHostInterfaceWaitRequestINTEL = MMHostInterfaceWaitRequestALTERA,
        StableKernelArgumentINTEL = StableKernelArgumentALTERA, InitModeINTEL = InitModeALTERA,
        ImplementInRegisterMapINTEL = ImplementInRegisterMapALTERA,
    }
}

enumeration! {
    /// A variable that the pipeline supplies or consumes.
    BuiltIn(u32) from BuiltIn {
        Position, PointSize, ClipDistance, CullDistance, VertexId, InstanceId, PrimitiveId,
        InvocationId, Layer, ViewportIndex, TessLevelOuter, TessLevelInner, TessCoord,
        PatchVertices, FragCoord, PointCoord, FrontFacing, SampleId, SamplePosition, SampleMask,
        FragDepth, HelperInvocation, NumWorkgroups, WorkgroupSize, WorkgroupId, LocalInvocationId,
        GlobalInvocationId, LocalInvocationIndex, WorkDim, GlobalSize, EnqueuedWorkgroupSize,
        GlobalOffset, GlobalLinearId, SubgroupSize, SubgroupMaxSize, NumSubgroups,
        NumEnqueuedSubgroups, SubgroupId, SubgroupLocalInvocationId, VertexIndex, InstanceIndex,
        CoreIDARM, CoreCountARM, CoreMaxIDARM, WarpIDARM, WarpMaxIDARM, SubgroupEqMask,
        SubgroupGeMask, SubgroupGtMask, SubgroupLeMask, SubgroupLtMask, BaseVertex, BaseInstance,
        DrawIndex, PrimitiveShadingRateKHR, DeviceIndex, ViewIndex, ShadingRateKHR, TileOffsetQCOM,
        TileDimensionQCOM, TileApronSizeQCOM, BaryCoordNoPerspAMD, BaryCoordNoPerspCentroidAMD,
        BaryCoordNoPerspSampleAMD, BaryCoordSmoothAMD, BaryCoordSmoothCentroidAMD,
        BaryCoordSmoothSampleAMD, BaryCoordPullModelAMD, FragStencilRefEXT,
        RemainingRecursionLevelsAMDX, ShaderIndexAMDX, SamplerHeapEXT, ResourceHeapEXT,
        ViewportMaskNV, SecondaryPositionNV, SecondaryViewportMaskNV, PositionPerViewNV,
        ViewportMaskPerViewNV, FullyCoveredEXT, TaskCountNV, PrimitiveCountNV, PrimitiveIndicesNV,
        ClipDistancePerViewNV, CullDistancePerViewNV, LayerPerViewNV, MeshViewCountNV,
        MeshViewIndicesNV, BaryCoordKHR, BaryCoordNoPerspKHR, FragSizeEXT, FragInvocationCountEXT,
        PrimitivePointIndicesEXT, PrimitiveLineIndicesEXT, PrimitiveTriangleIndicesEXT,
        CullPrimitiveEXT, LaunchIdKHR, LaunchSizeKHR, WorldRayOriginKHR, WorldRayDirectionKHR,
        ObjectRayOriginKHR, ObjectRayDirectionKHR, RayTminKHR, RayTmaxKHR, InstanceCustomIndexKHR,
        ObjectToWorldKHR, WorldToObjectKHR, HitTNV, HitKindKHR, CurrentRayTimeNV,
        HitTriangleVertexPositionsKHR, HitMicroTriangleVertexPositionsNV,
        HitMicroTriangleVertexBarycentricsNV, IncomingRayFlagsKHR, RayGeometryIndexKHR,
        HitIsSphereNV, HitIsLSSNV, HitSpherePositionNV, WarpsPerSMNV, SMCountNV, WarpIDNV, SMIDNV,
        HitLSSPositionsNV, HitKindFrontFacingMicroTriangleNV, HitKindBackFacingMicroTriangleNV,
        HitSphereRadiusNV, HitLSSRadiiNV, ClusterIDNV, CullMaskKHR,
    }
    aliases {
        SubgroupEqMaskKHR = SubgroupEqMask, SubgroupGeMaskKHR = SubgroupGeMask,
        SubgroupGtMaskKHR = SubgroupGtMask, SubgroupLeMaskKHR = SubgroupLeMask,
        SubgroupLtMaskKHR = SubgroupLtMask, BaryCoordNV = BaryCoordKHR,
        BaryCoordNoPerspNV = BaryCoordNoPerspKHR, FragmentSizeNV = FragSizeEXT,
        InvocationsPerPixelNV = FragInvocationCountEXT, LaunchIdNV = LaunchIdKHR,
        LaunchSizeNV = LaunchSizeKHR, WorldRayOriginNV = WorldRayOriginKHR,
        WorldRayDirectionNV = WorldRayDirectionKHR, ObjectRayOriginNV = ObjectRayOriginKHR,
        ObjectRayDirectionNV = ObjectRayDirectionKHR, RayTminNV = RayTminKHR,
        RayTmaxNV = RayTmaxKHR, InstanceCustomIndexNV = InstanceCustomIndexKHR,
        ObjectToWorldNV = ObjectToWorldKHR, WorldToObjectNV = WorldToObjectKHR,
        HitKindNV = HitKindKHR, IncomingRayFlagsNV = IncomingRayFlagsKHR,
    }
}

enumeration! {
    /// The set of invocations that an operation concerns.
    Scope(u32) from Scope {
        CrossDevice, Device, Workgroup, Subgroup, Invocation, QueueFamily, ShaderCallKHR,
    }
    aliases { QueueFamilyKHR = QueueFamily }
}

enumeration! {
    /// How a group operation combines its inputs.
    GroupOperation(u32) from GroupOperation {
        Reduce, InclusiveScan, ExclusiveScan, ClusteredReduce, PartitionedReduceEXT,
        PartitionedInclusiveScanEXT, PartitionedExclusiveScanEXT,
    }
    aliases {
        PartitionedReduceNV = PartitionedReduceEXT,
        PartitionedInclusiveScanNV = PartitionedInclusiveScanEXT,
        PartitionedExclusiveScanNV = PartitionedExclusiveScanEXT,
    }
}

enumeration! {
    /// A feature that a module declares it uses.
    Capability(u32) from Capability {
        Matrix, Shader, Geometry, Tessellation, Addresses, Linkage, Kernel, Vector16, Float16Buffer,
        Float16, Float64, Int64, Int64Atomics, ImageBasic, ImageReadWrite, ImageMipmap, Pipes,
        Groups, DeviceEnqueue, LiteralSampler, AtomicStorage, Int16, TessellationPointSize,
        GeometryPointSize, ImageGatherExtended, StorageImageMultisample,
        UniformBufferArrayDynamicIndexing, SampledImageArrayDynamicIndexing,
        StorageBufferArrayDynamicIndexing, StorageImageArrayDynamicIndexing, ClipDistance,
        CullDistance, ImageCubeArray, SampleRateShading, ImageRect, SampledRect, GenericPointer,
        Int8, InputAttachment, SparseResidency, MinLod, Sampled1D, Image1D, SampledCubeArray,
        SampledBuffer, ImageBuffer, ImageMSArray, StorageImageExtendedFormats, ImageQuery,
        DerivativeControl, InterpolationFunction, TransformFeedback, GeometryStreams,
        StorageImageReadWithoutFormat, StorageImageWriteWithoutFormat, MultiViewport,
        SubgroupDispatch, NamedBarrier, PipeStorage, GroupNonUniform, GroupNonUniformVote,
        GroupNonUniformArithmetic, GroupNonUniformBallot, GroupNonUniformShuffle,
        GroupNonUniformShuffleRelative, GroupNonUniformClustered, GroupNonUniformQuad, ShaderLayer,
        ShaderViewportIndex, UniformDecoration, CoreBuiltinsARM, TileImageColorReadAccessEXT,
        TileImageDepthReadAccessEXT, TileImageStencilReadAccessEXT, TensorsARM,
        StorageTensorArrayDynamicIndexingARM, StorageTensorArrayNonUniformIndexingARM, GraphARM,
        CooperativeMatrixLayoutsARM, Float8EXT, Float8CooperativeMatrixEXT, Float6EXT = 4228,
        Float4EXT = 4229, Float8UnsignedE8M0EXT = 4230, MXInt8EXT = 4231, BitcastExtractEXT = 4232,
        FragmentShadingRateKHR, SubgroupBallotKHR, DrawParameters, WorkgroupMemoryExplicitLayoutKHR,
        WorkgroupMemoryExplicitLayout8BitAccessKHR, WorkgroupMemoryExplicitLayout16BitAccessKHR,
        SubgroupVoteKHR, StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess,
        StoragePushConstant16, StorageInputOutput16, DeviceGroup, MultiView,
        VariablePointersStorageBuffer, VariablePointers, AtomicStorageOps,
        SampleMaskPostDepthCoverage, StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess,
        StoragePushConstant8, DenormPreserve, DenormFlushToZero, SignedZeroInfNanPreserve,
        RoundingModeRTE, RoundingModeRTZ, RayQueryProvisionalKHR, RayQueryKHR, UntypedPointersKHR,
        RayTraversalPrimitiveCullingKHR, RayTracingKHR, TextureSampleWeightedQCOM,
        TextureBoxFilterQCOM, TextureBlockMatchQCOM, TileShadingQCOM,
        CooperativeMatrixConversionQCOM, TextureBlockMatch2QCOM, BFloat16MulAddQCOM = 4504,
        SubgroupSizeQCOM = 4506, MultipleWaitQueuesQCOM = 4539, ImageGatherLinearQCOM = 4543,
        ImageGatherExtendedModesQCOM = 4544, Float16ImageAMD, ImageGatherBiasLodAMD,
        FragmentMaskAMD, StencilExportEXT, ImageReadWriteLodAMD, Int64ImageEXT, ShaderClockKHR,
        ShaderEnqueueAMDX, QuadControlKHR, Int4TypeINTEL, Int4CooperativeMatrixINTEL,
        BFloat16TypeKHR, BFloat16DotProductKHR, BFloat16CooperativeMatrixKHR, AbortKHR = 5120,
        DescriptorHeapEXT, ConstantDataKHR = 5146, PoisonFreezeKHR = 5156, WeakLinkageAMD = 5181,
        SampleMaskOverrideCoverageNV, GeometryShaderPassthroughNV, ShaderViewportIndexLayerEXT,
        ShaderViewportMaskNV, ShaderStereoViewNV, PerViewAttributesNV, FragmentFullyCoveredEXT,
        MeshShadingNV, ImageFootprintNV, MeshShadingEXT, FragmentBarycentricKHR,
        ComputeDerivativeGroupQuadsKHR, FragmentDensityEXT, GroupNonUniformPartitionedEXT,
        ShaderNonUniform, RuntimeDescriptorArray, InputAttachmentArrayDynamicIndexing,
        UniformTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayDynamicIndexing,
        UniformBufferArrayNonUniformIndexing, SampledImageArrayNonUniformIndexing,
        StorageBufferArrayNonUniformIndexing, StorageImageArrayNonUniformIndexing,
        InputAttachmentArrayNonUniformIndexing, UniformTexelBufferArrayNonUniformIndexing,
        StorageTexelBufferArrayNonUniformIndexing, RayTracingPositionFetchKHR, RayTracingNV,
        RayTracingMotionBlurNV, VulkanMemoryModel, VulkanMemoryModelDeviceScope,
        PhysicalStorageBufferAddresses, ComputeDerivativeGroupLinearKHR, RayTracingProvisionalKHR,
        CooperativeMatrixNV, FragmentShaderSampleInterlockEXT,
        FragmentShaderShadingRateInterlockEXT, ShaderSMBuiltinsNV, FragmentShaderPixelInterlockEXT,
        DemoteToHelperInvocation, DisplacementMicromapNV, RayTracingOpacityMicromapEXT,
        ShaderInvocationReorderNV, ShaderInvocationReorderEXT, BindlessTextureNV,
        RayQueryPositionFetchKHR, CooperativeVectorNV, AtomicFloat16VectorNV,
        RayTracingDisplacementMicromapNV, RawAccessChainsNV, RayTracingSpheresGeometryNV,
        RayTracingLinearSweptSpheresGeometryNV, PushConstantBanksNV, LongVectorEXT,
        Shader64BitIndexingEXT, CooperativeMatrixConversionsEXT = 5429,
        CooperativeMatrixReductionsNV, CooperativeMatrixConversionsNV,
        CooperativeMatrixPerElementOperationsNV, CooperativeMatrixTensorAddressingNV,
        CooperativeMatrixBlockLoadsNV, CooperativeVectorTrainingNV,
        RayTracingClusterAccelerationStructureNV, CooperativeMatrixGetCoordinateEXT = 5438,
        TensorAddressingNV, CooperativeMatrixDecodeVectorNV = 5447, SubgroupShuffleINTEL,
        SubgroupBufferBlockIOINTEL, SubgroupImageBlockIOINTEL, SubgroupImageMediaBlockIOINTEL,
        RoundToInfinityINTEL, FloatingPointModeINTEL, IntegerFunctions2INTEL, FunctionPointersINTEL,
        IndirectReferencesINTEL, AsmINTEL, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT,
        AtomicFloat16MinMaxEXT, VectorComputeINTEL, VectorAnyINTEL, ExpectAssumeKHR,
        SubgroupAvcMotionEstimationINTEL, SubgroupAvcMotionEstimationIntraINTEL,
        SubgroupAvcMotionEstimationChromaINTEL, VariableLengthArrayINTEL, FunctionFloatControlINTEL,
        FPGAMemoryAttributesALTERA, FPFastMathModeINTEL, ArbitraryPrecisionIntegersALTERA,
        ArbitraryPrecisionFloatingPointALTERA, UnstructuredLoopControlsINTEL,
        FPGALoopControlsALTERA, KernelAttributesINTEL, FPGAKernelAttributesINTEL,
        FPGAMemoryAccessesALTERA, FPGAClusterAttributesALTERA, LoopFuseALTERA, FPGADSPControlALTERA,
        MemoryAccessAliasingINTEL, FPGAInvocationPipeliningAttributesALTERA,
        FPGABufferLocationALTERA, ArbitraryPrecisionFixedPointALTERA, USMStorageClassesALTERA,
        RuntimeAlignedAttributeALTERA, IOPipesALTERA, BlockingPipesALTERA, FPGARegALTERA,
        DotProductInputAll, DotProductInput4x8Bit, DotProductInput4x8BitPacked, DotProduct,
        RayCullMaskKHR, CooperativeMatrixKHR, ReplicatedCompositesEXT, BitInstructions,
        GroupNonUniformRotateKHR, FloatControls2, FMAKHR,
        RayTracingOpacityMicromapExecutionModeKHR = 6032, AtomicFloat32AddEXT, AtomicFloat64AddEXT,
        LongCompositesINTEL, OptNoneEXT, AtomicFloat16AddEXT, DebugInfoModuleINTEL,
        BFloat16ConversionINTEL, SplitBarrierINTEL, ArithmeticFenceEXT,
        FPGAClusterAttributesV2ALTERA, FPGAKernelAttributesv2INTEL, TaskSequenceALTERA,
        FPMaxErrorINTEL, FPGALatencyControlALTERA, FPGAArgumentInterfacesALTERA,
        GlobalVariableHostAccessINTEL, GlobalVariableFPGADecorationsALTERA,
        SubgroupBufferPrefetchINTEL, Subgroup2DBlockIOINTEL, Subgroup2DBlockTransformINTEL,
        Subgroup2DBlockTransposeINTEL, SubgroupMatrixMultiplyAccumulateINTEL,
        TernaryBitwiseFunctionINTEL, UntypedVariableLengthArrayINTEL, SpecConditionalINTEL,
        FunctionVariantsINTEL, PredicatedIOINTEL = 6257, RoundedDivideSqrtINTEL = 6265,
        GroupUniformArithmeticKHR, TensorFloat32RoundingINTEL, MaskedGatherScatterINTEL,
        CacheControlsINTEL, RegisterLimitsINTEL, BindlessImagesINTEL,
        DotProductFloat16AccFloat32VALVE = 6912, DotProductFloat16AccFloat16VALVE = 6913,
        DotProductBFloat16AccVALVE = 6914, DotProductFloat8AccFloat32VALVE = 6915,
        IntrinsicSAMSUNG = 7041,
    }
    aliases {
        StorageUniformBufferBlock16 = StorageBuffer16BitAccess,
        StorageUniform16 = UniformAndStorageBuffer16BitAccess,
        ShaderViewportIndexLayerNV = ShaderViewportIndexLayerEXT,
        FragmentBarycentricNV = FragmentBarycentricKHR,
        ComputeDerivativeGroupQuadsNV = ComputeDerivativeGroupQuadsKHR,
        ShadingRateNV = FragmentDensityEXT,
        GroupNonUniformPartitionedNV = GroupNonUniformPartitionedEXT,
        ShaderNonUniformEXT = ShaderNonUniform, RuntimeDescriptorArrayEXT = RuntimeDescriptorArray,
        InputAttachmentArrayDynamicIndexingEXT = InputAttachmentArrayDynamicIndexing,
        UniformTexelBufferArrayDynamicIndexingEXT = UniformTexelBufferArrayDynamicIndexing,
        StorageTexelBufferArrayDynamicIndexingEXT = StorageTexelBufferArrayDynamicIndexing,
        UniformBufferArrayNonUniformIndexingEXT = UniformBufferArrayNonUniformIndexing,
        SampledImageArrayNonUniformIndexingEXT = SampledImageArrayNonUniformIndexing,
        StorageBufferArrayNonUniformIndexingEXT = StorageBufferArrayNonUniformIndexing,
        StorageImageArrayNonUniformIndexingEXT = StorageImageArrayNonUniformIndexing,
        InputAttachmentArrayNonUniformIndexingEXT = InputAttachmentArrayNonUniformIndexing,
        UniformTexelBufferArrayNonUniformIndexingEXT = UniformTexelBufferArrayNonUniformIndexing,
        StorageTexelBufferArrayNonUniformIndexingEXT = StorageTexelBufferArrayNonUniformIndexing,
        VulkanMemoryModelKHR = VulkanMemoryModel,
        VulkanMemoryModelDeviceScopeKHR = VulkanMemoryModelDeviceScope,
        PhysicalStorageBufferAddressesEXT = PhysicalStorageBufferAddresses,
        ComputeDerivativeGroupLinearNV = ComputeDerivativeGroupLinearKHR,
        DemoteToHelperInvocationEXT = DemoteToHelperInvocation,
        RayTracingOpacityMicromapKHR = RayTracingOpacityMicromapEXT,
        CooperativeMatrixReductionsEXT = CooperativeMatrixReductionsNV,
        CooperativeMatrixPerElementOperationsEXT = CooperativeMatrixPerElementOperationsNV,
        FPGAMemoryAttributesINTEL = FPGAMemoryAttributesALTERA,
        ArbitraryPrecisionIntegersINTEL = ArbitraryPrecisionIntegersALTERA,
        ArbitraryPrecisionFloatingPointINTEL = ArbitraryPrecisionFloatingPointALTERA,
        FPGALoopControlsINTEL = FPGALoopControlsALTERA,
        FPGAMemoryAccessesINTEL = FPGAMemoryAccessesALTERA,
        FPGAClusterAttributesINTEL = FPGAClusterAttributesALTERA, LoopFuseINTEL = LoopFuseALTERA,
        FPGADSPControlINTEL = FPGADSPControlALTERA,
        FPGAInvocationPipeliningAttributesINTEL = FPGAInvocationPipeliningAttributesALTERA,
        FPGABufferLocationINTEL = FPGABufferLocationALTERA,
        ArbitraryPrecisionFixedPointINTEL = ArbitraryPrecisionFixedPointALTERA,
        USMStorageClassesINTEL = USMStorageClassesALTERA,
        RuntimeAlignedAttributeINTEL = RuntimeAlignedAttributeALTERA, IOPipesINTEL = IOPipesALTERA,
        BlockingPipesINTEL = BlockingPipesALTERA, FPGARegINTEL = FPGARegALTERA,
        DotProductInputAllKHR = DotProductInputAll,
        DotProductInput4x8BitKHR = DotProductInput4x8Bit,
        DotProductInput4x8BitPackedKHR = DotProductInput4x8BitPacked, DotProductKHR = DotProduct,
        OptNoneINTEL = OptNoneEXT, SplitBarrierEXT = SplitBarrierINTEL,
        FPGAClusterAttributesV2INTEL = FPGAClusterAttributesV2ALTERA,
        TaskSequenceINTEL = TaskSequenceALTERA, FPGALatencyControlINTEL = FPGALatencyControlALTERA,
        FPGAArgumentInterfacesINTEL = FPGAArgumentInterfacesALTERA,
        GlobalVariableFPGADecorationsINTEL = GlobalVariableFPGADecorationsALTERA,
    }
}

enumeration! {
    /// The encoding of a floating-point type that is not IEEE 754.
    FPEncoding(u32) from FPEncoding {
        BFloat16KHR, Float8E4M3EXT, Float8E5M2EXT, Float6E2M3EXT = 4223, Float6E3M2EXT = 4224,
        Float4E2M1EXT = 4225, Float8UnsignedE8M0EXT = 4226, MXInt8EXT = 4227,
    }
}
