//! What the high bits of a widened integer hold, and the code that fills them.

use ir_core::hash::FastMap;
use ir_core::{
    Builder, Id, IdMap, Inst, IntoType, Module, Numeric, Op, Opcode, Operand, Scalar, ScalarKind,
    Type, Value, ValueDef,
};

use crate::fold::{from_lanes, lanes};

/// What is known of the bits above an integer's own. A small positive number has both fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Fill(u8);

impl Fill {
    pub(super) const NONE: Self = Self(0);
    /// They are zeros.
    pub(super) const ZERO: Self = Self(1);
    /// They are copies of its highest bit.
    pub(super) const SIGN: Self = Self(2);
    pub(super) const BOTH: Self = Self(3);

    pub(super) fn normal(scalar: Scalar) -> Self {
        Self::by_sign(scalar.kind == ScalarKind::Sint)
    }

    pub(super) fn by_sign(is_signed: bool) -> Self {
        if is_signed { Self::SIGN } else { Self::ZERO }
    }

    pub(super) fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// That of a word, as an integer of `width` bits.
    fn of_word(word: u32, width: u8) -> Self {
        let spare = 32 - u32::from(width);
        let is_signed = word.leading_zeros().max(word.leading_ones()) > spare;
        Self(u8::from(word.leading_zeros() >= spare) | u8::from(is_signed) << 1)
    }
}

pub(super) struct Widener<'m> {
    pub(super) module: &'m mut Module,
    /// What each narrow scalar or vector was made of.
    pub(super) scalars: IdMap<Value, Option<Scalar>>,
    /// A value with no entry is normal.
    pub(super) fills: IdMap<Value, Option<Fill>>,
    /// New code goes before this. With none, it is specialization constants.
    pub(super) anchor: Option<Inst>,
    extended: FastMap<(Value, Fill), Value>,
    old_values: usize,
}

impl<'m> Widener<'m> {
    pub(super) fn new(
        module: &'m mut Module,
        scalars: IdMap<Value, Option<Scalar>>,
        fills: IdMap<Value, Option<Fill>>,
    ) -> Self {
        Self {
            old_values: module.value_count(),
            module,
            scalars,
            fills,
            anchor: None,
            extended: FastMap::default(),
        }
    }

    pub(super) fn is_new(&self, value: Value) -> bool {
        value.index() >= self.old_values
    }

    pub(super) fn numeric(&self, value: Value) -> Numeric {
        self.module
            .numeric(self.module.type_of(value))
            .expect("it is a number")
    }

    /// What a number was before it was widened.
    pub(super) fn old_numeric(&self, value: Value) -> Numeric {
        let numeric = self.numeric(value);
        self.scalars[value].map_or(numeric, |it| it.vec(numeric.count))
    }

    /// Any value that was not narrow has both fills, since it has no spare bits.
    pub(super) fn fill(&self, value: Value) -> Fill {
        let Some(scalar) = self.scalars[value] else {
            return Fill::BOTH;
        };
        let known = || self.fill_of_constant(value, scalar.width);
        self.fills[value]
            .or_else(known)
            .unwrap_or(Fill::normal(scalar))
    }

    fn fill_of_constant(&self, value: Value, width: u8) -> Option<Fill> {
        let words = lanes(self.module, value)?.into_iter();
        words
            .map(|it| Fill::of_word(it as u32, width))
            .reduce(Fill::and)
    }

    /// The fill that a word has when it is cut to `width` bits, as far as its last step shows.
    pub(super) fn fill_when_cut(&self, mut word: Value, width: u8) -> Fill {
        while let Some(&[Operand::Value(source)]) =
            crate::edit::operands_of(self.module, word, Opcode::CopyObject)
        {
            word = source;
        }
        let known = |operand: Operand| lanes(self.module, operand.value()?);
        let greatest = match self.module.def_op(word).map(|(op, it)| (op.opcode(), it)) {
            Some((Some(Opcode::BitwiseAnd), &[_, mask])) => {
                known(mask).map(|it| it.iter().fold(0, |all, &it| all | it as u32))
            }
            Some((Some(Opcode::ShiftRightLogical), &[_, amount])) => {
                let least = known(amount).and_then(|it| it.into_iter().min());
                least.and_then(|it| u32::MAX.checked_shr(it as u32))
            }
            _ => return self.fill_of_constant(word, width).unwrap_or(Fill::NONE),
        };
        let greatest = greatest.filter(|it| it.leading_zeros() > 0);
        greatest.map_or(Fill::NONE, |it| Fill::of_word(it, width))
    }

    pub(super) fn emit_operands(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Value {
        if let Some(folded) = crate::fold_constant(self.module, op, ty, operands) {
            return folded;
        } else if let Some(anchor) = self.anchor {
            return Builder::before(self.module, anchor).emit(op, ty, operands);
        }
        self.expression(op, ty, operands)
    }

    /// An expression of specialization constants.
    pub(super) fn expression(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Value {
        let opcode = op.opcode().expect("an expression has an opcode");
        let operands = [&[Operand::Literal(opcode.0.into())], operands].concat();
        let inst = self
            .module
            .declare(Opcode::SpecConstantOp, Some(ty), &operands);
        crate::edit::result(self.module, inst)
    }

    pub(super) fn emit(&mut self, op: impl Into<Op>, ty: impl IntoType, args: &[Value]) -> Value {
        let ty = ty.into_type(self.module);
        let operands = Vec::from_iter(args.iter().map(|&it| Operand::from(it)));
        self.emit_operands(op.into(), ty, &operands)
    }

    /// A constant of the type of `like`, with `word` in each component.
    pub(super) fn splat(&mut self, like: Value, word: u32) -> Value {
        let words = vec![word.into(); self.numeric(like).count.into()];
        from_lanes(self.module, self.module.type_of(like), &words).expect("the type is numeric")
    }

    /// An operation with a constant, whose result has the type of `value`.
    pub(super) fn with_constant(&mut self, op: impl Into<Op>, value: Value, word: u32) -> Value {
        let constant = self.splat(value, word);
        self.emit(op, self.module.type_of(value), &[value, constant])
    }

    pub(super) fn shift(&mut self, opcode: Opcode, value: Value, amount: u32) -> Value {
        let count = self.numeric(value).count;
        let ty = self.module.numeric_type(Scalar::U32, count);
        let amounts = from_lanes(self.module, ty, &vec![amount.into(); count.into()]);
        let args = [value, amounts.expect("the type is numeric")];
        self.emit(opcode, self.module.type_of(value), &args)
    }

    /// The same bits as another type.
    pub(super) fn cast(&mut self, ty: impl IntoType, value: Value) -> Value {
        let ty = ty.into_type(self.module);
        if ty == self.module.type_of(value) {
            return value;
        } else if self.anchor.is_some() {
            return self.emit(Opcode::Bitcast, ty, &[value]);
        }
        // A shader's constant expressions have no bitcast.
        let zero = self.splat(value, 0);
        self.emit(Opcode::IAdd, ty, &[value, zero])
    }

    /// Fills the bits above `width`, whatever they hold.
    pub(super) fn extend(&mut self, value: Value, width: u8, fill: Fill) -> Value {
        let (ty, spare) = (self.module.type_of(value), 32 - u32::from(width));
        if fill == Fill::ZERO {
            self.with_constant(Opcode::BitwiseAnd, value, u32::MAX >> spare)
        } else if self.anchor.is_none() {
            let high = self.shift(Opcode::ShiftLeftLogical, value, spare);
            self.shift(Opcode::ShiftRightArithmetic, high, spare)
        } else {
            let [offset, count] = [0, u32::from(width)].map(|it| self.module.value(it));
            self.emit(Opcode::BitFieldSExtract, ty, &[value, offset, count])
        }
    }

    /// A value with this fill. One that needs code gets it once, right after it is made.
    pub(super) fn filled(&mut self, value: Value, fill: Fill) -> Value {
        let Some(scalar) = self.scalars[value].filter(|_| !self.fill(value).has(fill)) else {
            return value;
        };
        let place = match self.module.def(value) {
            ValueDef::Inst(inst) => self.module.next_inst(inst),
            // It may be an initializer, or another operand that must be a constant.
            ValueDef::Global(_) => None,
            _ => return self.extend(value, scalar.width, fill),
        };
        if let Some(&known) = self.extended.get(&(value, fill)) {
            return known;
        }
        let user = std::mem::replace(&mut self.anchor, place);
        let extended = self.extend(value, scalar.width, fill);
        self.anchor = user;
        self.extended.insert((value, fill), extended);
        extended
    }

    pub(super) fn normal(&mut self, value: Value) -> Value {
        self.scalars[value].map_or(value, |it| self.filled(value, Fill::normal(it)))
    }
}
