//! The range of an instruction's result, from those of its operands.

use ir_core::conventions::{Axis, WorkgroupSize};
use ir_core::{
    BuiltIn, BuiltinFn, Decoration, Inst, InstKind, Module, Op, Opcode, Operand, ScalarKind, Value,
};

use super::facts::{Facts, is_exact, is_tracked};
use super::range::{Range, Sign};
use crate::edit::operands_of;
use crate::guards::{numeric_of, remainder_of};

/// The size of the workgroup along each axis, where it is fixed.
#[derive(Clone, Copy, Default)]
pub(super) struct Workgroup([Option<u32>; 3]);

impl Workgroup {
    pub(super) fn new(size: Option<WorkgroupSize>) -> Self {
        let Some(WorkgroupSize::Axes(axes)) = size else {
            return Self::default();
        };
        Self(axes.map(|axis| match axis {
            Axis::Fixed(size) => Some(size),
            Axis::Specialized(_) => None,
        }))
    }

    /// The range of a builtin variable, or of one of its components.
    fn range(self, module: &Module, variable: Value, component: Option<u64>) -> Option<Range> {
        let [x, y, z] = self.0.map(|it| it.map(i128::from));
        let count = match BuiltIn(module.decoration_literal(variable, Decoration::BuiltIn)?) {
            BuiltIn::LocalInvocationIndex => x? * y? * z?,
            BuiltIn::LocalInvocationId => match component {
                Some(axis) => (*[x, y, z].get(axis as usize)?)?,
                None => x?.max(y?).max(z?),
            },
            _ => return None,
        };
        Some(Range::new(0, count - 1))
    }
}

/// The sign that a builtin reads its integers with.
pub(super) fn sign_of(module: &Module, value: Value) -> Sign {
    match numeric_of(module, value).scalar.kind {
        ScalarKind::Sint => Sign::Signed,
        _ => Sign::Unsigned,
    }
}

/// The range of `value`, the tracked result of `inst`, if anything is known of it.
pub(super) fn range(
    module: &Module,
    facts: &mut Facts,
    workgroup: Workgroup,
    inst: Inst,
    value: Value,
) -> Option<Range> {
    use {Opcode as O, Sign::*};
    let of = |index| facts.range(module, module.arg(inst, index));
    let opcode = match module.op(inst) {
        Op::Ordinary(InstKind::Spirv(opcode)) => opcode,
        Op::Ordinary(InstKind::Load) => {
            let pointer = module.arg(inst, 0);
            return match operands_of(module, pointer, O::AccessChain) {
                Some(&[Operand::Value(variable), Operand::Value(index)]) => {
                    workgroup.range(module, variable, module.constant_bits(index))
                }
                _ => workgroup.range(module, pointer, None),
            };
        }
        Op::Ordinary(InstKind::Builtin(builtin)) => {
            let sign = sign_of(module, value);
            return match builtin {
                BuiltinFn::Min => Some(of(0).min(of(1), sign)),
                BuiltinFn::Max => Some(of(0).max(of(1), sign)),
                // With limits out of order, the result is undefined.
                BuiltinFn::Clamp if of(1).read(sign).high <= of(2).read(sign).low => {
                    Some(of(0).max(of(1), sign).min(of(2), sign))
                }
                _ => None,
            };
        }
        _ => return None,
    };
    Some(match opcode {
        O::IAdd => of(0).add(of(1)),
        O::ISub => match remainder_of(module, value) {
            Some([_, divisor]) if is_exact_remainder(module, inst) => {
                of(0).rem(facts.range(module, divisor), Signed)
            }
            _ => of(0).sub(of(1)),
        },
        O::SNegate => Range::new(0, 0).sub(of(0)),
        O::IMul => of(0).mul(of(1)),
        O::UDiv => of(0).div(of(1), Unsigned),
        O::SDiv => of(0).div(of(1), Signed),
        O::UMod => of(0).rem(of(1), Unsigned),
        // Vulkan leaves both undefined for a negative operand.
        O::SRem | O::SMod if of(0).signed().low >= 0 => of(0).rem(of(1), Signed),
        O::ShiftLeftLogical => of(0).shift_left(of(1)),
        O::ShiftRightLogical => of(0).shift_right(of(1), Unsigned),
        O::ShiftRightArithmetic => of(0).shift_right(of(1), Signed),
        O::BitwiseAnd => of(0).and(of(1)),
        O::BitwiseOr | O::BitwiseXor => of(0).or(of(1)),
        O::BitCount => Range::new(0, numeric_of(module, module.arg(inst, 0)).scalar.width),
        O::BitFieldUExtract if of(1).unsigned().high + of(2).unsigned().high <= 32 => {
            Range::new(0, (1i64 << of(2).unsigned().high) - 1)
        }
        O::UConvert | O::SConvert => {
            let span = 1i128
                << module
                    .numeric(module.type_of(module.arg(inst, 0)))?
                    .scalar
                    .width;
            let low = if opcode == O::SConvert { -span / 2 } else { 0 };
            Range::new(low, low + span - 1)
        }
        O::CompositeExtract => {
            let &[Operand::Value(whole), Operand::Literal(index)] = module.operands(inst) else {
                return None;
            };
            let load = operands_of(module, whole, O::Load).filter(|_| is_tracked(module, whole));
            let variable = load.and_then(|it| it[0].value());
            let own = variable.and_then(|it| workgroup.range(module, it, Some(index.into())));
            own.unwrap_or(of(0))
        }
        // A component that comes from neither vector is undefined.
        O::VectorShuffle if !module.operands(inst).contains(&Operand::Literal(u32::MAX)) => {
            of(0).union(of(1))
        }
        O::CompositeConstruct => {
            (module.args(inst).map(|it| facts.range(module, it))).reduce(Range::union)?
        }
        O::Select => {
            let [yes, no] = [(1, true), (2, false)].map(|(index, truth)| {
                let mark = facts.mark();
                facts.assume(module, module.arg(inst, 0), truth);
                let range = facts.range(module, module.arg(inst, index));
                facts.forget_since(mark);
                range
            });
            yes.union(no)
        }
        _ => return None,
    })
}

/// Whether the product and the quotient in a remainder have all their bits.
fn is_exact_remainder(module: &Module, difference: Inst) -> bool {
    let product = module.arg(difference, 1);
    let factors = module
        .def_inst(product)
        .into_iter()
        .flat_map(|it| module.args(it));
    factors.chain([product]).all(|it| is_exact(module, it))
}
