//! Scans and clustered reductions, as functions that shuffle.
//!
//! A shuffle from an inactive lane gives anything, so fixed strides will not do. Each lane follows
//! a link to the active lane before it, and takes over that lane's link, which doubles its reach:
//!
//! ```text
//! link = the last active lane below this one, or -1
//! while any(link >= 0) {
//!     if link >= 0 { value = op(shuffle(value, link), value); link = shuffle(link, link) }
//! }
//! ```
//!
//! The `if` is made of selects, so that all lanes shuffle together.

use ir_core::hash::FastMap;
use ir_core::{
    Builder, BuiltIn, BuiltinFn, Function, GroupOperation, Inst, Jump, Module, Numeric, Opcode,
    Scalar, ScalarKind, Scope, Value,
};

use super::ballots::find_bit_below;
use super::{builtin_input, shuffle};
use crate::edit::result;
use crate::lower::{named, param};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operator {
    Add,
    Mul,
    Min,
    Max,
    And,
    Or,
    Xor,
}

impl Operator {
    #[inline]
    pub(super) fn of(opcode: Opcode) -> Option<Self> {
        use Opcode as O;
        Some(match opcode {
            O::GroupNonUniformIAdd | O::GroupNonUniformFAdd => Self::Add,
            O::GroupNonUniformIMul | O::GroupNonUniformFMul => Self::Mul,
            O::GroupNonUniformSMin | O::GroupNonUniformUMin | O::GroupNonUniformFMin => Self::Min,
            O::GroupNonUniformSMax | O::GroupNonUniformUMax | O::GroupNonUniformFMax => Self::Max,
            O::GroupNonUniformBitwiseAnd | O::GroupNonUniformLogicalAnd => Self::And,
            O::GroupNonUniformBitwiseOr | O::GroupNonUniformLogicalOr => Self::Or,
            O::GroupNonUniformBitwiseXor | O::GroupNonUniformLogicalXor => Self::Xor,
            _ => return None,
        })
    }

    pub(super) fn is_sum_or_product(self) -> bool {
        matches!(self, Self::Add | Self::Mul)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Add => "add",
            Self::Mul => "mul",
            Self::Min => "min",
            Self::Max => "max",
            Self::And => "and",
            Self::Or => "or",
            Self::Xor => "xor",
        }
    }

    /// A minimum or maximum of floats passes over a NaN.
    fn apply(self, b: &mut Builder<'_>, scalar: Scalar, x: Value, y: Value) -> Value {
        let is_float = scalar.kind == ScalarKind::Float;
        match self {
            Self::Add => b.add(x, y),
            Self::Mul => b.mul(x, y),
            Self::Min if is_float => b.builtin(BuiltinFn::NMin, (x, y)),
            Self::Max if is_float => b.builtin(BuiltinFn::NMax, (x, y)),
            Self::Min => b.builtin(BuiltinFn::Min, (x, y)),
            Self::Max => b.builtin(BuiltinFn::Max, (x, y)),
            Self::And => b.and(x, y),
            Self::Or => b.or(x, y),
            Self::Xor => b.xor(x, y),
        }
    }

    /// The bits of what an exclusive scan gives the first lane. Sums and products have no such scan here.
    fn identity(self, scalar: Scalar) -> u64 {
        let ones = u64::MAX >> (64 - u32::from(scalar.width).max(1));
        let sign = ones ^ ones >> 1;
        let infinity = match scalar.width {
            16 => half::f16::INFINITY.to_bits().into(),
            32 => f32::INFINITY.to_bits().into(),
            _ => f64::INFINITY.to_bits(),
        };
        match (self, scalar.kind) {
            (Self::And, ScalarKind::Bool) => 1,
            (Self::Min, ScalarKind::Float) => infinity,
            (Self::Max, ScalarKind::Float) => infinity | sign,
            (Self::Min, ScalarKind::Sint) => ones ^ sign,
            (Self::Max, ScalarKind::Sint) => sign,
            (Self::Min | Self::And, _) => ones,
            _ => 0,
        }
    }
}

pub(super) fn operation_of(module: &Module, inst: Inst) -> Option<GroupOperation> {
    module.operands(inst).get(1)?.literal().map(GroupOperation)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Scan {
    operator: Operator,
    operation: GroupOperation,
    ty: Numeric,
}

/// The functions that have been made.
#[derive(Default)]
pub(super) struct Scans {
    functions: FastMap<Scan, Function>,
    last_lane: Option<Function>,
}

impl Scans {
    /// The call that stands for a scan or a clustered reduction.
    pub(super) fn call(&mut self, b: &mut Builder<'_>, inst: Inst, opcode: Opcode) -> Value {
        let wanted = b.type_of(result(b, inst));
        let mut ty = b.numeric(wanted).expect("it was checked to be a number");
        ty.scalar.kind = match opcode {
            Opcode::GroupNonUniformSMin | Opcode::GroupNonUniformSMax => ScalarKind::Sint,
            Opcode::GroupNonUniformUMin | Opcode::GroupNonUniformUMax => ScalarKind::Uint,
            _ => ty.scalar.kind,
        };
        let scan = Scan {
            operator: Operator::of(opcode).expect("it is arithmetic"),
            operation: operation_of(b, inst).expect("it has an operation"),
            ty,
        };
        let last_lane = *self.last_lane.get_or_insert_with(|| last_lane_below(b));
        let function = self.functions.entry(scan);
        let function = *function.or_insert_with(|| scan.define(b, last_lane));
        let given = Vec::from_iter(b.args(inst));
        let mut args = vec![b.bitcast(ty, given[1])];
        if scan.operation == GroupOperation::ClusteredReduce {
            args.push(b.convert(Scalar::U32, given[2]));
        }
        let value = b.call(function, args.as_slice());
        b.bitcast(wanted, value)
    }
}

/// A function that gives the last active lane below its argument, or -1.
fn last_lane_below(module: &mut Module) -> Function {
    let b = &mut Builder::function(
        module,
        "last_active_lane_below",
        Scalar::I32,
        &[Scalar::U32],
    );
    let end = param(b, 0, "end");
    let active = b.apply(
        Opcode::GroupNonUniformBallot,
        Scalar::U32.vec(4),
        (Scope::Subgroup.0, true),
    );
    let lane = find_bit_below(b, active, end, BuiltinFn::FindMsb);
    b.ret(lane);
    b.current_function()
}

impl Scan {
    fn define(self, module: &mut Module, last_lane: Function) -> Function {
        let (kind, count) = match self.operation {
            GroupOperation::InclusiveScan => ("inclusive", 1),
            GroupOperation::ExclusiveScan => ("exclusive", 1),
            _ => ("clustered", 2),
        };
        let name = format!("subgroup_{kind}_{}", self.operator.name());
        let b = &mut Builder::function(
            module,
            &name,
            self.ty,
            &[self.ty, Scalar::U32.vec(1)][..count],
        );
        let value = param(b, 0, "value");
        let lane = builtin_input(b, BuiltIn::SubgroupLocalInvocationId);
        let before = b.call(last_lane, lane);
        let before = named(b, before, "before");
        let value = match self.operation {
            GroupOperation::InclusiveScan => self.inclusive(b, value, before, lane),
            GroupOperation::ExclusiveScan => {
                let inclusive = self.inclusive(b, value, before, lane);
                let (has_earlier, source) = follow(b, before, lane);
                let earlier = shuffle(b, inclusive, source);
                let identity = self.identity(b);
                b.select(has_earlier, earlier, identity)
            }
            _ => {
                let size = param(b, 1, "size");
                let place = b.rem(lane, size);
                let start = b.sub(lane, place);
                let first = b.bitcast(Scalar::I32, start);
                let is_in_cluster = b.ge(before, first);
                let before = b.select(is_in_cluster, before, -1);
                let inclusive = self.inclusive(b, value, before, lane);
                let end = b.add(start, size);
                let last = b.call(last_lane, end);
                let (_, source) = follow(b, last, lane);
                shuffle(b, inclusive, source)
            }
        };
        b.ret(value);
        b.current_function()
    }

    fn inclusive(self, b: &mut Builder<'_>, value: Value, before: Value, lane: Value) -> Value {
        let [total, _] = b.repeat([value, before], |b, looping, [total, link]| {
            let (total, link) = (named(b, total, "total"), named(b, link, "link"));
            let (is_linked, source) = follow(b, link, lane);
            let goes_on = b.apply(
                Opcode::GroupNonUniformAny,
                Scalar::BOOL,
                (Scope::Subgroup.0, is_linked),
            );
            let is_done = b.not(goes_on);
            b.jump_if(is_done, Jump::ExitLoop(looping), [total, link]);
            let earlier = shuffle(b, total, source);
            let joined = self.operator.apply(b, self.ty.scalar, earlier, total);
            [b.select(is_linked, joined, total), shuffle(b, link, source)]
        });
        total
    }

    fn identity(self, b: &mut Builder<'_>) -> Value {
        let scalar = b.scalar_type(self.ty.scalar);
        let part = b.scalar_constant(scalar, self.operator.identity(self.ty.scalar));
        if self.ty.count == 1 {
            return part;
        }
        let vector = b.numeric_type(self.ty.scalar, self.ty.count);
        b.composite_constant(vector, &vec![part; self.ty.count.into()])
    }
}

/// Whether a link leads to a lane, and that lane or else this one.
fn follow(b: &mut Builder<'_>, link: Value, lane: Value) -> (Value, Value) {
    let is_linked = b.ge(link, 0);
    let other = b.bitcast(Scalar::U32, link);
    let source = b.select(is_linked, other, lane);
    (named(b, is_linked, "is_linked"), named(b, source, "source"))
}
