//! Subgroup and quad operations.

use ir_core::ScalarKind::{Bool, Sint, Uint};
use ir_core::conventions::Family;
use ir_core::{GroupOperation, Inst, Opcode, Scalar, Scope, Type};

use super::function::STAGES;
use super::value::Level;
use super::{Printer, put};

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
        let Some((name, kind)) = function(opcode, operation.map(GroupOperation), known_lane) else {
            self.refuse("clustered subgroup operations, and scans other than sums and products");
            return true;
        };
        let result = module.numeric(ty);
        let (Some(value), false) = (value, opcode == Opcode::GroupNonUniformElect) else {
            put!(self, name, "()");
            return true;
        };
        let takes_bool = matches!(name, "subgroupAll" | "subgroupAny" | "subgroupBallot");
        let as_bits = self
            .numeric(value)
            .filter(|it| it.scalar.kind == Bool && !takes_bool);
        let made = if name == "subgroupBallot" {
            Uint
        } else {
            kind.unwrap_or(self.kind(value))
        };
        self.converted(made, result, place, |p, _| {
            if let Some(truths) = as_bits {
                put!(
                    p,
                    truths,
                    "(",
                    name,
                    "(",
                    Scalar::U32.vec(truths.count),
                    "(",
                    value,
                    ")"
                );
            } else {
                put!(p, name, "(");
                p.value_as(value, made, Level::Any);
            }
            if let Some(lane) = lane.filter(|_| opcode != Opcode::GroupNonUniformQuadSwap) {
                put!(p, ", ");
                p.checked(lane, Uint, Level::Any, |lane| lane < MAX_LANES);
            }
            put!(p, if as_bits.is_some() { "))" } else { ")" });
        });
        true
    }
}

/// WGSL's function, and the kind of integer that the opcode asks for.
fn function(
    opcode: Opcode,
    operation: Option<GroupOperation>,
    lane: Option<u64>,
) -> Option<(&'static str, Option<ir_core::ScalarKind>)> {
    use Opcode as O;
    let scan = |names: [&'static str; 3]| names.get(operation?.0 as usize).copied();
    let name = match opcode {
        O::GroupNonUniformIAdd | O::GroupNonUniformFAdd => scan([
            "subgroupAdd",
            "subgroupInclusiveAdd",
            "subgroupExclusiveAdd",
        ])?,
        O::GroupNonUniformIMul | O::GroupNonUniformFMul => scan([
            "subgroupMul",
            "subgroupInclusiveMul",
            "subgroupExclusiveMul",
        ])?,
        _ if operation.is_some_and(|it| it != GroupOperation::Reduce) => return None,
        O::GroupNonUniformSMin => return Some(("subgroupMin", Some(Sint))),
        O::GroupNonUniformUMin => return Some(("subgroupMin", Some(Uint))),
        O::GroupNonUniformSMax => return Some(("subgroupMax", Some(Sint))),
        O::GroupNonUniformUMax => return Some(("subgroupMax", Some(Uint))),
        O::GroupNonUniformFMin => "subgroupMin",
        O::GroupNonUniformFMax => "subgroupMax",
        O::GroupNonUniformBitwiseAnd | O::GroupNonUniformLogicalAnd => "subgroupAnd",
        O::GroupNonUniformBitwiseOr | O::GroupNonUniformLogicalOr => "subgroupOr",
        O::GroupNonUniformBitwiseXor | O::GroupNonUniformLogicalXor => "subgroupXor",
        O::GroupNonUniformElect => "subgroupElect",
        O::GroupNonUniformAll => "subgroupAll",
        O::GroupNonUniformAny => "subgroupAny",
        O::GroupNonUniformBallot => "subgroupBallot",
        O::GroupNonUniformBroadcastFirst => "subgroupBroadcastFirst",
        O::GroupNonUniformBroadcast if lane.is_some_and(|it| it < MAX_LANES) => "subgroupBroadcast",
        O::GroupNonUniformBroadcast | O::GroupNonUniformShuffle => "subgroupShuffle",
        O::GroupNonUniformShuffleXor => "subgroupShuffleXor",
        O::GroupNonUniformShuffleUp => "subgroupShuffleUp",
        O::GroupNonUniformShuffleDown => "subgroupShuffleDown",
        O::GroupNonUniformQuadBroadcast if lane? < 4 => "quadBroadcast",
        O::GroupNonUniformQuadSwap => {
            ["quadSwapX", "quadSwapY", "quadSwapDiagonal"].get(lane? as usize)?
        }
        _ => return None,
    };
    Some((name, None))
}
