//! SPIR-V's arithmetic, logic and conversions. Its opcodes say whether they are signed, and WGSL's
//! operators go by type, so operands and results are converted where the two differ.

use ir_core::ScalarKind::{Bool, Float, Sint, Uint};
use ir_core::{Numeric, Opcode, Operand, Scalar, ScalarKind, Type, TypeKind, Value};

use super::constants::components;
use super::helpers::{self, Helper};
use super::value::{Level, Traits};
use super::{Printer, put};
use crate::survey::{Behaviour, pointee_of};

/// An operator, and the kind that its operands must have if that is not the result's.
#[inline]
pub(super) fn binary(opcode: Opcode) -> Option<(&'static str, Level, Option<ScalarKind>)> {
    use {Level::*, Opcode as O};
    Some(match opcode {
        O::IAdd | O::FAdd => (" + ", Sum, None),
        O::ISub | O::FSub => (" - ", Sum, None),
        O::IMul | O::FMul | O::VectorTimesScalar | O::MatrixTimesScalar => (" * ", Product, None),
        O::VectorTimesMatrix | O::MatrixTimesVector | O::MatrixTimesMatrix => {
            (" * ", Product, None)
        }
        O::FDiv => (" / ", Product, None),
        O::FRem => (" % ", Product, None),
        O::UDiv => (" / ", Product, Some(Uint)),
        O::SDiv => (" / ", Product, Some(Sint)),
        O::UMod => (" % ", Product, Some(Uint)),
        O::SRem => (" % ", Product, Some(Sint)),
        O::ShiftLeftLogical => (" << ", Shift, None),
        O::ShiftRightLogical => (" >> ", Shift, Some(Uint)),
        O::ShiftRightArithmetic => (" >> ", Shift, Some(Sint)),
        O::BitwiseAnd => (" & ", Bits, None),
        O::BitwiseOr => (" | ", Bits, None),
        O::BitwiseXor => (" ^ ", Bits, None),
        _ => return None,
    })
}

/// A comparison: its operator, that of its negation unless a NaN could tell the two apart, and the
/// kind of its operands if the first does not decide that.
#[inline]
fn comparison(opcode: Opcode) -> Option<(&'static str, Option<&'static str>, Option<ScalarKind>)> {
    use Opcode as O;
    let (less, at_most, greater, at_least) = (" < ", " <= ", " > ", " >= ");
    Some(match opcode {
        O::IEqual | O::LogicalEqual => (" == ", Some(" != "), None),
        O::INotEqual | O::LogicalNotEqual => (" != ", Some(" == "), None),
        O::ULessThan => (less, Some(at_least), Some(Uint)),
        O::SLessThan => (less, Some(at_least), Some(Sint)),
        O::ULessThanEqual => (at_most, Some(greater), Some(Uint)),
        O::SLessThanEqual => (at_most, Some(greater), Some(Sint)),
        O::UGreaterThan => (greater, Some(at_most), Some(Uint)),
        O::SGreaterThan => (greater, Some(at_most), Some(Sint)),
        O::UGreaterThanEqual => (at_least, Some(less), Some(Uint)),
        O::SGreaterThanEqual => (at_least, Some(less), Some(Sint)),
        O::FOrdEqual => (" == ", None, None),
        O::FOrdLessThan => (less, None, None),
        O::FOrdLessThanEqual => (at_most, None, None),
        O::FOrdGreaterThan => (greater, None, None),
        O::FOrdGreaterThanEqual => (at_least, None, None),
        _ => return None,
    })
}

/// The ordered comparison whose negation an unordered one is.
fn opposite(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        Opcode::FUnordEqual => Opcode::FOrdNotEqual,
        Opcode::FUnordNotEqual => Opcode::FOrdEqual,
        Opcode::FUnordLessThan => Opcode::FOrdGreaterThanEqual,
        Opcode::FUnordLessThanEqual => Opcode::FOrdGreaterThan,
        Opcode::FUnordGreaterThan => Opcode::FOrdLessThanEqual,
        Opcode::FUnordGreaterThanEqual => Opcode::FOrdLessThan,
        _ => return None,
    })
}

/// The function that takes an opcode's operands as they are.
fn function(opcode: Opcode) -> Option<&'static str> {
    Some(match opcode {
        Opcode::Dot => "dot",
        Opcode::Transpose => "transpose",
        Opcode::Any => "any",
        Opcode::All => "all",
        Opcode::QuantizeToF16 => "quantizeToF16",
        Opcode::BitReverse => "reverseBits",
        Opcode::FmaKHR => "fma",
        _ => return None,
    })
}

fn derivative(opcode: Opcode) -> Option<&'static str> {
    Some(match opcode {
        Opcode::DPdx => "dpdx",
        Opcode::DPdy => "dpdy",
        Opcode::Fwidth => "fwidth",
        Opcode::DPdxFine => "dpdxFine",
        Opcode::DPdyFine => "dpdyFine",
        Opcode::FwidthFine => "fwidthFine",
        Opcode::DPdxCoarse => "dpdxCoarse",
        Opcode::DPdyCoarse => "dpdyCoarse",
        Opcode::FwidthCoarse => "fwidthCoarse",
        _ => return None,
    })
}

/// The helper that takes an opcode's operands as they are, and whether it needs the result's type.
fn helper(opcode: Opcode) -> Option<(&'static Helper, bool)> {
    Some(match opcode {
        Opcode::IsNan => (&helpers::IS_NAN, false),
        Opcode::IsInf => (&helpers::IS_INF, false),
        Opcode::FOrdNotEqual => (&helpers::DIFFERS, false),
        Opcode::FMod => (&helpers::F_MOD, false),
        Opcode::IAddCarry => (&helpers::ADD_CARRY, true),
        Opcode::ISubBorrow => (&helpers::SUB_BORROW, true),
        Opcode::UMulExtended => (&helpers::U_MUL_WIDE, true),
        Opcode::SMulExtended => (&helpers::S_MUL_WIDE, true),
        _ => return None,
    })
}

#[inline]
fn value_at(operands: &[Operand], index: usize) -> Value {
    operands[index].value().expect("the operand is a value")
}

impl Printer<'_> {
    /// The kind of a scalar or vector. A matrix is of floats.
    #[inline]
    pub(super) fn kind(&self, value: Value) -> ScalarKind {
        self.numeric(value).map_or(Float, |it| it.scalar.kind)
    }

    /// Writes an operation that touches no resource, and says whether it is one.
    #[inline]
    pub(super) fn operation(
        &mut self,
        opcode: Opcode,
        ty: Type,
        operands: &[Operand],
        place: Level,
    ) -> bool {
        let result = self.module.numeric(ty);
        let arg = |index| value_at(operands, index);
        if let Some((operator, level, kind)) = binary(opcode) {
            let kind = kind.unwrap_or(result.map_or(Float, |it| it.scalar.kind));
            self.converted(kind, result, place, |p, place| {
                p.bracketed(level, place, |p| {
                    p.binary(operator, level, kind, [arg(0), arg(1)])
                });
            });
        } else if let Opcode::CompositeConstruct | Opcode::VectorShuffle = opcode {
            self.construct(opcode, ty, operands, place);
        } else if opcode == Opcode::CompositeExtract {
            self.value(arg(0), Level::Postfix);
            self.path(
                self.module.type_of(arg(0)),
                operands.iter().filter_map(|it| it.literal()),
            );
        } else if let Some((operator, _, kind)) = comparison(opcode) {
            self.compare(operator, kind, [arg(0), arg(1)], place);
        } else {
            return self.conversion(opcode, result, operands, place)
                || self.call_like(opcode, ty, operands, place)
                || self.rare_operation(opcode, ty, operands, place);
        }
        true
    }

    #[inline]
    fn binary(
        &mut self,
        operator: &str,
        level: Level,
        kind: ScalarKind,
        [left, right]: [Value; 2],
    ) {
        let (left_place, right_place) = match level {
            Level::Sum => (Level::Sum, Level::Product),
            Level::Product => (Level::Product, Level::Unary),
            _ => (Level::Unary, Level::Unary),
        };
        self.value_as(left, kind, left_place);
        put!(self, operator);
        if level == Level::Shift {
            self.checked(right, Uint, right_place, |amount| amount < 32);
        } else if kind != Float && matches!(operator, " / " | " % ") {
            self.checked(right, kind, right_place, |divisor| divisor != 0);
        } else {
            self.value_as(right, kind, right_place);
        }
    }

    fn compare(
        &mut self,
        operator: &str,
        kind: Option<ScalarKind>,
        [left, right]: [Value; 2],
        place: Level,
    ) {
        let kind = kind.unwrap_or(self.kind(left));
        let level = if operator == " < " {
            Level::Less
        } else {
            Level::Compare
        };
        self.bracketed(level, place, |p| {
            p.value_as(left, kind, Level::Sum);
            put!(p, operator);
            p.value_as(right, kind, Level::Sum);
        });
    }

    /// Writes what is true when `value` equals `when`.
    pub(super) fn condition(&mut self, value: Value, when: bool, place: Level) {
        if when {
            return self.value(value, place);
        }
        let module = self.module;
        let inline = self
            .inline_inst(value)
            .and_then(|it| Some((it, module.op(it).opcode()?)));
        match inline.map(|(inst, opcode)| (inst, opcode, comparison(opcode))) {
            Some((inst, Opcode::LogicalNot, _)) => self.value(module.arg(inst, 0), place),
            Some((inst, _, Some((_, Some(negated), kind)))) => {
                self.compare(
                    negated,
                    kind,
                    [module.arg(inst, 0), module.arg(inst, 1)],
                    place,
                );
            }
            _ => self.bracketed(Level::Unary, place, |p| put!(p, "!", (value, Level::Unary))),
        }
    }

    fn conversion(
        &mut self,
        opcode: Opcode,
        result: Option<Numeric>,
        operands: &[Operand],
        place: Level,
    ) -> bool {
        let (Some(result), &[Operand::Value(value)]) = (result, operands) else {
            return false;
        };
        let (from, to) = match opcode {
            Opcode::ConvertFToS => (Float, Sint),
            Opcode::ConvertFToU => (Float, Uint),
            Opcode::ConvertSToF => (Sint, Float),
            Opcode::ConvertUToF => (Uint, Float),
            Opcode::FConvert | Opcode::SConvert | Opcode::UConvert => (Bool, result.scalar.kind),
            Opcode::Bitcast => {
                match self.numeric(value) {
                    Some(from) if from == result => self.value(value, place),
                    Some(from)
                        if from.count == result.count
                            && from.scalar.is_int()
                            && result.scalar.is_int() =>
                    {
                        self.value_as(value, result.scalar.kind, place);
                    }
                    _ => put!(self, "bitcast<", result, ">(", value, ")"),
                }
                return true;
            }
            _ => return false,
        };
        self.converted(to, Some(result), place, |p, _| {
            put!(
                p,
                Scalar {
                    kind: to,
                    ..result.scalar
                }
                .vec(result.count),
                "("
            );
            p.value_as(value, from, Level::Any);
            put!(p, ")");
        });
        true
    }

    fn call_like(&mut self, opcode: Opcode, ty: Type, operands: &[Operand], place: Level) -> bool {
        let args = operands.iter().filter_map(|it| it.value());
        if let Some(name) = function(opcode) {
            self.apply(name, args);
        } else if let Some(name) = derivative(opcode) {
            self.takes_derivative();
            match self.module.numeric(ty).filter(|it| it.scalar.width != 32) {
                Some(it) => put!(
                    self,
                    it,
                    "(",
                    name,
                    "(",
                    Scalar::F32.vec(it.count),
                    "(",
                    value_at(operands, 0),
                    ")))"
                ),
                None => self.apply(name, args),
            }
        } else if let Some((helper, needs_result)) = helper(opcode)
            && let Some(operand) = self.numeric(value_at(operands, 0))
        {
            self.call_helper(helper, operand, needs_result.then_some(ty));
            self.apply("", args);
        } else if let Some(ordered) = opposite(opcode) {
            self.bracketed(Level::Unary, place, |p| {
                put!(p, "!");
                p.operation(ordered, ty, operands, Level::Unary);
            });
        } else {
            return false;
        }
        true
    }

    fn rare_operation(
        &mut self,
        opcode: Opcode,
        ty: Type,
        operands: &[Operand],
        place: Level,
    ) -> bool {
        let module = self.module;
        let result = module.numeric(ty);
        let arg = |index| value_at(operands, index);
        let mut unary = |operator, kind| {
            self.converted(kind, result, place, |p, place| {
                p.bracketed(Level::Unary, place, |p| {
                    put!(p, operator);
                    p.value_as(arg(0), kind, Level::Postfix);
                });
            });
        };
        match opcode {
            Opcode::FNegate => unary("-", Float),
            Opcode::SNegate => unary("-", Sint),
            Opcode::Not => unary("~", result.map_or(Uint, |it| it.scalar.kind)),
            Opcode::LogicalNot => self.condition(arg(0), false, place),
            Opcode::LogicalAnd => {
                self.logical([" && ", " & "], Level::And, [arg(0), arg(1)], place)
            }
            Opcode::LogicalOr => self.logical([" || ", " | "], Level::Or, [arg(0), arg(1)], place),
            Opcode::Select if result.is_some() => self.apply("select", [arg(2), arg(1), arg(0)]),
            Opcode::Select => {
                self.call_helper_for(&helpers::CHOOSE, ty);
                self.apply("", [arg(2), arg(1), arg(0)]);
            }
            Opcode::SMod => self.converted(Sint, result, place, |p, _| {
                p.signed_modulo([arg(0), arg(1)])
            }),
            Opcode::VectorExtractDynamic => {
                self.value(arg(0), Level::Postfix);
                self.subscript(module.type_of(arg(0)), arg(1));
            }
            Opcode::OuterProduct
                if let (TypeKind::Matrix { count, .. }, Some(column)) =
                    (module.type_kind(ty), self.numeric(arg(0))) =>
            {
                let by_count = [&helpers::OUTER_2, &helpers::OUTER_3, &helpers::OUTER_4];
                self.call_helper(by_count[count as usize - 2], column, Some(ty));
                self.apply("", [arg(0), arg(1)]);
            }
            Opcode::BitCount => {
                self.converted(self.kind(arg(0)), result, place, |p, _| {
                    p.apply("countOneBits", [arg(0)])
                });
            }
            Opcode::BitFieldInsert => {
                put!(self, "insertBits(", arg(0), ", ", arg(1), ", ");
                self.bit_range(arg(2), arg(3));
            }
            Opcode::BitFieldSExtract | Opcode::BitFieldUExtract => {
                let kind = if opcode == Opcode::BitFieldSExtract {
                    Sint
                } else {
                    Uint
                };
                self.converted(kind, result, place, |p, _| {
                    put!(p, "extractBits(");
                    p.value_as(arg(0), kind, Level::Any);
                    put!(p, ", ");
                    p.bit_range(arg(1), arg(2));
                });
            }
            Opcode::ArrayLength => self.converted(Uint, result, place, |p, _| {
                put!(p, "arrayLength(&", (arg(0), Level::Postfix));
                p.part(
                    pointee_of(module, arg(0)),
                    operands[1].literal().unwrap_or(0),
                );
                put!(p, ")");
            }),
            _ => return false,
        }
        true
    }

    /// SPIR-V works out both operands, so the second may be skipped only if that cannot be seen.
    fn logical(
        &mut self,
        [lazy, eager]: [&str; 2],
        level: Level,
        [left, right]: [Value; 2],
        place: Level,
    ) {
        let must_run = Behaviour::WRITES | Behaviour::CONVERGENT;
        let is_scalar = self.numeric(left).is_some_and(|it| it.count == 1);
        if is_scalar && !self.slots[self.resolve(right)].behaviour.has(must_run) {
            self.bracketed(level, place, |p| {
                put!(p, (left, level), lazy, (right, level))
            });
        } else {
            self.bracketed(Level::Bits, place, |p| {
                p.binary(eager, Level::Bits, Bool, [left, right])
            });
        }
    }

    fn signed_modulo(&mut self, operands: [Value; 2]) {
        let ty = Scalar::I32.vec(self.numeric(operands[0]).map_or(1, |it| it.count));
        self.call_helper(&helpers::S_MOD, ty, None);
        put!(self, "(");
        self.list(operands, |p, it, place| p.value_as(it, Sint, place));
        put!(self, ")");
    }

    /// Writes the last two arguments of `insertBits` or `extractBits`.
    fn bit_range(&mut self, offset: Value, count: Value) {
        let known = components(self.module, self.resolve(count)).map(|it| it[0]);
        let is_unchecked = !self.traits(count).has(Traits::CONSTANT);
        self.checked(offset, Uint, Level::Any, |offset| {
            is_unchecked || known.is_some_and(|it| offset + it <= 32)
        });
        put!(self, ", ");
        self.value_as(count, Uint, Level::Any);
        put!(self, ")");
    }
}
