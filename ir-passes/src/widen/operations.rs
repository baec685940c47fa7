//! For each operation, which bits of its operands it looks at, and which it leaves in its result.

use ir_core::conventions::{Family, class_of};
use ir_core::{
    BuiltinFn, Capability, GroupOperation, InstKind, Op, Opcode, Operand, Scalar, ScalarKind,
    StorageClass, Value,
};

use super::fill::{Fill, Widener};

/// An instruction or an expression of specialization constants, whose values have their new types.
pub(super) struct Operation {
    pub(super) op: Op,
    pub(super) operands: Vec<Operand>,
    pub(super) result: Option<Value>,
}

/// The fill is that of the result, if it is narrow and need not be normal.
pub(super) enum Outcome {
    /// The operation stands, as it now is.
    Same(Option<Fill>),
    /// This value stands for it, perhaps with the other sign.
    Value(Value, Option<Fill>),
}

impl Operation {
    pub(super) fn arg(&self, index: usize) -> Value {
        self.operands[index]
            .value()
            .expect("the operand is a value")
    }

    pub(super) fn result(&self) -> Value {
        self.result.expect("the operation has a result")
    }

    fn args(&self) -> impl Iterator<Item = Value> + '_ {
        self.operands.iter().filter_map(|it| it.value())
    }
}

impl Widener<'_> {
    /// Gives the first operands these fills, and makes the others normal.
    fn prepare(&mut self, operation: &mut Operation, fills: &[Fill]) {
        let mut fills = fills.iter();
        for operand in &mut operation.operands {
            if let Operand::Value(value) = operand {
                *value = match fills.next() {
                    Some(&fill) => self.filled(*value, fill),
                    None => self.normal(*value),
                };
            }
        }
    }

    pub(super) fn operation(&mut self, it: &mut Operation) -> Outcome {
        use Opcode as O;
        const NONE: Fill = Fill::NONE;
        const ZERO: Fill = Fill::ZERO;
        const SIGN: Fill = Fill::SIGN;
        let opcode = match it.op {
            Op::Ordinary(InstKind::Builtin(function)) => return self.builtin(it, function),
            // The cases are zero-extended.
            Op::Ordinary(InstKind::Switch(_)) => {
                self.prepare(it, &[ZERO]);
                return Outcome::Same(None);
            }
            op => op.opcode().unwrap_or(O::Nop),
        };
        let fill = |index: usize| self.fill(it.arg(index));
        let is_narrow = it.result.is_some_and(|it| self.scalars[it].is_some());
        let (needs, gives): (&[Fill], _) = match opcode {
            O::IAdd | O::ISub | O::IMul | O::SNegate | O::BitFieldInsert => (&[NONE; 2], NONE),
            O::ShiftLeftLogical => (&[NONE], NONE),
            O::Not => (&[NONE], fill(0).and(SIGN)),
            O::BitwiseOr | O::BitwiseXor => (&[NONE; 2], fill(0).and(fill(1))),
            O::BitwiseAnd if fill(0) == Fill::BOTH || fill(1) == Fill::BOTH => {
                (&[NONE; 2], Fill::BOTH)
            }
            O::BitwiseAnd => (
                &[NONE; 2],
                fill(0).and(fill(1)).or(fill(0).or(fill(1)).and(ZERO)),
            ),
            O::UDiv | O::UMod => (&[ZERO; 2], ZERO),
            O::SRem | O::SMod => (&[SIGN; 2], SIGN),
            // The least number over -1 does not fit.
            O::SDiv => (&[SIGN; 2], NONE),
            O::ShiftRightLogical => (&[ZERO], ZERO),
            O::ShiftRightArithmetic => (&[SIGN], SIGN),
            O::BitFieldUExtract => (&[NONE], ZERO),
            O::BitFieldSExtract => (&[NONE], SIGN),
            O::BitCount => (&[ZERO], Fill::BOTH),
            O::ULessThan | O::ULessThanEqual | O::UGreaterThan | O::UGreaterThanEqual => {
                (&[ZERO; 2], NONE)
            }
            O::SLessThan | O::SLessThanEqual | O::SGreaterThan | O::SGreaterThanEqual => {
                (&[SIGN; 2], NONE)
            }
            O::IEqual | O::INotEqual => {
                let is_free = |it| self.module.constant(it).is_some() || self.fill(it).has(SIGN);
                (
                    if it.args().all(is_free) {
                        &[SIGN; 2]
                    } else {
                        &[ZERO; 2]
                    },
                    NONE,
                )
            }
            O::ConvertUToF => (&[ZERO], NONE),
            O::ConvertSToF => (&[SIGN], NONE),
            O::ConvertFToU | O::ConvertFToS | O::PtrDiff | O::Undef => (&[], NONE),
            O::PtrAccessChain | O::InBoundsPtrAccessChain => (&[NONE, SIGN], NONE),
            // A vertex buffer's format may be wider than the input.
            O::Load if class_of(self.module, it.arg(0)) == Some(StorageClass::Input) => (&[], NONE),
            O::UConvert | O::SConvert => return self.convert(it, opcode),
            O::Bitcast => return self.bitcast(it),
            O::BitReverse => {
                let (value, width) = (it.arg(0), self.old_numeric(it.arg(0)).scalar.width);
                let reversed = self.emit(opcode, self.module.type_of(value), &[value]);
                let low = self.shift(O::ShiftRightLogical, reversed, 32 - u32::from(width));
                return Outcome::Value(low, Some(ZERO));
            }
            O::CopyLogical
                if self.module.type_of(it.arg(0)) == self.module.type_of(it.result()) =>
            {
                return Outcome::Value(it.arg(0), None);
            }
            O::CopyObject | O::CompositeExtract | O::VectorExtractDynamic
                if self.scalars[it.arg(0)].is_some() =>
            {
                (&[NONE], fill(0))
            }
            O::CompositeConstruct | O::CompositeInsert | O::VectorShuffle | O::Select
                if is_narrow =>
            {
                let all = it
                    .args()
                    .map(|it| self.fill(it))
                    .fold(Fill::BOTH, Fill::and);
                return Outcome::Same(Some(all));
            }
            _ => match Family::of(opcode) {
                Family::WideArithmetic => return self.wide(it, opcode),
                Family::IntegerDot => return self.dot(it, opcode),
                Family::Subgroup | Family::Group if is_narrow => return self.group(it, opcode),
                _ => {
                    self.prepare(it, &[]);
                    return Outcome::Same(None);
                }
            },
        };
        self.prepare(it, needs);
        Outcome::Same(Some(gives))
    }

    fn builtin(&mut self, it: &mut Operation, function: BuiltinFn) -> Outcome {
        let (needs, gives): (&[Fill], _) = match function {
            // The magnitude of the least number fits only with no sign.
            BuiltinFn::Abs => (&[], Some(Fill::ZERO)),
            BuiltinFn::FindLsb | BuiltinFn::FindMsb => (&[], Some(Fill::SIGN)),
            BuiltinFn::Ldexp => (&[Fill::NONE, Fill::SIGN], None),
            _ => (&[], None),
        };
        self.prepare(it, needs);
        Outcome::Same(gives)
    }

    fn convert(&mut self, it: &mut Operation, opcode: Opcode) -> Outcome {
        let (source, result) = (it.arg(0), it.result());
        let [from, to] = [source, result].map(|it| self.old_numeric(it).scalar.width);
        let extension = Fill::by_sign(opcode == Opcode::SConvert);
        let fill = if from < to {
            self.prepare(it, &[extension]);
            match self.scalars[source] {
                Some(_) => extension.or(Fill::SIGN),
                None => Fill::NONE,
            }
        } else if self.numeric(source).scalar.width == 32 {
            self.fill_when_cut(source, to)
        } else {
            Fill::NONE
        };
        match self.numeric(source).scalar.width == self.numeric(result).scalar.width {
            true => Outcome::Value(it.arg(0), Some(fill)),
            false => Outcome::Same(Some(fill)),
        }
    }

    /// A word has room for the low and the high half.
    fn wide(&mut self, it: &mut Operation, opcode: Opcode) -> Outcome {
        let scalar = self.old_numeric(it.arg(0)).scalar;
        let (ty, width) = (self.module.type_of(it.arg(0)), scalar.width);
        let fill = Fill::by_sign(opcode == Opcode::SMulExtended);
        self.prepare(it, &[fill; 2]);
        let (operator, shift, amount) = match opcode {
            Opcode::IAddCarry => (Opcode::IAdd, Opcode::ShiftRightLogical, width),
            Opcode::ISubBorrow => (Opcode::ISub, Opcode::ShiftRightLogical, 31),
            Opcode::UMulExtended => (Opcode::IMul, Opcode::ShiftRightLogical, width),
            _ => (Opcode::IMul, Opcode::ShiftRightArithmetic, width),
        };
        let whole = self.emit(operator, ty, &[it.arg(0), it.arg(1)]);
        let low = self.extend(whole, width, Fill::normal(scalar));
        let mut high = self.shift(shift, whole, amount.into());
        if fill != Fill::normal(scalar) {
            high = self.extend(high, width, Fill::normal(scalar));
        }
        (it.op, it.operands) = (
            Opcode::CompositeConstruct.into(),
            vec![low.into(), high.into()],
        );
        Outcome::Same(None)
    }

    fn dot(&mut self, it: &mut Operation, opcode: Opcode) -> Outcome {
        let (plain, signs) = match opcode {
            Opcode::SDot | Opcode::SDotAccSat => (Opcode::SDot, [true, true]),
            Opcode::UDot | Opcode::UDotAccSat => (Opcode::UDot, [false, false]),
            _ => (Opcode::SUDot, [true, false]),
        };
        if self.scalars[it.arg(0)].is_some() {
            self.module
                .require_capability(Capability::DotProductInputAll);
        }
        let [left, right] = signs.map(Fill::by_sign);
        self.prepare(it, &[left, right, left]);
        let Scalar { kind, width } = self.old_numeric(it.result()).scalar;
        if width >= 32 {
            return Outcome::Same(None);
        }
        // The sum is made in a word, and then cut or saturated.
        let word = if signs[0] { Scalar::I32 } else { Scalar::U32 };
        let accumulator = (plain != opcode).then(|| it.operands.remove(2));
        let ty = self.module.scalar_type(word);
        let mut sum = self.emit_operands(plain.into(), ty, &it.operands);
        let resize = if signs[0] {
            Opcode::SConvert
        } else {
            Opcode::UConvert
        };
        let is_kept = self.scalars[it.result()].is_none();
        if let Some(Operand::Value(mut start)) = accumulator {
            if is_kept {
                start = self.emit(resize, word, &[start]);
            }
            sum = self.emit(Opcode::IAdd, word, &[sum, start]);
            let greatest = u32::MAX >> (32 - width + u8::from(signs[0]));
            sum = self.with_constant(BuiltinFn::Min, sum, greatest);
            if signs[0] {
                sum = self.with_constant(BuiltinFn::Max, sum, !greatest);
            }
        }
        if is_kept {
            sum = self.emit(Opcode::SConvert, Scalar { kind, width }, &[sum]);
        }
        Outcome::Value(
            sum,
            Some(if accumulator.is_some() {
                left
            } else {
                Fill::NONE
            }),
        )
    }

    fn group(&mut self, it: &mut Operation, opcode: Opcode) -> Outcome {
        use Opcode as O;
        let fill = match opcode {
            O::GroupNonUniformSMin | O::GroupSMin | O::GroupSMinNonUniformAMD => Fill::SIGN,
            O::GroupNonUniformSMax | O::GroupSMax | O::GroupSMaxNonUniformAMD => Fill::SIGN,
            O::GroupNonUniformUMin | O::GroupUMin | O::GroupUMinNonUniformAMD => Fill::ZERO,
            O::GroupNonUniformUMax | O::GroupUMax | O::GroupUMaxNonUniformAMD => Fill::ZERO,
            // Only arithmetic has a group operation.
            _ if it.operands.iter().any(|it| it.literal().is_some()) => Fill::NONE,
            _ => {
                self.prepare(it, &[]);
                return Outcome::Same(None);
            }
        };
        let how = it.operands[1].literal().map(GroupOperation);
        let has_identity = !matches!(
            how,
            Some(
                GroupOperation::Reduce
                    | GroupOperation::InclusiveScan
                    | GroupOperation::ClusteredReduce
            )
        );
        if fill == Fill::NONE || !has_identity {
            self.prepare(it, &[Fill::NONE, fill]);
            return Outcome::Same(Some(fill));
        }
        // The first invocation gets the greatest or least word, whose high bits are the right number.
        self.prepare(it, &[Fill::NONE; 2]);
        let spare = 32 - u32::from(self.old_numeric(it.result()).scalar.width);
        it.operands[2] = self.shift(O::ShiftLeftLogical, it.arg(2), spare).into();
        let high = self.emit_operands(it.op, self.module.type_of(it.result()), &it.operands);
        let shift = match fill {
            Fill::SIGN => O::ShiftRightArithmetic,
            _ => O::ShiftRightLogical,
        };
        Outcome::Value(self.shift(shift, high, spare), Some(fill))
    }
}

pub(super) fn is_float(scalar: Scalar) -> bool {
    scalar.kind == ScalarKind::Float
}
