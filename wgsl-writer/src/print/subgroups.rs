//! Subgroup and quad operations.

use ir_core::ScalarKind::{Bool, Uint};
use ir_core::conventions::Family;
use ir_core::{GroupOperation, Inst, Opcode, Scalar, Scope, Type};
use wgsl_lang::BuiltinFunction as F;

use super::function::STAGES;
use super::value::Level;
use super::{CLOSE, COMMA, OPEN, Printer, put};

/// No subgroup is larger, and WGSL rejects a constant lane past it.
const MAX_LANES: u64 = 128;

impl Printer<'_> {
    /// Writes a subgroup operation, and says whether `opcode` is one.
    pub(super) fn subgroup(&mut self, opcode: Opcode, inst: Inst, ty: Type, place: Level) -> bool {
        if Family::of(opcode) != Family::Subgroup || opcode == Opcode::GroupNonUniformRotateKHR {
            return false;
        }
        let module = self.module;
        self.enable("subgroups");
        self.directive("diagnostic(off, ", "subgroup_uniformity)");
        self.only_in(&STAGES[1..], "subgroup operations in a vertex shader");
        let mut args = module.args(inst);
        let (scope, value, lane) = (args.next(), args.next(), args.next());
        if scope.and_then(|it| module.constant_bits(it)) != Some(Scope::Subgroup.0.into()) {
            self.refuse("group operations outside a subgroup");
        }
        let known_lane = lane.and_then(|it| module.constant_bits(self.resolve(it)));
        let operation = module.operands(inst).iter().find_map(|it| it.literal());
        let Some(name) = function(opcode, operation.map(GroupOperation), known_lane) else {
            self.refuse("subgroup operations over partitions, or on numbers that WGSL lacks");
            return true;
        };
        let result = module.numeric(ty);
        let (Some(value), false) = (value, opcode == Opcode::GroupNonUniformElect) else {
            put!(self, name, "()");
            return true;
        };
        let takes_bool = matches!(name, F::SubgroupAll | F::SubgroupAny | F::SubgroupBallot);
        let as_bits = self
            .numeric(value)
            .filter(|it| it.scalar.kind == Bool && !takes_bool);
        let made = if name == F::SubgroupBallot {
            Uint
        } else {
            self.kind(value)
        };
        self.converted(made, result, place, |p, _| {
            match as_bits {
                Some(truths) => {
                    let bits = Scalar::U32.vec(truths.count);
                    put!(p, truths, "(", name, OPEN, bits, "(", value, ")");
                }
                None => put!(p, name, OPEN, value),
            }
            if let Some(lane) = lane.filter(|_| opcode != Opcode::GroupNonUniformQuadSwap) {
                put!(p, COMMA);
                p.checked(lane, Some(Uint), Level::Any, |lane| lane < MAX_LANES);
            }
            put!(p, CLOSE, if as_bits.is_some() { ")" } else { "" });
        });
        true
    }
}

/// WGSL's function for an operation.
fn function(opcode: Opcode, operation: Option<GroupOperation>, lane: Option<u64>) -> Option<F> {
    use Opcode as O;
    let scan = |names: [F; 3]| names.get(operation?.0 as usize).copied();
    let name = match opcode {
        O::GroupNonUniformIAdd | O::GroupNonUniformFAdd => scan([
            F::SubgroupAdd,
            F::SubgroupInclusiveAdd,
            F::SubgroupExclusiveAdd,
        ])?,
        O::GroupNonUniformIMul | O::GroupNonUniformFMul => scan([
            F::SubgroupMul,
            F::SubgroupInclusiveMul,
            F::SubgroupExclusiveMul,
        ])?,
        _ if operation.is_some_and(|it| it != GroupOperation::Reduce) => return None,
        O::GroupNonUniformSMin | O::GroupNonUniformUMin | O::GroupNonUniformFMin => F::SubgroupMin,
        O::GroupNonUniformSMax | O::GroupNonUniformUMax | O::GroupNonUniformFMax => F::SubgroupMax,
        O::GroupNonUniformBitwiseAnd | O::GroupNonUniformLogicalAnd => F::SubgroupAnd,
        O::GroupNonUniformBitwiseOr | O::GroupNonUniformLogicalOr => F::SubgroupOr,
        O::GroupNonUniformBitwiseXor | O::GroupNonUniformLogicalXor => F::SubgroupXor,
        O::GroupNonUniformElect => F::SubgroupElect,
        O::GroupNonUniformAll => F::SubgroupAll,
        O::GroupNonUniformAny => F::SubgroupAny,
        O::GroupNonUniformBallot => F::SubgroupBallot,
        O::GroupNonUniformBroadcastFirst => F::SubgroupBroadcastFirst,
        O::GroupNonUniformBroadcast if lane.is_some_and(|it| it < MAX_LANES) => {
            F::SubgroupBroadcast
        }
        O::GroupNonUniformBroadcast | O::GroupNonUniformShuffle => F::SubgroupShuffle,
        O::GroupNonUniformShuffleXor => F::SubgroupShuffleXor,
        O::GroupNonUniformShuffleUp => F::SubgroupShuffleUp,
        O::GroupNonUniformShuffleDown => F::SubgroupShuffleDown,
        O::GroupNonUniformQuadBroadcast if lane? < 4 => F::QuadBroadcast,
        O::GroupNonUniformQuadSwap => {
            *[F::QuadSwapX, F::QuadSwapY, F::QuadSwapDiagonal].get(lane? as usize)?
        }
        _ => return None,
    };
    Some(name)
}
