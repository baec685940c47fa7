//! Subgroup operations, whose shape the grammar has checked.

use super::{Checked, Kinds, Typing, any_of, require};
use crate::{Opcode, Operand, Scalar};

/// What a result or an operand must be.
#[derive(Clone, Copy)]
enum Role {
    Bool,
    Integer,
    Ballot,
    Any(Kinds),
    LikeResult,
}

/// The result, and the values after the scope. A last `Integer` may be an optional cluster size.
fn signature(opcode: Opcode) -> Option<(Role, &'static [Role])> {
    use Role::{Any, Ballot, Bool, Integer, LikeResult};
    Some(match opcode {
        Opcode::GroupNonUniformElect => (Bool, &[]),
        any_of!(GroupNonUniformAll GroupNonUniformAny) => (Bool, &[Bool]),
        Opcode::GroupNonUniformAllEqual => (Bool, &[Any(Kinds::ANY)]),
        any_of!(
            GroupNonUniformBroadcast GroupNonUniformBroadcastFirst GroupNonUniformShuffle
            GroupNonUniformShuffleXor GroupNonUniformShuffleUp GroupNonUniformShuffleDown
            GroupNonUniformQuadBroadcast GroupNonUniformQuadSwap GroupNonUniformRotateKHR
        ) => (Any(Kinds::ANY), &[LikeResult, Integer, Integer]),
        Opcode::GroupNonUniformBallot => (Ballot, &[Bool]),
        Opcode::GroupNonUniformInverseBallot => (Bool, &[Ballot]),
        Opcode::GroupNonUniformBallotBitExtract => (Bool, &[Ballot, Integer]),
        any_of!(
            GroupNonUniformBallotBitCount GroupNonUniformBallotFindLSB GroupNonUniformBallotFindMSB
        ) => (Integer, &[Ballot]),
        any_of!(
            GroupNonUniformIAdd GroupNonUniformIMul GroupNonUniformSMin GroupNonUniformUMin
            GroupNonUniformSMax GroupNonUniformUMax GroupNonUniformBitwiseAnd
            GroupNonUniformBitwiseOr GroupNonUniformBitwiseXor
        ) => (Any(Kinds::INT), &[LikeResult, Any(Kinds::INT)]),
        any_of!(GroupNonUniformFAdd GroupNonUniformFMul GroupNonUniformFMin GroupNonUniformFMax) => {
            (Any(Kinds::FLOAT), &[LikeResult, Any(Kinds::INT)])
        }
        any_of!(GroupNonUniformLogicalAnd GroupNonUniformLogicalOr GroupNonUniformLogicalXor) => {
            (Any(Kinds::BOOL), &[LikeResult, Any(Kinds::INT)])
        }
        _ => return None,
    })
}

impl Typing<'_> {
    pub(super) fn subgroup_rule(&self, opcode: Opcode) -> Checked {
        let Some((of_result, of_values)) = signature(opcode) else {
            return Ok(());
        };
        let (result, ([scope], rest)) = (self.result()?, self.leading()?);
        self.control_word(scope)?;
        let check = |what, role, ty| match role {
            Role::Bool => self.scalar(what, ty, Kinds::BOOL).map(drop),
            Role::Integer => self.scalar(what, ty, Kinds::INT).map(drop),
            Role::Ballot => require(
                self.sized(what, ty, Kinds::UINT, 4)? == Scalar::U32,
                "a ballot has 32-bit components",
            ),
            Role::Any(kinds) => self.numeric(what, ty, kinds).map(drop),
            Role::LikeResult => require(ty == result, "the value must have the result's type"),
        };
        check("the result", of_result, result)?;
        let values = rest.iter().filter(|it| !matches!(it, Operand::Literal(_)));
        values
            .zip(of_values)
            .try_for_each(|(&value, &role)| check("an operand", role, self.type_of(value)?))
    }
}
