//! Instructions whose rule is a row of a table: each operand has a role of its own. The grammar has
//! checked their shape.

use super::{Checked, Count, Fault, Kinds, Typing, any_of, broken, require};
use crate::{GroupOperation, Opcode, Operand, Type, TypeKind};

/// What a result or an operand must be.
#[derive(Clone, Copy)]
enum Role {
    /// So many components of these kinds.
    Sized(Kinds, u16),
    /// The same, of 32 bits each.
    Words(Kinds, u16),
    /// A scalar or a vector.
    Any(Kinds),
    /// A cooperative matrix.
    Cooperative,
    LikeResult,
    /// A scope or memory semantics.
    Control,
    /// A pointer, typed or not.
    Pointer,
    /// A type that has this opcode.
    Of(Opcode),
    /// A pointer to one.
    PointerTo(Opcode),
    /// Any value, or no result at all.
    Free,
}

const BOOL: Role = Role::Sized(Kinds::BOOL, 1);
const INTEGER: Role = Role::Sized(Kinds::INT, 1);
const WORD: Role = Role::Words(Kinds::INT, 1);
const FLOAT: Role = Role::Words(Kinds::FLOAT, 1);
const POINT: Role = Role::Words(Kinds::FLOAT, 3);
const BALLOT: Role = Role::Words(Kinds::UINT, 4);
const QUERY: Role = Role::PointerTo(Opcode::TypeRayQueryKHR);
const SCENE: Role = Role::Of(Opcode::TypeAccelerationStructureKHR);
const IMAGE: Role = Role::Of(Opcode::TypeImage);
const SAMPLER: Role = Role::Of(Opcode::TypeSampler);
const SAMPLED_IMAGE: Role = Role::Of(Opcode::TypeSampledImage);
const LAYOUT: Role = Role::Of(Opcode::TypeTensorLayoutNV);
const VIEW: Role = Role::Of(Opcode::TypeTensorViewNV);
const TENSOR: Role = Role::Of(Opcode::TypeTensorARM);
const HANDLE: Role = Role::Any(Kinds::INT);

/// The roles of the result, and of the first values among the operands.
type Signature = (Role, &'static [Role]);

fn of_group_operation(opcode: Opcode) -> Option<Signature> {
    use Role::{Any, Control, LikeResult};
    const ANY: Role = Any(Kinds::ANY);
    Some(match opcode {
        Opcode::GroupNonUniformElect => (BOOL, &[Control]),
        any_of!(GroupNonUniformAll GroupNonUniformAny GroupAll GroupAny) => {
            (BOOL, &[Control, BOOL])
        }
        any_of!(
            SubgroupAllKHR SubgroupAnyKHR GroupNonUniformQuadAllKHR GroupNonUniformQuadAnyKHR
        ) => (BOOL, &[BOOL]),
        Opcode::GroupNonUniformAllEqual => (BOOL, &[Control, ANY]),
        Opcode::SubgroupAllEqualKHR => (BOOL, &[ANY]),
        any_of!(
            GroupNonUniformBroadcast GroupNonUniformBroadcastFirst GroupNonUniformShuffle
            GroupNonUniformShuffleXor GroupNonUniformShuffleUp GroupNonUniformShuffleDown
            GroupNonUniformQuadBroadcast GroupNonUniformQuadSwap GroupNonUniformRotateKHR
        ) => (ANY, &[Control, LikeResult, INTEGER, INTEGER]),
        Opcode::GroupBroadcast => (ANY, &[Control, LikeResult, Any(Kinds::INT)]),
        any_of!(SubgroupFirstInvocationKHR SubgroupReadInvocationKHR) => {
            (ANY, &[LikeResult, INTEGER])
        }
        Opcode::GroupNonUniformBallot => (BALLOT, &[Control, BOOL]),
        Opcode::SubgroupBallotKHR => (Role::Words(Kinds::INT, 4), &[BOOL]),
        Opcode::GroupNonUniformPartitionEXT => (BALLOT, &[ANY]),
        Opcode::GroupNonUniformInverseBallot => (BOOL, &[Control, BALLOT]),
        Opcode::GroupNonUniformBallotBitExtract => (BOOL, &[Control, BALLOT, INTEGER]),
        any_of!(
            GroupNonUniformBallotBitCount GroupNonUniformBallotFindLSB GroupNonUniformBallotFindMSB
        ) => (INTEGER, &[Control, BALLOT]),
        _ => (Any(combined_by(opcode)?), &[Control, LikeResult]),
    })
}

/// What a reduction or scan combines.
fn combined_by(opcode: Opcode) -> Option<Kinds> {
    Some(match opcode {
        any_of!(
            GroupNonUniformIAdd GroupNonUniformIMul GroupNonUniformSMin GroupNonUniformUMin
            GroupNonUniformSMax GroupNonUniformUMax GroupNonUniformBitwiseAnd
            GroupNonUniformBitwiseOr GroupNonUniformBitwiseXor GroupIAdd GroupUMin GroupSMin
            GroupUMax GroupSMax GroupIAddNonUniformAMD GroupUMinNonUniformAMD
            GroupSMinNonUniformAMD GroupUMaxNonUniformAMD GroupSMaxNonUniformAMD GroupIMulKHR
            GroupBitwiseAndKHR GroupBitwiseOrKHR GroupBitwiseXorKHR
        ) => Kinds::INT,
        any_of!(
            GroupNonUniformFAdd GroupNonUniformFMul GroupNonUniformFMin GroupNonUniformFMax
            GroupFAdd GroupFMin GroupFMax GroupFAddNonUniformAMD GroupFMinNonUniformAMD
            GroupFMaxNonUniformAMD GroupFMulKHR
        ) => Kinds::FLOAT,
        any_of!(
            GroupNonUniformLogicalAnd GroupNonUniformLogicalOr GroupNonUniformLogicalXor
            GroupLogicalAndKHR GroupLogicalOrKHR GroupLogicalXorKHR
        ) => Kinds::BOOL,
        _ => return None,
    })
}

fn of_ray_tracing(opcode: Opcode) -> Option<Signature> {
    use Role::{Free, Of, Pointer};
    let of_query = |result| (result, &[QUERY, WORD][..]);
    Some(match opcode {
        Opcode::ConvertUToAccelerationStructureKHR => (SCENE, &[HANDLE]),
        Opcode::TraceRayKHR => (
            Free,
            &[
                SCENE, WORD, WORD, WORD, WORD, WORD, POINT, FLOAT, POINT, FLOAT, Pointer,
            ],
        ),
        Opcode::ExecuteCallableKHR => (Free, &[WORD, Pointer]),
        Opcode::ReportIntersectionKHR => (BOOL, &[FLOAT, WORD]),
        Opcode::RayQueryInitializeKHR => (
            Free,
            &[QUERY, SCENE, WORD, WORD, POINT, FLOAT, POINT, FLOAT],
        ),
        any_of!(
            RayQueryTerminateKHR RayQueryConfirmIntersectionKHR RayQueryGenerateIntersectionKHR
        ) => (Free, &[QUERY, FLOAT]),
        any_of!(
            RayQueryProceedKHR RayQueryGetIntersectionFrontFaceKHR RayQueryIsSphereHitNV
            RayQueryIsLSSHitNV RayQueryGetIntersectionCandidateAABBOpaqueKHR
        ) => of_query(BOOL),
        any_of!(
            RayQueryGetIntersectionTypeKHR RayQueryGetRayFlagsKHR RayQueryGetIntersectionClusterIdNV
            RayQueryGetIntersectionInstanceCustomIndexKHR RayQueryGetIntersectionInstanceIdKHR
            RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR
            RayQueryGetIntersectionGeometryIndexKHR RayQueryGetIntersectionPrimitiveIndexKHR
        ) => of_query(WORD),
        any_of!(
            RayQueryGetRayTMinKHR RayQueryGetIntersectionTKHR RayQueryGetIntersectionSphereRadiusNV
            RayQueryGetIntersectionLSSHitValueNV
        ) => of_query(FLOAT),
        Opcode::RayQueryGetIntersectionBarycentricsKHR => of_query(Role::Words(Kinds::FLOAT, 2)),
        any_of!(
            RayQueryGetIntersectionObjectRayDirectionKHR RayQueryGetIntersectionObjectRayOriginKHR
            RayQueryGetWorldRayDirectionKHR RayQueryGetWorldRayOriginKHR
            RayQueryGetIntersectionSpherePositionNV
        ) => of_query(POINT),
        any_of!(RayQueryGetIntersectionObjectToWorldKHR RayQueryGetIntersectionWorldToObjectKHR) => {
            of_query(Of(Opcode::TypeMatrix))
        }
        any_of!(
            RayQueryGetIntersectionTriangleVertexPositionsKHR RayQueryGetIntersectionLSSPositionsNV
            RayQueryGetIntersectionLSSRadiiNV
        ) => of_query(Of(Opcode::TypeArray)),
        _ => return None,
    })
}

fn of_cooperative_operation(opcode: Opcode) -> Option<Signature> {
    use Role::{Any, Cooperative, Free, LikeResult, Pointer};
    const VECTOR: Role = Any(Kinds::NUMBER.or_encoded());
    Some(match opcode {
        any_of!(CooperativeMatrixLoadKHR CooperativeMatrixLoadNV) => {
            (Cooperative, &[Pointer, INTEGER])
        }
        any_of!(CooperativeMatrixStoreKHR CooperativeMatrixStoreNV) => {
            (Free, &[Pointer, Cooperative, INTEGER])
        }
        Opcode::CooperativeMatrixLoadTensorNV => (Cooperative, &[Pointer, LikeResult, LAYOUT]),
        Opcode::CooperativeMatrixStoreTensorNV => (Free, &[Pointer, Cooperative, LAYOUT]),
        any_of!(
            CooperativeMatrixMulAddKHR CooperativeMatrixMulAddNV CooperativeMatrixConvertNV
            CooperativeMatrixTransposeNV CooperativeMatrixReduceNV
        ) => (Cooperative, &[Cooperative; 3]),
        Opcode::CooperativeMatrixPerElementOpNV => (Cooperative, &[LikeResult]),
        any_of!(CooperativeMatrixLengthKHR CooperativeMatrixLengthNV) => (WORD, &[]),
        Opcode::CooperativeVectorLoadNV => (VECTOR, &[Pointer, INTEGER]),
        Opcode::CooperativeVectorStoreNV => (Free, &[Pointer, INTEGER, VECTOR]),
        any_of!(CooperativeVectorMatrixMulNV CooperativeVectorMatrixMulAddNV) => {
            (VECTOR, &[VECTOR, INTEGER, Pointer, INTEGER])
        }
        Opcode::CreateTensorLayoutNV => (LAYOUT, &[]),
        Opcode::CreateTensorViewNV => (VIEW, &[]),
        any_of!(
            TensorLayoutSetDimensionNV TensorLayoutSetStrideNV TensorLayoutSliceNV
            TensorLayoutSetClampValueNV TensorLayoutSetBlockSizeNV
        ) => (LAYOUT, &[LikeResult, WORD]),
        any_of!(TensorViewSetDimensionNV TensorViewSetStrideNV TensorViewSetClipNV) => {
            (VIEW, &[LikeResult, WORD])
        }
        any_of!(TensorReadARM TensorWriteARM) => (Free, &[TENSOR]),
        Opcode::TensorQuerySizeARM => (INTEGER, &[TENSOR, INTEGER]),
        _ => return None,
    })
}

fn signature(opcode: Opcode) -> Option<Signature> {
    use Role::{Any, Control, Free, LikeResult, Pointer};
    const TEXEL: Role = Any(Kinds::NUMBER);
    Some(match opcode {
        Opcode::ExpectKHR => (Any(Kinds::ANY), &[LikeResult; 2]),
        Opcode::AssumeTrueKHR => (Free, &[BOOL]),
        any_of!(FreezeKHR ArithmeticFenceEXT) => (Free, &[LikeResult]),
        Opcode::IsHelperInvocationEXT => (BOOL, &[]),
        Opcode::ReadClockKHR => (Any(Kinds::UINT), &[Control]),
        any_of!(EmitStreamVertex EndStreamPrimitive) => (Free, &[INTEGER]),
        any_of!(SetMeshOutputsEXT EmitMeshTasksEXT) => (Free, &[WORD, WORD, WORD, Pointer]),
        any_of!(ControlBarrierArriveINTEL ControlBarrierWaitINTEL) => (Free, &[Control; 3]),
        Opcode::RawAccessChainNV => (Pointer, &[Pointer, INTEGER, INTEGER, INTEGER]),
        Opcode::ColorAttachmentReadEXT => (TEXEL, &[IMAGE, INTEGER]),
        Opcode::DepthAttachmentReadEXT => (FLOAT, &[INTEGER]),
        Opcode::StencilAttachmentReadEXT => (WORD, &[INTEGER]),
        any_of!(FragmentMaskFetchAMD FragmentFetchAMD) => {
            (TEXEL, &[IMAGE, Any(Kinds::INT), INTEGER])
        }
        any_of!(ImageQueryFormat ImageQueryOrder) => (INTEGER, &[IMAGE]),
        Opcode::ImageSparseTexelsResident => (BOOL, &[INTEGER]),
        Opcode::ConvertUToImageNV => (IMAGE, &[HANDLE]),
        Opcode::ConvertUToSamplerNV => (SAMPLER, &[HANDLE]),
        Opcode::ConvertUToSampledImageNV => (SAMPLED_IMAGE, &[HANDLE]),
        Opcode::ConvertImageToUNV => (HANDLE, &[IMAGE]),
        Opcode::ConvertSamplerToUNV => (HANDLE, &[SAMPLER]),
        Opcode::ConvertSampledImageToUNV => (HANDLE, &[SAMPLED_IMAGE]),
        _ => of_group_operation(opcode)
            .or_else(|| of_ray_tracing(opcode))
            .or_else(|| of_cooperative_operation(opcode))?,
    })
}

impl Typing<'_> {
    /// An opcode with no row is one that every consumer carries or refuses unread.
    pub(super) fn signature_rule(&self, opcode: Opcode) -> Checked {
        self.no_void_operands()?;
        let Some((of_result, of_values)) = signature(opcode) else {
            return Ok(());
        };
        if let Some(result) = self.result.flatten() {
            self.plays("the result", of_result, result)?;
        }
        let values = self.operands.iter().filter(|it| it.value().is_some());
        for (&value, &role) in values.zip(of_values) {
            self.plays("an operand", role, self.type_of(value)?)?;
        }
        match (opcode, self.operands) {
            (_, [_, Operand::Literal(operation), _, rest @ ..])
                if combined_by(opcode).is_some() =>
            {
                self.group_operation(GroupOperation(*operation), rest)
            }
            (Opcode::GroupNonUniformBallotBitCount, &[_, Operand::Literal(operation), _]) => {
                self.group_operation(GroupOperation(operation), &[])
            }
            (any_of!(CooperativeMatrixLengthKHR CooperativeMatrixLengthNV), operands) => {
                let matrix = operands.first().and_then(|it| it.ty());
                let matrix = matrix.ok_or_else(|| broken("the operand must be a type"))?;
                self.plays("the operand", Role::Cooperative, matrix)
            }
            (any_of!(CooperativeMatrixLoadKHR CooperativeMatrixStoreKHR), _) => {
                self.cooperative_transfer(opcode)
            }
            (Opcode::CooperativeMatrixMulAddKHR, _) => self.cooperative_product(),
            (Opcode::ExpectKHR, _) => require(
                self.numeric("the result", self.result()?, Kinds::FLOAT)
                    .is_err(),
                "only integers and bools can be expected",
            ),
            _ => Ok(()),
        }
    }

    /// `rest` is the size of a cluster, or the ballot of a partition.
    fn group_operation(&self, operation: GroupOperation, rest: &[Operand]) -> Checked {
        use GroupOperation as Is;
        let is_whole = matches!(
            operation,
            Is::Reduce | Is::InclusiveScan | Is::ExclusiveScan
        );
        let Some(&last) = rest.first() else {
            return require(is_whole, "the operation needs a cluster size or a ballot");
        };
        if is_whole || operation == Is::ClusteredReduce {
            self.plays("the cluster size", INTEGER, self.type_of(last)?)
        } else {
            self.plays(
                "the ballot",
                Role::Sized(Kinds::INT, 4),
                self.type_of(last)?,
            )
        }
    }

    fn plays(&self, what: &str, role: Role, ty: Type) -> Checked {
        let module = self.module;
        let is = |holds, wanted: std::fmt::Arguments<'_>| match holds {
            true => Ok(()),
            false => Err(Fault::types(format_args!("{what} must be {wanted}"))),
        };
        match role {
            Role::Sized(kinds, count) => self.sized(what, ty, kinds, count).map(drop),
            Role::Words(kinds, count) => is(
                self.sized(what, ty, kinds, count)?.width == 32,
                format_args!("of 32-bit components"),
            ),
            Role::Any(kinds) => self.numeric(what, ty, kinds).map(drop),
            Role::Cooperative => {
                let kinds = Kinds::NUMBER.or_encoded().or_cooperative();
                self.sized(what, ty, kinds, Count::Cooperative).map(drop)
            }
            Role::LikeResult => require(
                self.are_alike(ty, self.result()?),
                "the value must have the result's type",
            ),
            Role::Control => self.control_word(ty),
            Role::Pointer => is(self.is_pointer(ty), format_args!("a pointer")),
            Role::Of(opcode) => is(
                module.type_opcode(ty) == opcode,
                format_args!("of an Op{opcode}"),
            ),
            Role::PointerTo(opcode) => is(
                module
                    .pointee(ty)
                    .is_some_and(|it| module.type_opcode(it) == opcode),
                format_args!("a pointer to an Op{opcode}"),
            ),
            Role::Free => is(
                module.type_kind(ty) != TypeKind::Void,
                format_args!("a value"),
            ),
        }
    }
}
