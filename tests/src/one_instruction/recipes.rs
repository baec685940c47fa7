//! The types that each instruction is likely to be valid with. These are only hints: a wrong one
//! makes valid instructions rare, and the sweep says which opcodes never validate.

use ir_core::conventions::{Family, ImageAction, ImageOp};
use ir_core::{BuiltinFn, ImageOperands, Opcode, Scalar, ScalarKind};

/// A result or an operand, in terms of the case's [theme](super::types::Theme).
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// The theme's number, which may be a scalar or a vector.
    Number,
    Component,
    Vector,
    /// A square matrix of such vectors.
    Matrix,
    /// As many components as the number has, of another scalar.
    Like(Scalar),
    /// The number in another width.
    Resized,
    Exactly(Scalar, u16),
    Pair(&'static Role, &'static Role),
    /// The theme's type of any kind.
    Whole,
    /// Another struct or array with the same parts.
    Twin,
    /// The part of the whole at the theme's index.
    Part,
    /// That index, as a constant.
    Index,
    /// An operand for each part of the whole.
    Parts,
    /// A struct that ends in a runtime array.
    Buffer,
    Pointer(&'static Role),
    PointerIn(ir_core::StorageClass, &'static Role),
    Untyped,
    /// A type, and not a value of it.
    TypeOf(&'static Role),
    Function,
    /// A scope or memory semantics.
    Control,
    Image,
    SampledImage,
    /// So many components more than the image has axes and layers.
    Coordinate(Scalar, u16),
    /// A component for each of its axes.
    Axes(Scalar),
    ImageSize,
    ConstantOffset,
    FourOffsets,
    Texel(u16),
    Cooperative,
    /// A type that has no operands, or only one that is a small number.
    Of(Opcode),
    Void,
}

use Role::*;

const BOOL: Role = Exactly(Scalar::BOOL, 1);
const WORD: Role = Exactly(Scalar::U32, 1);
const FLOAT: Role = Exactly(Scalar::F32, 1);
const POINT: Role = Exactly(Scalar::F32, 3);
const BALLOT: Role = Exactly(Scalar::U32, 4);
const DOUBLE: Role = Exactly(
    Scalar {
        width: 64,
        ..Scalar::F32
    },
    1,
);
const ADDRESS: Role = Exactly(
    Scalar {
        width: 64,
        ..Scalar::U32
    },
    1,
);
const QUERY: Role = Pointer(&Of(Opcode::TypeRayQueryKHR));
const SCENE: Role = Of(Opcode::TypeAccelerationStructureKHR);
const SAMPLER: Role = Of(Opcode::TypeSampler);
const LAYOUT: Role = Of(Opcode::TypeTensorLayoutNV);
const VIEW: Role = Of(Opcode::TypeTensorViewNV);
const TENSOR: Role = Of(Opcode::TypeTensorARM);
const INPUT: Role = PointerIn(ir_core::StorageClass::Input, &Number);
const TEXEL_POINTER: Role = PointerIn(ir_core::StorageClass::Image, &Texel(1));
const IMAGE_POINTER: Role = PointerIn(ir_core::StorageClass::UniformConstant, &Image);

#[derive(Clone)]
pub(super) struct Recipe {
    /// That of the theme's number, if the instruction needs one.
    pub(super) kind: Option<ScalarKind>,
    pub(super) result: Role,
    /// The roles of the ids. The last one serves for any that follow.
    pub(super) ids: Vec<Role>,
}

macro_rules! any_of {
    ($($name:ident)*) => { $(Opcode::$name)|* };
}

/// The kind that an opcode's name suggests, such as a float for `GroupNonUniformFAdd`.
fn kind_in_name(opcode: Opcode) -> Option<ScalarKind> {
    let name = opcode.name()?;
    let prefixes = ["GroupNonUniform", "Group", "Atomic"];
    let name = prefixes
        .iter()
        .find_map(|it| name.strip_prefix(it))
        .unwrap_or(name);
    let starts = |all: &[&str]| all.iter().any(|it| name.starts_with(it));
    Some(match name.as_bytes() {
        _ if starts(&["Logical"]) => ScalarKind::Bool,
        _ if starts(&["Bit", "Shift", "Not", "And", "Or", "Xor", "Compare"])
            && name != "Ordered" =>
        {
            ScalarKind::Uint
        }
        [b'U' | b'I', b'A'..=b'Z', ..] => ScalarKind::Uint,
        [b'S', b'A'..=b'Z', ..] => ScalarKind::Sint,
        [b'F', b'A'..=b'Z', ..] => ScalarKind::Float,
        _ => return None,
    })
}

pub(super) fn of_opcode(opcode: Opcode) -> Recipe {
    use ScalarKind::{Bool, Float, Uint};
    if let Some(op) = ImageOp::of(opcode) {
        return of_image_operation(opcode, op);
    }
    let name = opcode.name().unwrap_or_default();
    let family = Family::of(opcode);
    let kind = match (opcode, family) {
        (any_of!(ExpectKHR CooperativeMatrixLengthKHR ConvertUToF ConvertSToF), _) => Some(Uint),
        (any_of!(Any All), _) => Some(Bool),
        (_, Family::LinearAlgebra | Family::Derivative)
        | (
            any_of!(
                ConvertFToU ConvertFToS QuantizeToF16 VectorTimesScalar FmaKHR IsNan IsInf IsFinite
                IsNormal SignBitSet LessOrGreater Ordered Unordered
            ),
            _,
        ) => Some(Float),
        _ => kind_in_name(opcode),
    };
    let (result, ids): (_, &[_]) = match opcode {
        any_of!(ConvertFToU ConvertFToS BitCount) => (Like(Scalar::U32), &[Number]),
        any_of!(ConvertUToF ConvertSToF Bitcast) => (Like(Scalar::F32), &[Number]),
        any_of!(UConvert SConvert FConvert) => (Resized, &[Number]),
        Opcode::ConvertPtrToU => (ADDRESS, &[Pointer(&Whole)]),
        Opcode::ConvertUToPtr => (Pointer(&Whole), &[ADDRESS]),
        Opcode::BitFieldInsert => (Number, &[Number, Number, WORD]),
        any_of!(BitFieldSExtract BitFieldUExtract) => (Number, &[Number, WORD]),
        Opcode::VectorTimesScalar => (Vector, &[Vector, Component]),
        Opcode::MatrixTimesScalar => (Matrix, &[Matrix, Component]),
        Opcode::VectorTimesMatrix => (Vector, &[Vector, Matrix]),
        Opcode::MatrixTimesVector => (Vector, &[Matrix, Vector]),
        any_of!(MatrixTimesMatrix Transpose) => (Matrix, &[Matrix]),
        Opcode::OuterProduct => (Matrix, &[Vector]),
        any_of!(Dot Any All) => (Component, &[Vector]),
        Opcode::Select => (Whole, &[BOOL, Whole]),
        any_of!(IsFinite IsNormal SignBitSet LessOrGreater Ordered Unordered) => {
            (Like(Scalar::BOOL), &[Number])
        }
        Opcode::VectorExtractDynamic => (Component, &[Vector, WORD]),
        Opcode::VectorInsertDynamic => (Vector, &[Vector, Component, WORD]),
        Opcode::VectorShuffle => (Vector, &[Vector]),
        any_of!(CompositeConstruct ConstantComposite SpecConstantComposite) => (Whole, &[Parts]),
        any_of!(
            CompositeConstructReplicateEXT ConstantCompositeReplicateEXT
            SpecConstantCompositeReplicateEXT
        ) => (Whole, &[Part]),
        Opcode::CompositeExtract => (Part, &[Whole]),
        Opcode::CompositeInsert => (Whole, &[Part, Whole]),
        any_of!(CopyObject Undef ConstantNull PoisonKHR FreezeKHR) => (Whole, &[Whole]),
        Opcode::CopyLogical => (Twin, &[Whole]),
        any_of!(Constant SpecConstant) => (Component, &[]),
        any_of!(
            ConstantTrue ConstantFalse SpecConstantTrue SpecConstantFalse IsHelperInvocationEXT
            AssumeTrueKHR SubgroupAllKHR SubgroupAnyKHR GroupNonUniformQuadAllKHR
            GroupNonUniformQuadAnyKHR
        ) => (BOOL, &[BOOL]),
        Opcode::FunctionCall => (Whole, &[Function, Whole]),

        Opcode::Variable => (PointerIn(ir_core::StorageClass::Function, &Whole), &[Whole]),
        Opcode::UntypedVariableKHR => (Untyped, &[TypeOf(&Whole)]),
        any_of!(Load Store) => (Whole, &[Pointer(&Whole), Whole]),
        any_of!(CopyMemory CopyMemorySized) => (Void, &[Pointer(&Whole), Pointer(&Whole), WORD]),
        any_of!(AccessChain InBoundsAccessChain) => (Pointer(&Part), &[Pointer(&Whole), Index]),
        any_of!(PtrAccessChain InBoundsPtrAccessChain) => {
            (Pointer(&Part), &[Pointer(&Whole), WORD, Index])
        }
        Opcode::RawAccessChainNV => (Pointer(&Number), &[Pointer(&Whole), WORD]),
        any_of!(PtrEqual PtrNotEqual) => (BOOL, &[Pointer(&Whole)]),
        Opcode::PtrDiff => (WORD, &[Pointer(&Whole)]),
        Opcode::ArrayLength => (WORD, &[Pointer(&Buffer)]),
        Opcode::UntypedArrayLengthKHR => (WORD, &[TypeOf(&Buffer), Untyped]),
        Opcode::UntypedImageTexelPointerEXT => (
            TEXEL_POINTER,
            &[TypeOf(&Image), Untyped, Coordinate(Scalar::U32, 0), WORD],
        ),
        any_of!(AtomicCompareExchange AtomicCompareExchangeWeak) => (
            Component,
            &[Pointer(&Component), Control, Control, Control, Component],
        ),
        any_of!(ControlBarrierArriveINTEL ControlBarrierWaitINTEL) => (Void, &[Control]),

        Opcode::SampledImage => (SampledImage, &[Image, SAMPLER]),
        Opcode::Image => (Image, &[SampledImage]),
        any_of!(ImageQueryFormat ImageQueryOrder ConvertImageToUNV) => (WORD, &[Image]),
        Opcode::ImageSparseTexelsResident => (BOOL, &[WORD]),
        any_of!(ColorAttachmentReadEXT FragmentMaskFetchAMD FragmentFetchAMD) => {
            (Texel(4), &[Image, WORD])
        }
        Opcode::DepthAttachmentReadEXT => (FLOAT, &[WORD]),
        any_of!(
            StencilAttachmentReadEXT EmitStreamVertex EndStreamPrimitive SetMeshOutputsEXT
            EmitMeshTasksEXT ReadClockKHR
        ) => (WORD, &[WORD]),
        Opcode::ConvertUToImageNV => (Image, &[ADDRESS]),
        Opcode::ConvertUToSamplerNV => (SAMPLER, &[ADDRESS]),
        Opcode::ConvertUToSampledImageNV => (SampledImage, &[ADDRESS]),
        Opcode::ConvertSamplerToUNV => (ADDRESS, &[SAMPLER]),
        Opcode::ConvertSampledImageToUNV => (ADDRESS, &[SampledImage]),

        any_of!(GroupNonUniformElect GroupNonUniformAll GroupNonUniformAny GroupAll GroupAny) => {
            (BOOL, &[Control, BOOL])
        }
        Opcode::GroupNonUniformAllEqual => (BOOL, &[Control, Number]),
        Opcode::SubgroupAllEqualKHR => (BOOL, &[Number]),
        Opcode::GroupNonUniformBallot => (BALLOT, &[Control, BOOL]),
        Opcode::SubgroupBallotKHR => (BALLOT, &[BOOL]),
        Opcode::GroupNonUniformPartitionEXT => (BALLOT, &[Number]),
        Opcode::SubgroupReadInvocationKHR => (Number, &[Number, WORD]),
        any_of!(GroupNonUniformInverseBallot GroupNonUniformBallotBitExtract) => {
            (BOOL, &[Control, BALLOT, WORD])
        }
        _ if name.starts_with("Group") && family != Family::BallotQuery => {
            (Number, &[Control, Number, WORD])
        }
        _ => match family {
            Family::Comparison => (Like(Scalar::BOOL), &[Number]),
            Family::WideArithmetic => (Pair(&Number, &Number), &[Number]),
            Family::IntegerDot => (Component, &[Vector, Vector, Component]),
            Family::Atomic => (
                Component,
                &[Pointer(&Component), Control, Control, Component],
            ),
            Family::Barrier => (Void, &[Control]),
            Family::BallotQuery => (WORD, &[Control, BALLOT]),
            Family::AccessChain => (Untyped, &[TypeOf(&Whole), Untyped, Index]),
            _ => of_vendor_operation(opcode, name),
        },
    };
    Recipe {
        kind,
        result,
        ids: ids.into(),
    }
}

/// Ray tracing, cooperative matrices and tensors, and all else that takes one number throughout.
fn of_vendor_operation(opcode: Opcode, name: &str) -> (Role, &'static [Role]) {
    let has = |all: &[&str]| all.iter().any(|it| name.contains(it));
    match opcode {
        Opcode::ConvertUToAccelerationStructureKHR => (SCENE, &[ADDRESS]),
        Opcode::TraceRayKHR => (
            Void,
            &[
                SCENE,
                WORD,
                WORD,
                WORD,
                WORD,
                WORD,
                POINT,
                FLOAT,
                POINT,
                FLOAT,
                Pointer(&Whole),
            ],
        ),
        Opcode::ExecuteCallableKHR => (Void, &[WORD, Pointer(&Whole)]),
        Opcode::ReportIntersectionKHR => (BOOL, &[FLOAT, WORD]),
        Opcode::RayQueryInitializeKHR => (
            Void,
            &[QUERY, SCENE, WORD, WORD, POINT, FLOAT, POINT, FLOAT],
        ),
        Opcode::RayQueryGenerateIntersectionKHR => (Void, &[QUERY, FLOAT]),
        _ if has(&["RayQuery"]) => {
            let result = match name {
                _ if has(&["Proceed", "Face", "QueryIs", "Opaque"]) => BOOL,
                _ if has(&["Positions", "Radii"]) => FourOffsets,
                _ if has(&["TMin", "TKHR", "Radius", "HitValue"]) => FLOAT,
                _ if has(&["Direction", "Origin", "Position"]) => POINT,
                _ if has(&["Barycentrics"]) => Exactly(Scalar::F32, 2),
                _ if has(&["World"]) => Matrix,
                _ => WORD,
            };
            (result, &[QUERY, WORD])
        }
        any_of!(CooperativeMatrixLengthKHR CooperativeMatrixLengthNV) => {
            (WORD, &[TypeOf(&Cooperative)])
        }
        any_of!(CooperativeMatrixLoadKHR CooperativeMatrixLoadNV) => {
            (Cooperative, &[Pointer(&Number), WORD])
        }
        any_of!(CooperativeMatrixStoreKHR CooperativeMatrixStoreNV) => {
            (Void, &[Pointer(&Number), Cooperative, WORD])
        }
        any_of!(CooperativeMatrixLoadTensorNV CooperativeMatrixStoreTensorNV) => {
            (Cooperative, &[Pointer(&Number), Cooperative, LAYOUT])
        }
        any_of!(CooperativeMatrixReduceNV CooperativeMatrixPerElementOpNV) => {
            (Cooperative, &[Cooperative, Function])
        }
        _ if has(&["CooperativeMatrix"]) => (Cooperative, &[Cooperative]),
        any_of!(CooperativeVectorLoadNV CooperativeVectorStoreNV) => {
            (Vector, &[Pointer(&Buffer), WORD, Vector])
        }
        _ if has(&["CooperativeVector"]) => (Vector, &[Vector, WORD, Pointer(&Buffer), WORD]),
        _ if has(&["TensorLayout"]) => (LAYOUT, &[LAYOUT, WORD]),
        _ if has(&["TensorView"]) => (VIEW, &[VIEW, WORD]),
        _ if has(&["Tensor"]) => (WORD, &[TENSOR, WORD]),
        _ => (Number, &[Number]),
    }
}

fn of_image_operation(opcode: Opcode, op: ImageOp) -> Recipe {
    let (floats, integers) = (
        Coordinate(Scalar::F32, op.projects.into()),
        Coordinate(Scalar::I32, 0),
    );
    let texel = match (
        op.compares && op.action == ImageAction::Sample,
        op.is_sparse,
    ) {
        (true, true) => Pair(&WORD, &Texel(1)),
        (true, false) => Texel(1),
        (false, true) => Pair(&WORD, &Texel(4)),
        (false, false) => Texel(4),
    };
    let (result, ids) = match op.action {
        _ if op.compares => (texel, vec![SampledImage, floats, FLOAT]),
        ImageAction::Sample => (texel, vec![SampledImage, floats]),
        ImageAction::Gather => (texel, vec![SampledImage, floats, WORD]),
        ImageAction::Fetch | ImageAction::Read => (texel, vec![Image, integers]),
        ImageAction::Write => (Void, vec![Image, integers, texel]),
        ImageAction::TexelPointer => (TEXEL_POINTER, vec![IMAGE_POINTER, integers, WORD]),
        ImageAction::Size if opcode == Opcode::ImageQuerySize => (ImageSize, vec![Image]),
        ImageAction::Size => (ImageSize, vec![Image, WORD]),
        ImageAction::Lod => (Exactly(Scalar::F32, 2), vec![SampledImage, floats]),
        ImageAction::Levels | ImageAction::Samples => (WORD, vec![Image]),
    };
    Recipe {
        kind: None,
        result,
        ids,
    }
}

/// The roles of the parameters of image operands, in the order of their bits.
pub(super) fn of_image_operands(mask: ImageOperands, filters: bool) -> Vec<Role> {
    use ImageOperands as Has;
    let all = [
        (Has::Bias, FLOAT),
        (Has::Lod, if filters { FLOAT } else { WORD }),
        (Has::Grad, Axes(Scalar::F32)),
        (Has::Grad, Axes(Scalar::F32)),
        (Has::ConstOffset, ConstantOffset),
        (Has::Offset, Axes(Scalar::I32)),
        (Has::ConstOffsets, FourOffsets),
        (Has::Sample, WORD),
        (Has::MinLod, FLOAT),
        (Has::MakeTexelAvailable, Control),
        (Has::MakeTexelVisible, Control),
        (Has::Offsets, FourOffsets),
    ];
    Vec::from_iter(all.iter().filter(|it| mask.contains(it.0)).map(|it| it.1))
}

pub(super) fn of_builtin(builtin: BuiltinFn) -> Recipe {
    use BuiltinFn::*;
    const INTEGERS: Role = Like(Scalar::I32);
    const TWO: Role = Exactly(Scalar::F32, 2);
    const FOUR: Role = Exactly(Scalar::F32, 4);
    let kind = match builtin {
        Abs | Sign | Min | Max | Clamp => None,
        FindLsb | FindMsb => Some(ScalarKind::Sint),
        _ => Some(ScalarKind::Float),
    };
    let (result, ids): (_, &[_]) = match builtin {
        Cross => (POINT, &[POINT]),
        Length | Distance => (Component, &[Number]),
        Refract => (Number, &[Number, Number, Component]),
        Determinant => (Component, &[Matrix]),
        MatrixInverse => (Matrix, &[Matrix]),
        Modf => (Number, &[Number, Pointer(&Number)]),
        Frexp => (Number, &[Number, Pointer(&INTEGERS)]),
        ModfStruct => (Pair(&Number, &Number), &[Number]),
        FrexpStruct => (Pair(&Number, &INTEGERS), &[Number]),
        Ldexp => (Number, &[Number, INTEGERS]),
        PackSnorm4x8 | PackUnorm4x8 => (WORD, &[FOUR]),
        PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16 => (WORD, &[TWO]),
        PackDouble2x32 => (DOUBLE, &[Exactly(Scalar::U32, 2)]),
        UnpackSnorm4x8 | UnpackUnorm4x8 => (FOUR, &[WORD]),
        UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16 => (TWO, &[WORD]),
        UnpackDouble2x32 => (Exactly(Scalar::U32, 2), &[DOUBLE]),
        InterpolateAtCentroid | InterpolateAtSample => (Number, &[INPUT, WORD]),
        InterpolateAtOffset => (Number, &[INPUT, TWO]),
        _ => (Number, &[Number]),
    };
    Recipe {
        kind,
        result,
        ids: ids.into(),
    }
}
