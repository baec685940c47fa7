//! The bit masks that have a type of their own.

mask! {
    /// The optional operands that follow an image instruction.
    ImageOperands {
        None = 0x0, Bias = 0x1, Lod = 0x2, Grad = 0x4, ConstOffset = 0x8, Offset = 0x10,
        ConstOffsets = 0x20, Sample = 0x40, MinLod = 0x80, MakeTexelAvailable = 0x100,
        MakeTexelVisible = 0x200, NonPrivateTexel = 0x400, VolatileTexel = 0x800,
        SignExtend = 0x1000, ZeroExtend = 0x2000, Nontemporal = 0x4000, Offsets = 0x10000,
    }
    aliases {
        MakeTexelAvailableKHR = MakeTexelAvailable, MakeTexelVisibleKHR = MakeTexelVisible,
        NonPrivateTexelKHR = NonPrivateTexel, VolatileTexelKHR = VolatileTexel,
    }
}

mask! {
    /// The liberties that a floating-point operation may take.
    FPFastMathMode {
        None = 0x0, NotNaN = 0x1, NotInf = 0x2, NSZ = 0x4, AllowRecip = 0x8, Fast = 0x10,
        AllowContract = 0x10000, AllowReassoc = 0x20000, AllowTransform = 0x40000,
    }
    aliases { AllowContractFastINTEL = AllowContract, AllowReassocINTEL = AllowReassoc }
}

mask! {
    /// Hints about a selection.
    SelectionControl { None = 0x0, Flatten = 0x1, DontFlatten = 0x2 }
}

mask! {
    /// Hints about a loop.
    LoopControl {
        None = 0x0, Unroll = 0x1, DontUnroll = 0x2, DependencyInfinite = 0x4,
        DependencyLength = 0x8, MinIterations = 0x10, MaxIterations = 0x20,
        IterationMultiple = 0x40, PeelCount = 0x80, PartialCount = 0x100,
        InitiationIntervalALTERA = 0x10000, MaxConcurrencyALTERA = 0x20000,
        DependencyArrayALTERA = 0x40000, PipelineEnableALTERA = 0x80000,
        LoopCoalesceALTERA = 0x100000, MaxInterleavingALTERA = 0x200000,
        SpeculatedIterationsALTERA = 0x400000, NoFusionALTERA = 0x800000,
        LoopCountALTERA = 0x1000000, MaxReinvocationDelayALTERA = 0x2000000,
        MultipleWaitQueuesQCOM = 0x10000000,
    }
    aliases {
        InitiationIntervalINTEL = InitiationIntervalALTERA,
        MaxConcurrencyINTEL = MaxConcurrencyALTERA, DependencyArrayINTEL = DependencyArrayALTERA,
        PipelineEnableINTEL = PipelineEnableALTERA, LoopCoalesceINTEL = LoopCoalesceALTERA,
        MaxInterleavingINTEL = MaxInterleavingALTERA,
        SpeculatedIterationsINTEL = SpeculatedIterationsALTERA, NoFusionINTEL = NoFusionALTERA,
        LoopCountINTEL = LoopCountALTERA, MaxReinvocationDelayINTEL = MaxReinvocationDelayALTERA,
    }
}

mask! {
    /// Hints about a function.
    FunctionControl {
        None = 0x0, Inline = 0x1, DontInline = 0x2, Pure = 0x4, Const = 0x8, OptNoneEXT = 0x10000,
    }
    aliases { OptNoneINTEL = OptNoneEXT }
}

mask! {
    /// The ordering and the memory that a barrier or an atomic operation concerns.
    MemorySemantics {
        Relaxed = 0x0, Acquire = 0x2, Release = 0x4, AcquireRelease = 0x8,
        SequentiallyConsistent = 0x10, UniformMemory = 0x40, SubgroupMemory = 0x80,
        WorkgroupMemory = 0x100, CrossWorkgroupMemory = 0x200, AtomicCounterMemory = 0x400,
        ImageMemory = 0x800, OutputMemory = 0x1000, MakeAvailable = 0x2000, MakeVisible = 0x4000,
        Volatile = 0x8000,
    }
    aliases {
        None = Relaxed, OutputMemoryKHR = OutputMemory, MakeAvailableKHR = MakeAvailable,
        MakeVisibleKHR = MakeVisible,
    }
}

mask! {
    /// How a load, store or copy accesses memory.
    MemoryAccess {
        None = 0x0, Volatile = 0x1, Aligned = 0x2, Nontemporal = 0x4, MakePointerAvailable = 0x8,
        MakePointerVisible = 0x10, NonPrivatePointer = 0x20, AliasScopeINTELMask = 0x10000,
        NoAliasINTELMask = 0x20000,
    }
    aliases {
        MakePointerAvailableKHR = MakePointerAvailable, MakePointerVisibleKHR = MakePointerVisible,
        NonPrivatePointerKHR = NonPrivatePointer,
    }
}
