//! The builtin functions and their overloads.

names! {
    /// A builtin function, other than a constructor.
    BuiltinFunction {
        Abs = "abs",
        Acos = "acos",
        Acosh = "acosh",
        All = "all",
        Any = "any",
        ArrayLength = "arrayLength",
        Asin = "asin",
        Asinh = "asinh",
        Atan = "atan",
        Atan2 = "atan2",
        Atanh = "atanh",
        AtomicAdd = "atomicAdd",
        AtomicAnd = "atomicAnd",
        AtomicCompareExchangeWeak = "atomicCompareExchangeWeak",
        AtomicExchange = "atomicExchange",
        AtomicLoad = "atomicLoad",
        AtomicMax = "atomicMax",
        AtomicMin = "atomicMin",
        AtomicOr = "atomicOr",
        AtomicStore = "atomicStore",
        AtomicStoreMax = "atomicStoreMax",
        AtomicStoreMin = "atomicStoreMin",
        AtomicSub = "atomicSub",
        AtomicXor = "atomicXor",
        Bitcast = "bitcast",
        BufferArrayView = "bufferArrayView",
        BufferLength = "bufferLength",
        BufferView = "bufferView",
        Ceil = "ceil",
        Clamp = "clamp",
        Cos = "cos",
        Cosh = "cosh",
        CountLeadingZeros = "countLeadingZeros",
        CountOneBits = "countOneBits",
        CountTrailingZeros = "countTrailingZeros",
        Cross = "cross",
        Degrees = "degrees",
        Determinant = "determinant",
        Distance = "distance",
        Dot = "dot",
        Dot4I8Packed = "dot4I8Packed",
        Dot4U8Packed = "dot4U8Packed",
        Dpdx = "dpdx",
        DpdxCoarse = "dpdxCoarse",
        DpdxFine = "dpdxFine",
        Dpdy = "dpdy",
        DpdyCoarse = "dpdyCoarse",
        DpdyFine = "dpdyFine",
        Exp = "exp",
        Exp2 = "exp2",
        ExtractBits = "extractBits",
        FaceForward = "faceForward",
        FirstLeadingBit = "firstLeadingBit",
        FirstTrailingBit = "firstTrailingBit",
        Floor = "floor",
        Fma = "fma",
        Fract = "fract",
        Frexp = "frexp",
        Fwidth = "fwidth",
        FwidthCoarse = "fwidthCoarse",
        FwidthFine = "fwidthFine",
        InsertBits = "insertBits",
        InverseSqrt = "inverseSqrt",
        Ldexp = "ldexp",
        Length = "length",
        Log = "log",
        Log2 = "log2",
        Max = "max",
        Min = "min",
        Mix = "mix",
        Modf = "modf",
        Normalize = "normalize",
        Pack2x16float = "pack2x16float",
        Pack2x16snorm = "pack2x16snorm",
        Pack2x16unorm = "pack2x16unorm",
        Pack4x8snorm = "pack4x8snorm",
        Pack4x8unorm = "pack4x8unorm",
        Pack4xI8 = "pack4xI8",
        Pack4xI8Clamp = "pack4xI8Clamp",
        Pack4xU8 = "pack4xU8",
        Pack4xU8Clamp = "pack4xU8Clamp",
        Pow = "pow",
        QuadBroadcast = "quadBroadcast",
        QuadSwapDiagonal = "quadSwapDiagonal",
        QuadSwapX = "quadSwapX",
        QuadSwapY = "quadSwapY",
        QuantizeToF16 = "quantizeToF16",
        Radians = "radians",
        Reflect = "reflect",
        Refract = "refract",
        ReverseBits = "reverseBits",
        Round = "round",
        Saturate = "saturate",
        Select = "select",
        Sign = "sign",
        Sin = "sin",
        Sinh = "sinh",
        Smoothstep = "smoothstep",
        Sqrt = "sqrt",
        Step = "step",
        StorageBarrier = "storageBarrier",
        SubgroupAdd = "subgroupAdd",
        SubgroupAll = "subgroupAll",
        SubgroupAnd = "subgroupAnd",
        SubgroupAny = "subgroupAny",
        SubgroupBallot = "subgroupBallot",
        SubgroupBroadcast = "subgroupBroadcast",
        SubgroupBroadcastFirst = "subgroupBroadcastFirst",
        SubgroupElect = "subgroupElect",
        SubgroupExclusiveAdd = "subgroupExclusiveAdd",
        SubgroupExclusiveMul = "subgroupExclusiveMul",
        SubgroupInclusiveAdd = "subgroupInclusiveAdd",
        SubgroupInclusiveMul = "subgroupInclusiveMul",
        SubgroupMax = "subgroupMax",
        SubgroupMin = "subgroupMin",
        SubgroupMul = "subgroupMul",
        SubgroupOr = "subgroupOr",
        SubgroupShuffle = "subgroupShuffle",
        SubgroupShuffleDown = "subgroupShuffleDown",
        SubgroupShuffleUp = "subgroupShuffleUp",
        SubgroupShuffleXor = "subgroupShuffleXor",
        SubgroupXor = "subgroupXor",
        Tan = "tan",
        Tanh = "tanh",
        TextureBarrier = "textureBarrier",
        TextureDimensions = "textureDimensions",
        TextureGather = "textureGather",
        TextureGatherCompare = "textureGatherCompare",
        TextureLoad = "textureLoad",
        TextureNumLayers = "textureNumLayers",
        TextureNumLevels = "textureNumLevels",
        TextureNumSamples = "textureNumSamples",
        TextureSample = "textureSample",
        TextureSampleBaseClampToEdge = "textureSampleBaseClampToEdge",
        TextureSampleBias = "textureSampleBias",
        TextureSampleCompare = "textureSampleCompare",
        TextureSampleCompareLevel = "textureSampleCompareLevel",
        TextureSampleGrad = "textureSampleGrad",
        TextureSampleLevel = "textureSampleLevel",
        TextureStore = "textureStore",
        Transpose = "transpose",
        Trunc = "trunc",
        Unpack2x16float = "unpack2x16float",
        Unpack2x16snorm = "unpack2x16snorm",
        Unpack2x16unorm = "unpack2x16unorm",
        Unpack4x8snorm = "unpack4x8snorm",
        Unpack4x8unorm = "unpack4x8unorm",
        Unpack4xI8 = "unpack4xI8",
        Unpack4xU8 = "unpack4xU8",
        WorkgroupBarrier = "workgroupBarrier",
        WorkgroupUniformLoad = "workgroupUniformLoad",
    }
}

/// What a call needs of the control flow around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Uniformity {
    /// The whole workgroup must make the call together.
    Barrier,
    /// The rule `derivative_uniformity` applies.
    Derivative,
    /// The rule `subgroup_uniformity` applies.
    Subgroup,
}

impl BuiltinFunction {
    /// Whether it can stand in a constant expression.
    pub fn is_const(self) -> bool {
        todo!()
    }

    /// Whether a call of it cannot be a statement.
    pub fn must_use(self) -> bool {
        todo!()
    }

    /// Whether a shader of this stage may call it.
    pub fn is_allowed_in(self, _stage: crate::ShaderStage) -> bool {
        todo!()
    }

    /// The directive without which it cannot be called.
    pub fn needs(self) -> Option<crate::Enable> {
        todo!()
    }

    /// What a call needs of the control flow around it.
    pub fn uniformity(self) -> Option<Uniformity> {
        todo!()
    }
}
