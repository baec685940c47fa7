//! SPIR-V's arithmetic, logic and conversions. By now the types of integers have the signs that
//! their opcodes mean.

use ir_core::conventions::pointee_of;
use ir_core::{Numeric, Opcode, Operand, Scalar, ScalarKind, Type, TypeKind, Value};
use text_writer::helpers::Helper;
use text_writer::survey::Behaviour;

use super::helpers;
use super::value::{Level, Traits};
use super::{CLOSE, COMMA, GAP, OPEN, Printer, put};

/// An operator, with the space after it.
#[inline]
pub(super) fn binary(opcode: Opcode) -> Option<(&'static str, Level)> {
    use {Level::*, Opcode as O};
    Some(match opcode {
        O::IAdd | O::FAdd => ("+ ", Sum),
        O::ISub | O::FSub => ("- ", Sum),
        O::IMul | O::FMul | O::VectorTimesScalar | O::MatrixTimesScalar => ("* ", Product),
        O::VectorTimesMatrix | O::MatrixTimesVector | O::MatrixTimesMatrix => ("* ", Product),
        O::FDiv => ("/ ", Product),
        O::FRem => ("% ", Product),
        O::UDiv | O::SDiv => ("/ ", Product),
        O::UMod | O::SRem => ("% ", Product),
        O::ShiftLeftLogical => ("<< ", Shift),
        O::ShiftRightLogical | O::ShiftRightArithmetic => (">> ", Shift),
        O::BitwiseAnd => ("& ", Bits),
        O::BitwiseOr => ("| ", Bits),
        O::BitwiseXor => ("^ ", Bits),
        _ => return None,
    })
}

/// A comparison: its operator, and that of its negation unless a NaN could tell the two apart.
#[inline]
fn comparison(opcode: Opcode) -> Option<(&'static str, Option<&'static str>)> {
    use Opcode as O;
    let (less, at_most, greater, at_least) = ("< ", "<= ", "> ", ">= ");
    Some(match opcode {
        O::IEqual | O::LogicalEqual => ("== ", Some("!= ")),
        O::INotEqual | O::LogicalNotEqual => ("!= ", Some("== ")),
        O::ULessThan | O::SLessThan => (less, Some(at_least)),
        O::ULessThanEqual | O::SLessThanEqual => (at_most, Some(greater)),
        O::UGreaterThan | O::SGreaterThan => (greater, Some(at_most)),
        O::UGreaterThanEqual | O::SGreaterThanEqual => (at_least, Some(less)),
        O::FOrdEqual => ("== ", None),
        O::FOrdLessThan => (less, None),
        O::FOrdLessThanEqual => (at_most, None),
        O::FOrdGreaterThan => (greater, None),
        O::FOrdGreaterThanEqual => (at_least, None),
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
        Opcode::BitCount => "countOneBits",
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
        Opcode::SMod => (&helpers::S_MOD, false),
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
        self.numeric(value)
            .map_or(ScalarKind::Float, |it| it.scalar.kind)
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
        if let Some((operator, level)) = binary(opcode) {
            self.binary(operator, level, [arg(0), arg(1)], place);
        } else if let Opcode::CompositeConstruct | Opcode::VectorShuffle = opcode {
            self.construct(opcode, ty, operands, place);
        } else if opcode == Opcode::CompositeExtract {
            self.value(arg(0), Level::Postfix);
            self.path(
                self.module.type_of(arg(0)),
                operands.iter().filter_map(|it| it.literal()),
            );
        } else if let Some((operator, _)) = comparison(opcode) {
            self.compare(operator, [arg(0), arg(1)], place);
        } else {
            return self.conversion(opcode, result, operands, place)
                || self.call_like(opcode, ty, operands, place)
                || self.rare_operation(opcode, ty, operands, place);
        }
        true
    }

    #[inline]
    fn binary(&mut self, operator: &str, level: Level, [left, right]: [Value; 2], place: Level) {
        let (left_place, right_place) = match level {
            Level::Sum => (Level::Sum, Level::Term),
            Level::Product => (Level::Product, Level::Unary),
            _ => (Level::Unary, Level::Unary),
        };
        self.chain(level, place, |p| {
            put!(p, (left, left_place), GAP, operator);
            if level == Level::Shift {
                p.checked(right, None, right_place, |amount| amount < 32);
            } else if matches!(operator, "/ " | "% ") && p.kind(right) != ScalarKind::Float {
                p.checked(right, None, right_place, |divisor| divisor != 0);
            } else {
                p.value(right, right_place);
            }
        });
    }

    fn compare(&mut self, operator: &str, [left, right]: [Value; 2], place: Level) {
        let level = if operator == "< " {
            Level::Less
        } else {
            Level::Compare
        };
        self.chain(level, place, |p| {
            put!(
                p,
                (left, Level::Compared),
                GAP,
                operator,
                (right, Level::Compared)
            );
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
            Some((inst, _, Some((_, Some(negated))))) => {
                self.compare(negated, [module.arg(inst, 0), module.arg(inst, 1)], place);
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
        let is_integer = |it: Numeric| it.scalar.is_int() && it.count == result.count;
        match (opcode, self.numeric(value)) {
            (Opcode::Bitcast, Some(from)) if from == result => self.value(value, place),
            (Opcode::Bitcast, Some(from)) if is_integer(from) && is_integer(result) => {
                self.value_as(value, result.scalar.kind, place);
            }
            (Opcode::Bitcast, _) => put!(self, "bitcast<", result, ">", OPEN, value, CLOSE),
            (
                Opcode::ConvertFToS
                | Opcode::ConvertFToU
                | Opcode::ConvertSToF
                | Opcode::ConvertUToF
                | Opcode::FConvert
                | Opcode::SConvert
                | Opcode::UConvert,
                _,
            ) => put!(self, result, "(", value, ")"),
            _ => return false,
        }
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
        let mut unary = |operator| {
            self.bracketed(Level::Unary, place, |p| {
                put!(p, operator, (arg(0), Level::Postfix))
            });
        };
        match opcode {
            Opcode::FNegate | Opcode::SNegate => unary("-"),
            Opcode::Not => unary("~"),
            Opcode::LogicalNot => self.condition(arg(0), false, place),
            Opcode::LogicalAnd => self.logical("& ", Level::And, [arg(0), arg(1)], place),
            Opcode::LogicalOr => self.logical("| ", Level::Or, [arg(0), arg(1)], place),
            Opcode::Select if result.is_some() => self.apply("select", [arg(2), arg(1), arg(0)]),
            Opcode::Select => {
                self.call_helper_for(&helpers::CHOOSE, ty);
                self.apply("", [arg(2), arg(1), arg(0)]);
            }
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
            Opcode::BitFieldInsert => {
                put!(self, "insertBits", OPEN, arg(0), COMMA, arg(1), COMMA);
                self.bit_range(arg(2), arg(3));
            }
            Opcode::BitFieldSExtract | Opcode::BitFieldUExtract => {
                put!(self, "extractBits", OPEN, arg(0), COMMA);
                self.bit_range(arg(1), arg(2));
            }
            Opcode::ArrayLength => self.converted(ScalarKind::Uint, result, place, |p, _| {
                put!(p, "arrayLength(&", (arg(0), Level::Postfix));
                if !p.lowered.layouts.bare.contains(&p.resolve(arg(0))) {
                    p.part(
                        pointee_of(module, arg(0)),
                        operands[1].literal().unwrap_or(0),
                    );
                }
                put!(p, ")");
            }),
            _ => return false,
        }
        true
    }

    /// SPIR-V works out both operands, so the second may be skipped only if that cannot be seen.
    fn logical(&mut self, eager: &str, level: Level, [left, right]: [Value; 2], place: Level) {
        let must_run = Behaviour::WRITES | Behaviour::CONVERGENT;
        let is_scalar = self.numeric(left).is_some_and(|it| it.count == 1);
        if is_scalar && !self.tree().behaviour(right).has(must_run) {
            self.lazy(level, [left, right], place);
        } else {
            self.binary(eager, Level::Bits, [left, right], place);
        }
    }

    /// Writes the last two arguments of `insertBits` or `extractBits`.
    fn bit_range(&mut self, offset: Value, count: Value) {
        let known = self.known_scalar(count);
        let is_unchecked = !self.traits(count).has(Traits::CONSTANT);
        self.checked(offset, None, Level::Any, |offset| {
            is_unchecked || known.is_some_and(|it| offset + it <= 32)
        });
        put!(self, COMMA, count, CLOSE);
    }
}
