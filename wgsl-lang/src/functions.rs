//! The builtin functions and their overloads.
//!
//! An entry of the table names some functions, gives their [`Class`], and lists their signatures.
//! In a signature, `for` gives the scalars that `T` can be, `in` gives the texture's dimensions,
//! and `where` gives a parameter its [`Rule`]. The first signature that fits a call is its own.

use crate::Access::{Read, ReadWrite, Write};
use crate::Dimension::{self, Cube, CubeArray, D1, D2, D2Array, D3};
use crate::Rule::{self, Below, ConstBelow, Layer, Offset};
use crate::Scalar::{self, AbstractFloat, AbstractInt, Bool, F16, F32, I32, U32};
use crate::{
    Access, Element, Enable, Parameter, Pattern, Pointee, ShaderStage, Shape, Signature,
    TextureClass,
};

/// Functions that have the same rules about where they can be called.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Const,
    /// It gives a value at run time, in any stage.
    Query,
    Derivative,
    /// It can write, so a vertex shader cannot call it and its result can be dropped.
    Effect,
    /// As `Effect`, on `atomic<vec2<u32>>`.
    WideAtomic,
    Barrier,
    Subgroup,
}

struct Entry {
    class: Class,
    signatures: &'static [Signature],
}

/// Gives its first argument, or the second if there is no first.
macro_rules! or {
    (, $default:expr) => {
        $default
    };
    ($given:expr, $default:expr) => {
        $given
    };
}

macro_rules! functions {
    ($($($variant:ident $text:literal),+ : $class:ident {$(
        $(<$template:ident>)? ($($name:ident: $pattern:ident $(where $rule:expr)?),*)
        $(-> $result:ident)? $(for $scalars:ident)? $(in $dimensions:ident)?;
    )+})*) => {
        names! {
            /// A builtin function, other than a constructor.
            BuiltinFunction { $($($variant = $text,)+)* }
        }

        impl BuiltinFunction {
            const fn entry(self) -> &'static Entry {
                match self {$(
                    $(Self::$variant)|+ => &const { Entry {
                        class: Class::$class,
                        signatures: &[$(Signature {
                            template: or!($(Some($template))?, None),
                            parameters: &[$(Parameter {
                                name: stringify!($name),
                                pattern: $pattern,
                                rule: or!($($rule)?, Rule::Free),
                            }),*],
                            result: or!($($result)?, Pattern::Nothing),
                            scalars: or!($($scalars)?, &[]),
                            dimensions: or!($($dimensions)?, &[]),
                        }),+],
                    }},
                )*}
            }
        }
    };
}

functions! {
    Acos "acos", Acosh "acosh", Asin "asin", Asinh "asinh", Atan "atan", Atanh "atanh",
    Ceil "ceil", Cos "cos", Cosh "cosh", Degrees "degrees", Exp "exp", Exp2 "exp2", Floor "floor",
    Fract "fract", InverseSqrt "inverseSqrt", Log "log", Log2 "log2", Radians "radians",
    Round "round", Saturate "saturate", Sin "sin", Sinh "sinh", Sqrt "sqrt", Tan "tan",
    Tanh "tanh", Trunc "trunc": Const { (e: TS) -> TS for FLOATS; }
    Atan2 "atan2": Const { (y: TS, x: TS) -> TS for FLOATS; }
    Pow "pow": Const { (base: TS, exponent: TS) -> TS for FLOATS; }
    Step "step": Const { (edge: TS, x: TS) -> TS for FLOATS; }
    Smoothstep "smoothstep": Const { (edge0: TS, edge1: TS, x: TS) -> TS for FLOATS; }
    Fma "fma": Const { (e1: TS, e2: TS, e3: TS) -> TS for FLOATS; }
    Mix "mix": Const {
        (e1: TS, e2: TS, e3: TS) -> TS for FLOATS;
        (e1: VEC_T, e2: VEC_T, e3: T) -> VEC_T for FLOATS;
    }
    Frexp "frexp": Const { (e: TS) -> FREXP for FLOATS; }
    Modf "modf": Const { (e: TS) -> MODF for FLOATS; }
    Ldexp "ldexp": Const { (e: TS, exponent: EXPONENTS) -> TS for FLOATS; }
    QuantizeToF16 "quantizeToF16": Const { (e: F32S) -> F32S; }

    Abs "abs": Const { (e: TS) -> TS for NUMBERS; }
    Sign "sign": Const { (e: TS) -> TS for SIGNED; }
    Max "max", Min "min": Const { (e1: TS, e2: TS) -> TS for NUMBERS; }
    Clamp "clamp": Const { (e: TS, low: TS, high: TS) -> TS for NUMBERS; }
    All "all", Any "any": Const { (e: BOOLS) -> BOOL; }
    Select "select": Const {
        (if_false: TS, if_true: TS, condition: BOOLS) -> TS for SCALARS;
        (if_false: VEC_T, if_true: VEC_T, condition: BOOL) -> VEC_T for SCALARS;
    }

    Length "length": Const { (e: TS) -> T for FLOATS; }
    Distance "distance": Const { (e1: TS, e2: TS) -> T for FLOATS; }
    Dot "dot": Const { (e1: VEC_T, e2: VEC_T) -> T for NUMBERS; }
    Cross "cross": Const { (e1: VEC3_T, e2: VEC3_T) -> VEC3_T for FLOATS; }
    Normalize "normalize": Const { (e: VEC_T) -> VEC_T for FLOATS; }
    FaceForward "faceForward": Const {
        (normal: VEC_T, incident: VEC_T, reference: VEC_T) -> VEC_T for FLOATS;
    }
    Reflect "reflect": Const { (incident: VEC_T, normal: VEC_T) -> VEC_T for FLOATS; }
    Refract "refract": Const { (incident: VEC_T, normal: VEC_T, ratio: T) -> VEC_T for FLOATS; }
    Determinant "determinant": Const { (e: SQUARE_T) -> T for FLOATS; }
    Transpose "transpose": Const { (e: MATRIX_T) -> TRANSPOSED_T for FLOATS; }

    CountLeadingZeros "countLeadingZeros", CountOneBits "countOneBits",
    CountTrailingZeros "countTrailingZeros", FirstLeadingBit "firstLeadingBit",
    FirstTrailingBit "firstTrailingBit", ReverseBits "reverseBits": Const {
        (e: TS) -> TS for INTEGERS;
    }
    ExtractBits "extractBits": Const { (e: TS, offset: UINT, count: UINT) -> TS for INTEGERS; }
    InsertBits "insertBits": Const {
        (e: TS, new_bits: TS, offset: UINT, count: UINT) -> TS for INTEGERS;
    }
    Bitcast "bitcast": Const {
        <U32S>(e: ABSTRACT_INTS) -> TEMPLATE;
        <TS>(e: ANY_WORDS) -> TEMPLATE for WORDS;
        <F16S>(e: F16S) -> TEMPLATE;
        <T>(e: VEC2H) -> TEMPLATE for WORDS;
        <VEC2_T>(e: VEC4H) -> TEMPLATE for WORDS;
        <VEC2H>(e: T) -> TEMPLATE for WORDS;
        <VEC4H>(e: VEC2_T) -> TEMPLATE for WORDS;
    }

    Dot4I8Packed "dot4I8Packed": Const { (e1: UINT, e2: UINT) -> INT; }
    Dot4U8Packed "dot4U8Packed": Const { (e1: UINT, e2: UINT) -> UINT; }
    Pack2x16float "pack2x16float", Pack2x16snorm "pack2x16snorm",
    Pack2x16unorm "pack2x16unorm": Const { (e: VEC2F) -> UINT; }
    Pack4x8snorm "pack4x8snorm", Pack4x8unorm "pack4x8unorm": Const { (e: VEC4F) -> UINT; }
    Pack4xI8 "pack4xI8", Pack4xI8Clamp "pack4xI8Clamp": Const { (e: VEC4I) -> UINT; }
    Pack4xU8 "pack4xU8", Pack4xU8Clamp "pack4xU8Clamp": Const { (e: VEC4U) -> UINT; }
    Unpack2x16float "unpack2x16float", Unpack2x16snorm "unpack2x16snorm",
    Unpack2x16unorm "unpack2x16unorm": Const { (e: UINT) -> VEC2F; }
    Unpack4x8snorm "unpack4x8snorm", Unpack4x8unorm "unpack4x8unorm": Const { (e: UINT) -> VEC4F; }
    Unpack4xI8 "unpack4xI8": Const { (e: UINT) -> VEC4I; }
    Unpack4xU8 "unpack4xU8": Const { (e: UINT) -> VEC4U; }

    Dpdx "dpdx", DpdxCoarse "dpdxCoarse", DpdxFine "dpdxFine",
    Dpdy "dpdy", DpdyCoarse "dpdyCoarse", DpdyFine "dpdyFine",
    Fwidth "fwidth", FwidthCoarse "fwidthCoarse", FwidthFine "fwidthFine": Derivative {
        (e: F32S) -> F32S;
    }

    ArrayLength "arrayLength": Query { (pointer: TO_RUNTIME_ARRAY) -> UINT; }
    BufferLength "bufferLength": Query { (pointer: TO_BUFFER) -> UINT; }
    BufferView "bufferView": Query { <ANY>(pointer: TO_BUFFER, offset: INDEX) -> VIEW; }
    BufferArrayView "bufferArrayView": Query {
        <ANY>(pointer: TO_BUFFER, offset: INDEX, size: INDEX) -> VIEW;
    }

    AtomicLoad "atomicLoad": Effect { (pointer: TO_ATOMIC) -> T for INTEGERS; }
    AtomicStore "atomicStore": Effect { (pointer: TO_ATOMIC, value: T) for INTEGERS; }
    AtomicAdd "atomicAdd", AtomicSub "atomicSub", AtomicMax "atomicMax", AtomicMin "atomicMin",
    AtomicAnd "atomicAnd", AtomicOr "atomicOr", AtomicXor "atomicXor",
    AtomicExchange "atomicExchange": Effect { (pointer: TO_ATOMIC, value: T) -> T for INTEGERS; }
    AtomicCompareExchangeWeak "atomicCompareExchangeWeak": Effect {
        (pointer: TO_ATOMIC, expected: T, value: T) -> COMPARE_EXCHANGE for INTEGERS;
    }
    AtomicStoreMax "atomicStoreMax", AtomicStoreMin "atomicStoreMin": WideAtomic {
        (pointer: TO_ATOMIC_PAIR, value: VEC2U);
    }

    StorageBarrier "storageBarrier", TextureBarrier "textureBarrier",
    WorkgroupBarrier "workgroupBarrier": Barrier { (); }
    WorkgroupUniformLoad "workgroupUniformLoad": Barrier {
        (pointer: TO_WORKGROUP_VALUE) -> STORED;
        (pointer: TO_WORKGROUP_ATOMIC) -> T for INTEGERS;
    }

    SubgroupElect "subgroupElect": Subgroup { () -> BOOL; }
    SubgroupAll "subgroupAll", SubgroupAny "subgroupAny": Subgroup { (e: BOOL) -> BOOL; }
    SubgroupBallot "subgroupBallot": Subgroup { (predicate: BOOL) -> VEC4U; }
    SubgroupAnd "subgroupAnd", SubgroupOr "subgroupOr", SubgroupXor "subgroupXor": Subgroup {
        (e: TS) -> TS for INTEGERS;
    }
    SubgroupAdd "subgroupAdd", SubgroupExclusiveAdd "subgroupExclusiveAdd",
    SubgroupInclusiveAdd "subgroupInclusiveAdd", SubgroupMul "subgroupMul",
    SubgroupExclusiveMul "subgroupExclusiveMul", SubgroupInclusiveMul "subgroupInclusiveMul",
    SubgroupMax "subgroupMax", SubgroupMin "subgroupMin",
    SubgroupBroadcastFirst "subgroupBroadcastFirst", QuadSwapDiagonal "quadSwapDiagonal",
    QuadSwapX "quadSwapX", QuadSwapY "quadSwapY": Subgroup { (e: TS) -> TS for CONCRETE; }
    SubgroupBroadcast "subgroupBroadcast": Subgroup {
        (e: TS, id: INDEX where ConstBelow(LANES)) -> TS for CONCRETE;
    }
    SubgroupShuffle "subgroupShuffle": Subgroup {
        (e: TS, id: INDEX where Below(LANES)) -> TS for CONCRETE;
    }
    SubgroupShuffleDown "subgroupShuffleDown", SubgroupShuffleUp "subgroupShuffleUp": Subgroup {
        (e: TS, delta: UINT where Below(LANES)) -> TS for CONCRETE;
    }
    SubgroupShuffleXor "subgroupShuffleXor": Subgroup {
        (e: TS, mask: UINT where Below(LANES)) -> TS for CONCRETE;
    }
    QuadBroadcast "quadBroadcast": Subgroup {
        (e: TS, id: INDEX where ConstBelow(4)) -> TS for CONCRETE;
    }

    TextureDimensions "textureDimensions": Query {
        (texture: SAMPLED) -> EXTENT for WORDS in EVERY;
        (texture: SAMPLED, level: INDEX) -> EXTENT for WORDS in EVERY;
        (texture: DEPTH) -> EXTENT in FACES;
        (texture: DEPTH, level: INDEX) -> EXTENT in FACES;
        (texture: STORAGE) -> EXTENT for WORDS in GRIDS;
        (texture: MULTISAMPLED) -> EXTENT for WORDS in FLAT;
        (texture: DEPTH_MULTISAMPLED) -> EXTENT in FLAT;
        (texture: EXTERNAL) -> EXTENT in FLAT;
    }
    TextureNumLayers "textureNumLayers": Query {
        (texture: SAMPLED) -> UINT for WORDS in ARRAYS;
        (texture: DEPTH) -> UINT in ARRAYS;
        (texture: STORAGE) -> UINT for WORDS in FLAT_ARRAY;
    }
    TextureNumLevels "textureNumLevels": Query {
        (texture: SAMPLED) -> UINT for WORDS in EVERY;
        (texture: DEPTH) -> UINT in FACES;
    }
    TextureNumSamples "textureNumSamples": Query {
        (texture: MULTISAMPLED) -> UINT for WORDS in FLAT;
        (texture: DEPTH_MULTISAMPLED) -> UINT in FLAT;
    }
    TextureLoad "textureLoad": Query {
        (texture: SAMPLED, coords: TEXEL, array_index: INDEX where Layer, level: INDEX)
            -> VEC4_T for WORDS in GRIDS;
        (texture: DEPTH, coords: TEXEL, array_index: INDEX where Layer, level: INDEX)
            -> FLOAT in PLANES;
        (texture: READABLE, coords: TEXEL, array_index: INDEX where Layer)
            -> VEC4_T for WORDS in GRIDS;
        (texture: MULTISAMPLED, coords: TEXEL, sample_index: INDEX) -> VEC4_T for WORDS in FLAT;
        (texture: DEPTH_MULTISAMPLED, coords: TEXEL, sample_index: INDEX) -> FLOAT in FLAT;
        (texture: EXTERNAL, coords: TEXEL) -> VEC4F in FLAT;
    }
    TextureStore "textureStore": Effect {
        (texture: WRITABLE, coords: TEXEL, array_index: INDEX where Layer, value: VEC4_T)
            for WORDS in GRIDS;
    }
    TextureSample "textureSample": Derivative {
        (texture: SAMPLED, sampler: SAMPLER, coords: POINT, array_index: INDEX where Layer,
            offset: SHIFT where Offset) -> VEC4F for ONLY_F32 in EVERY;
        (texture: DEPTH, sampler: SAMPLER, coords: POINT, array_index: INDEX where Layer,
            offset: SHIFT where Offset) -> FLOAT in FACES;
    }
    TextureSampleBias "textureSampleBias": Derivative {
        (texture: SAMPLED, sampler: SAMPLER, coords: POINT, array_index: INDEX where Layer,
            bias: FLOAT, offset: SHIFT where Offset) -> VEC4F for ONLY_F32 in ALL_BUT_1D;
    }
    TextureSampleGrad "textureSampleGrad": Query {
        (texture: SAMPLED, sampler: SAMPLER, coords: POINT, array_index: INDEX where Layer,
            ddx: POINT, ddy: POINT, offset: SHIFT where Offset) -> VEC4F for ONLY_F32 in ALL_BUT_1D;
    }
    TextureSampleLevel "textureSampleLevel": Query {
        (texture: SAMPLED, sampler: SAMPLER, coords: POINT, array_index: INDEX where Layer,
            level: FLOAT, offset: SHIFT where Offset) -> VEC4F for ONLY_F32 in EVERY;
        (texture: DEPTH, sampler: SAMPLER, coords: POINT, array_index: INDEX where Layer,
            level: INDEX, offset: SHIFT where Offset) -> FLOAT in FACES;
    }
    TextureSampleBaseClampToEdge "textureSampleBaseClampToEdge": Query {
        (texture: SAMPLED, sampler: SAMPLER, coords: POINT) -> VEC4F for ONLY_F32 in FLAT;
        (texture: EXTERNAL, sampler: SAMPLER, coords: POINT) -> VEC4F in FLAT;
    }
    TextureSampleCompare "textureSampleCompare": Derivative {
        (texture: DEPTH, sampler: COMPARISON, coords: POINT, array_index: INDEX where Layer,
            depth_ref: FLOAT, offset: SHIFT where Offset) -> FLOAT in FACES;
    }
    TextureSampleCompareLevel "textureSampleCompareLevel": Query {
        (texture: DEPTH, sampler: COMPARISON, coords: POINT, array_index: INDEX where Layer,
            depth_ref: FLOAT, offset: SHIFT where Offset) -> FLOAT in FACES;
    }
    TextureGather "textureGather": Query {
        (component: INDEX where ConstBelow(4), texture: SAMPLED, sampler: SAMPLER, coords: POINT,
            array_index: INDEX where Layer, offset: SHIFT where Offset) -> VEC4_T for WORDS in FACES;
        (texture: DEPTH, sampler: SAMPLER, coords: POINT, array_index: INDEX where Layer,
            offset: SHIFT where Offset) -> VEC4F in FACES;
    }
    TextureGatherCompare "textureGatherCompare": Query {
        (texture: DEPTH, sampler: COMPARISON, coords: POINT, array_index: INDEX where Layer,
            depth_ref: FLOAT, offset: SHIFT where Offset) -> VEC4F in FACES;
    }
}

/// The most invocations that a subgroup can have.
const LANES: u8 = 128;

const SCALARS: &[Scalar] = Scalar::ALL;
const NUMBERS: &[Scalar] = &[AbstractInt, AbstractFloat, I32, U32, F32, F16];
const SIGNED: &[Scalar] = &[AbstractInt, AbstractFloat, I32, F32, F16];
const FLOATS: &[Scalar] = &[AbstractFloat, F32, F16];
const CONCRETE: &[Scalar] = &[I32, U32, F32, F16];
const WORDS: &[Scalar] = &[I32, U32, F32];
const INTEGERS: &[Scalar] = &[I32, U32];
const ONLY_F32: &[Scalar] = &[F32];

const EVERY: &[Dimension] = Dimension::ALL;
const ALL_BUT_1D: &[Dimension] = &[D2, D2Array, D3, Cube, CubeArray];
const GRIDS: &[Dimension] = &[D1, D2, D2Array, D3];
const FACES: &[Dimension] = &[D2, D2Array, Cube, CubeArray];
const PLANES: &[Dimension] = &[D2, D2Array];
const ARRAYS: &[Dimension] = &[D2Array, CubeArray];
const FLAT: &[Dimension] = &[D2];
const FLAT_ARRAY: &[Dimension] = &[D2Array];

const fn fixed(scalar: Scalar, size: u8) -> Pattern {
    Pattern::Numeric(Shape::Fixed(size), Element::Is(scalar))
}

const BOOL: Pattern = fixed(Bool, 1);
const INT: Pattern = fixed(I32, 1);
const UINT: Pattern = fixed(U32, 1);
const FLOAT: Pattern = fixed(F32, 1);
const VEC2F: Pattern = fixed(F32, 2);
const VEC2H: Pattern = fixed(F16, 2);
const VEC2U: Pattern = fixed(U32, 2);
const VEC4F: Pattern = fixed(F32, 4);
const VEC4H: Pattern = fixed(F16, 4);
const VEC4I: Pattern = fixed(I32, 4);
const VEC4U: Pattern = fixed(U32, 4);
const INDEX: Pattern = Pattern::Numeric(Shape::Fixed(1), Element::OneOf(INTEGERS));

const T: Pattern = Pattern::Numeric(Shape::Fixed(1), Element::T);
const VEC2_T: Pattern = Pattern::Numeric(Shape::Fixed(2), Element::T);
const VEC3_T: Pattern = Pattern::Numeric(Shape::Fixed(3), Element::T);
const VEC4_T: Pattern = Pattern::Numeric(Shape::Fixed(4), Element::T);
const VEC_T: Pattern = Pattern::Numeric(Shape::Vector, Element::T);
const MATRIX_T: Pattern = Pattern::Numeric(Shape::Matrix, Element::T);
const SQUARE_T: Pattern = Pattern::Numeric(Shape::Square, Element::T);
const TRANSPOSED_T: Pattern = Pattern::Numeric(Shape::Transposed, Element::T);

/// A pattern with a plural name takes a scalar or a vector.
const fn plural(element: Element) -> Pattern {
    Pattern::Numeric(Shape::ScalarOrVector, element)
}

const TS: Pattern = plural(Element::T);
const BOOLS: Pattern = plural(Element::Is(Bool));
const ABSTRACT_INTS: Pattern = plural(Element::Is(AbstractInt));
const U32S: Pattern = plural(Element::Is(U32));
const F32S: Pattern = plural(Element::Is(F32));
const F16S: Pattern = plural(Element::Is(F16));
const ANY_WORDS: Pattern = plural(Element::OneOf(WORDS));
const EXPONENTS: Pattern = plural(Element::OneOf(&[AbstractInt, I32]));

const SAMPLED: Pattern = Pattern::Texture(TextureClass::Sampled);
const MULTISAMPLED: Pattern = Pattern::Texture(TextureClass::Multisampled);
const DEPTH: Pattern = Pattern::Texture(TextureClass::Depth);
const DEPTH_MULTISAMPLED: Pattern = Pattern::Texture(TextureClass::DepthMultisampled);
const EXTERNAL: Pattern = Pattern::Texture(TextureClass::External);
const STORAGE: Pattern = Pattern::Texture(TextureClass::Storage(Access::ALL));
const READABLE: Pattern = Pattern::Texture(TextureClass::Storage(&[Read, ReadWrite]));
const WRITABLE: Pattern = Pattern::Texture(TextureClass::Storage(&[Write, ReadWrite]));
const SAMPLER: Pattern = Pattern::Sampler;
const COMPARISON: Pattern = Pattern::ComparisonSampler;
const POINT: Pattern = Pattern::Numeric(Shape::Coordinates, Element::Is(F32));
const TEXEL: Pattern = Pattern::Numeric(Shape::Coordinates, Element::OneOf(INTEGERS));
const SHIFT: Pattern = Pattern::Numeric(Shape::Coordinates, Element::Is(I32));
const EXTENT: Pattern = Pattern::Numeric(Shape::Extent, Element::Is(U32));

const TO_ATOMIC: Pattern = Pattern::Pointer(Pointee::Atomic);
const TO_ATOMIC_PAIR: Pattern = Pattern::Pointer(Pointee::AtomicPair);
const TO_RUNTIME_ARRAY: Pattern = Pattern::Pointer(Pointee::RuntimeArray);
const TO_BUFFER: Pattern = Pattern::Pointer(Pointee::Buffer);
const TO_WORKGROUP_VALUE: Pattern = Pattern::Pointer(Pointee::WorkgroupValue);
const TO_WORKGROUP_ATOMIC: Pattern = Pattern::Pointer(Pointee::WorkgroupAtomic);

const ANY: Pattern = Pattern::Any;
const TEMPLATE: Pattern = Pattern::Template;
const VIEW: Pattern = Pattern::View;
const STORED: Pattern = Pattern::Stored;
const FREXP: Pattern = Pattern::Frexp;
const MODF: Pattern = Pattern::Modf;
const COMPARE_EXCHANGE: Pattern = Pattern::CompareExchange;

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
    /// Its overloads. There is at least one.
    #[inline]
    pub fn signatures(self) -> &'static [Signature] {
        self.entry().signatures
    }

    /// Whether it can stand in a constant expression.
    #[inline]
    pub fn is_const(self) -> bool {
        self.entry().class == Class::Const
    }

    /// Whether a call of it cannot be a statement.
    pub fn must_use(self) -> bool {
        self.entry().class != Class::Effect && self.signatures()[0].result != Pattern::Nothing
    }

    /// Whether a shader of this stage may call it.
    #[inline]
    pub fn is_allowed_in(self, stage: ShaderStage) -> bool {
        match self.entry().class {
            Class::Const | Class::Query => true,
            Class::Derivative => stage == ShaderStage::Fragment,
            Class::Barrier => stage == ShaderStage::Compute,
            Class::Effect | Class::WideAtomic | Class::Subgroup => stage != ShaderStage::Vertex,
        }
    }

    /// The directive without which it cannot be called.
    #[inline]
    pub fn needs(self) -> Option<Enable> {
        match self.entry().class {
            Class::Subgroup => Some(Enable::Subgroups),
            Class::WideAtomic => Some(Enable::AtomicVec2uMinMax),
            _ => None,
        }
    }

    /// What a call needs of the control flow around it.
    #[inline]
    pub fn uniformity(self) -> Option<Uniformity> {
        match self.entry().class {
            Class::Barrier => Some(Uniformity::Barrier),
            Class::Derivative => Some(Uniformity::Derivative),
            Class::Subgroup => Some(Uniformity::Subgroup),
            _ => None,
        }
    }
}
